"""A sample of a stream that does not fit in memory."""

import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np


def sample[Item](
    read: Callable[[], Iterable[Item]], most: int | None, seed: int = 1
) -> Iterator[Item]:
    """At most so many items, in their order and the same on every run, from two passes."""
    if most is None:
        return iter(read())
    order = np.random.default_rng(seed).permutation(sum(1 for _ in read()))
    return itertools.compress(read(), order < most)
