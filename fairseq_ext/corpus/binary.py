"""Sentences as ids on disk: a flat file of ids and one of lengths, both little-endian int32.

A word that the vocabulary lacks has a negative id: -N is line N of a third file, of spellings.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.errors import UserError
from fairseq_ext.text.vocabulary import Vocabulary

Integers = NDArray[np.signedinteger[Any]]
_DTYPE = np.dtype("<i4")


def _paths(stem: Path) -> tuple[Path, Path, Path]:
    return Path(f"{stem}.ids"), Path(f"{stem}.lengths"), Path(f"{stem}.words")


@dataclass
class Sentences:
    """A ragged array. When read from disk, the ids stay memory-mapped."""

    ids: Integers
    lengths: Integers
    words: list[str] = field(default_factory=list)
    handles: Integers | None = None  # the words' ids in this process, last first
    stem: Path | None = None

    def __post_init__(self) -> None:
        self.starts = np.cumsum(self.lengths, dtype=np.int64) - self.lengths

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        for row, length in enumerate(self.lengths):
            yield tuple(self.padded(np.array([row]), length, 0)[0].tolist())

    def __reduce__(self) -> tuple[Any, ...]:
        # A loader process maps the file again instead of receiving a copy.
        if self.stem:
            return self.read, (self.stem,), {"handles": self.handles}
        return type(self), (self.ids, self.lengths, self.words)

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]]) -> Sentences:
        ids = np.fromiter(itertools.chain.from_iterable(sentences), _DTYPE)
        return cls(ids, np.fromiter(map(len, sentences), _DTYPE))

    @classmethod
    def encode(cls, lines: Iterable[str], vocabulary: Vocabulary, code: str) -> Sentences:
        """Lines of words, in a form that another process can read."""
        result = cls.of([vocabulary.encode(line, code) for line in lines])
        is_new = result.ids >= len(vocabulary.symbols)
        handles, places = np.unique(result.ids[is_new], return_inverse=True)
        result.ids[is_new] = -1 - places
        result.words = list(map(vocabulary.word, handles.tolist()))
        return result

    @classmethod
    def read(cls, stem: Path, vocabulary: Vocabulary | None = None) -> Sentences:
        """`padded` needs the `vocabulary`, to give the file's own words their ids."""
        ids, lengths, spellings = _paths(stem)
        try:
            sizes = np.fromfile(lengths, _DTYPE)
            mapped = np.memmap(ids, _DTYPE, "r", shape=int(sizes.sum(dtype=np.int64)))
            words = spellings.read_text(encoding="utf-8").split() if spellings.exists() else []
        except (OSError, ValueError) as error:
            raise UserError(
                f"{ids} is missing or cut short ({error}). Run `fairseq-ext prepare` again."
            ) from None
        handles = np.array([*map(vocabulary.handle, words)])[::-1] if words and vocabulary else None
        return cls(mapped, sizes, words, handles, stem)

    def after(self, first: int) -> Sentences:
        """With this id before each sentence."""
        return type(self)(np.insert(self.ids, self.starts, first), self.lengths + 1, self.words)

    def padded(self, rows: Integers, width: int, pad: int) -> NDArray[np.int64]:
        """The chosen sentences as rows of `width`, padded on the right."""
        columns = np.arange(width)
        real = columns < self.lengths[rows, None]
        result = np.full(real.shape, pad, np.int64)
        result[real] = self.ids[(self.starts[rows, None] + columns)[real]]
        if self.handles is not None:
            result[result < 0] = self.handles[result[result < 0]]
        return result


class Writer:
    """Appends to any number of files, and lists each file's own words once."""

    def __init__(self) -> None:
        self._numbers: defaultdict[Path, dict[str, int]] = defaultdict(dict)

    def append(self, stem: Path, sentences: Sentences) -> None:
        stem.parent.mkdir(exist_ok=True)
        *paths, spellings = _paths(stem)
        ids, numbers = sentences.ids, self._numbers[stem]
        if sentences.words:
            # In order of appearance, which does not depend on how the work was shared out.
            used = [sentences.words[place] for place in -1 - ids[ids < 0]]
            write_lines(spellings, (w for w in dict.fromkeys(used) if w not in numbers), "a")
            ids = ids.copy()
            ids[ids < 0] = [numbers.setdefault(word, -1 - len(numbers)) for word in used]
        for path, values in zip(paths, (ids, sentences.lengths), strict=True):
            with path.open("ab") as stream:
                stream.write(values.tobytes())
