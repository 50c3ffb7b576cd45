"""Which training pairs make up each epoch, and in what batches.

An epoch follows from the seed and its number alone, so a resumed run repeats an unbroken one.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairseq_ext.corpus.binary import Integers

Batcher = Callable[[Integers], list[Integers]]


def shares(
    sizes: Sequence[int], method: str, temperature: float, weights: Sequence[float]
) -> NDArray[np.float64]:
    """Each pair's share of the sentences of an epoch."""
    exponent = {"concat": 1.0, "uniform": 0.0, "temperature": 1 / temperature}.get(method)
    raw = np.array(weights, float) if exponent is None else np.array(sizes, float) ** exponent
    return np.asarray(raw / raw.sum())


@dataclass(frozen=True)
class Finish:
    """From this update on, only the first pair is trained on."""

    update: int
    batches_an_update: int


class Epochs:
    """Every epoch has as many batches as the first, so an update's place is known beforehand."""

    def __init__(
        self,
        pools: Sequence[Integers],
        pair_shares: NDArray[np.float64],
        sizes: Integers,
        batcher: Batcher,
        seed: int,
        finish: Finish | None,
    ) -> None:
        """`pools` has the usable indices of each pair, and `sizes` the length at each index."""
        self._pools, self._sizes, self._batcher = pools, sizes, batcher
        self._seed, self._finish = seed, finish
        total = sum(map(len, pools))
        self._counts = [max(round(share * total), int(share > 0)) for share in pair_shares]
        self._length = len(self._mixed(1))

    def batches(self, epoch: int) -> list[Integers]:
        mixed = self._length
        if self._finish:
            updates = math.ceil(self._length / self._finish.batches_an_update)
            left = self._finish.update - (epoch - 1) * updates
            mixed = min(max(left * self._finish.batches_an_update, 0), self._length)
        batches = self._mixed(epoch) if mixed else []
        batches = [batches[number % len(batches)] for number in range(mixed)]
        while len(batches) < self._length:
            batches += self._shuffled(self._pools[0], epoch, len(batches) + 1)
        return batches[: self._length]

    def _mixed(self, epoch: int) -> list[Integers]:
        drawn = [self._draw(pair, (epoch - 1) * n, n) for pair, n in enumerate(self._counts) if n]
        return self._shuffled(np.concatenate(drawn), epoch, 0)

    def _draw(self, pair: int, start: int, count: int) -> Integers:
        """A stretch of the pair's endless stream, where no sentence recurs before all are seen."""
        pool = self._pools[pair]
        passes = range(start // len(pool), (start + count - 1) // len(pool) + 1)
        orders = [np.random.default_rng([self._seed, 0, pair, n]).permutation(pool) for n in passes]
        return np.concatenate(orders)[start % len(pool) :][:count]

    def _shuffled(self, indices: Integers, epoch: int, salt: int) -> list[Integers]:
        random = np.random.default_rng([self._seed, 1, epoch, salt])
        indices = random.permutation(indices)
        batches = self._batcher(indices[np.argsort(self._sizes[indices], kind="stable")])
        return [batches[number] for number in random.permutation(len(batches))]
