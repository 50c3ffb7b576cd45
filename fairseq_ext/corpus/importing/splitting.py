"""Deal dev and test sets from training text, by a hash of the text alone."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from fairseq_ext.corpus.keys import digest, sentence_key
from fairseq_ext.text.cleaning import clean
from fairseq_ext.text.languages import Pair

_USUAL_SIZES = {"dev": 500, "test": 1000}
_SHARE = 20  # each set takes at most one pair in so many
_FEWEST = 10  # pairs, below which none is held out
_LONGEST = 1000  # characters
_SHORTEST = 15

Key = tuple[str, int]  # a language, and a sentence in it


def keys_of(pair: Pair, row: Sequence[str]) -> list[Key]:
    """None for a side without letters or digits."""
    spellings = (sentence_key(clean(text)) for text in row)
    return [(code, digest(s)) for code, s in zip(pair, spellings, strict=True) if s]


def usual_size(split: str, pairs: int) -> int:
    return min(_USUAL_SIZES[split], max(pairs // _SHARE, int(pairs >= _FEWEST)))


class Dealer:
    """Knows which sentences of a corpus are held out, in any pair."""

    def __init__(self) -> None:
        self._split_of: dict[Key, str] = {}
        self._trained: set[Key] = set()

    def note(self, split: str, pair: Pair, rows: Iterable[Sequence[str]]) -> None:
        """Text whose split can no longer change."""
        keys = (key for row in rows for key in keys_of(pair, row))
        if split == "train":
            self._trained.update(keys)
        else:
            self._split_of.update(dict.fromkeys(keys, split))

    def is_held_out(self, pair: Pair, row: Sequence[str]) -> bool:
        return any(key in self._split_of for key in keys_of(pair, row))

    def deal(
        self, pair: Pair, rows: Iterable[Sequence[str]], sizes: Mapping[str, int]
    ) -> dict[str, list[Sequence[str]]]:
        """Sentences that another pair holds out come first, so that few are lost to training."""
        shared_side = int(pair.source != "en")

        def candidates() -> Iterable[tuple[bool, bool, int, Sequence[str], list[Key]]]:
            for row in rows:
                keys = keys_of(pair, row)
                usable = len(keys) == 2 and max(map(len, row)) <= _LONGEST
                if usable and self._trained.isdisjoint(keys):
                    is_new = not any(key in self._split_of for key in keys)
                    is_poor = len(row[shared_side]) < _SHORTEST or keys[0][1] == keys[1][1]
                    yield is_new, is_poor, keys[shared_side][1], row, keys

        dealt: dict[str, list[Sequence[str]]] = defaultdict(list)
        taken: set[Key] = set()
        # Repeated sentences use up candidates, hence the margin.
        for *_, row, keys in heapq.nsmallest(50 * sum(sizes.values()), candidates()):
            held = {self._split_of[key] for key in keys if key in self._split_of}
            room = [s for s, size in sizes.items() if len(dealt[s]) < size and held <= {s}]
            if room and taken.isdisjoint(keys):
                dealt[room[0]].append(row)
                taken.update(keys)
        for split, chosen in dealt.items():
            self.note(split, pair, chosen)
        return {split: chosen for split, chosen in dealt.items() if chosen}
