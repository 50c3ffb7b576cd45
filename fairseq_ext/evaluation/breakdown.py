"""Where a test set is hard: scores by length and by rare words, and the best and worst lines."""

import bisect
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import words_path
from fairseq_ext.evaluation.metrics import Counts, Metric
from fairseq_ext.text.languages import Pair

_QUARTILES = [25, 50, 75]
_RARITIES = {0: "Never", 1: "1 to 4 times", 5: "5 to 19 times", 20: "20 times or more"}
_EXAMPLES = 5


@dataclass(frozen=True)
class Group:
    label: str
    lines: int
    scores: list[float]  # one a system


class Breakdown:
    def __init__(self, metric: Metric, systems: Sequence[Counts], sources: Sequence[str]) -> None:
        self._metric, self._systems = metric, systems
        self._lengths = [len(line.split()) for line in sources]

    def by_length(self) -> list[Group]:
        """In quarters, so that it suits interface strings and verses alike."""
        lengths = self._lengths
        cuts = np.percentile(lengths, _QUARTILES, method="lower").tolist()
        starts = sorted({min(lengths), *(int(cut) + 1 for cut in cuts)})
        labels = {
            start: f"{start} to {end - 1}" if end - 1 > start else str(start)
            for start, end in itertools.pairwise([*starts, max(lengths) + 1])
        }
        return self._groups(lengths, labels)

    def by_rarest_word(self, data: Path, split: str, pair: Pair) -> list[Group]:
        """By how often the pair's training text has the line's rarest word."""
        lines = [
            [word for word in line.lower().split() if any(map(str.isalpha, word))]
            for line in read_lines(words_path(data, split, pair, pair.source))
        ]
        wanted, counts = set(itertools.chain.from_iterable(lines)), Counter[str]()
        for line in read_lines(words_path(data, "train", pair, pair.source)):
            counts.update(filter(wanted.__contains__, line.lower().split()))
        rarest = [min(map(counts.__getitem__, line), default=max(_RARITIES)) for line in lines]
        return self._groups(rarest, _RARITIES)

    def _groups(self, values: Sequence[int], labels: dict[int, str]) -> list[Group]:
        """`labels` go by the least value of their group."""
        starts, rows = list(labels), defaultdict(list)
        for row, value in enumerate(values):
            rows[starts[bisect.bisect(starts, value) - 1]].append(row)
        return [
            Group(labels[start], len(own), [self._score(each[own]) for each in self._systems])
            for start, own in sorted(rows.items())
        ]

    def _score(self, counts: Counts) -> float:
        return self._metric.value(counts.sum(0).tolist())

    def extremes(self) -> dict[str, list[tuple[int, float]]]:
        """The first system's lines and their scores. Among equals, a longer line tells more."""
        scores = [self._score(row[None]) for row in self._systems[0]]
        order = sorted(enumerate(scores), key=lambda row: -self._lengths[row[0]])
        return {
            name: sorted(order, key=lambda row: sign * row[1])[:_EXAMPLES]
            for name, sign in (("best", -1), ("worst", 1))
        }
