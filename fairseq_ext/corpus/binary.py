"""Sentences as ids on disk: one flat file of ids and one of lengths, both little-endian int32."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairseq_ext.errors import UserError

Integers = NDArray[np.signedinteger[Any]]
_DTYPE = np.dtype("<i4")


def _paths(stem: Path) -> tuple[Path, Path]:
    return Path(f"{stem}.ids"), Path(f"{stem}.lengths")


@dataclass
class Sentences:
    """A ragged array. When read from disk, the ids stay memory-mapped."""

    ids: Integers
    lengths: Integers
    stem: Path | None = None

    def __post_init__(self) -> None:
        self.starts = np.cumsum(self.lengths, dtype=np.int64) - self.lengths

    def __len__(self) -> int:
        return len(self.lengths)

    def __reduce__(self) -> tuple[Any, ...]:
        # A loader process maps the file again instead of receiving a copy.
        return (self.read, (self.stem,)) if self.stem else (type(self), (self.ids, self.lengths))

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]]) -> "Sentences":
        ids = np.fromiter(itertools.chain.from_iterable(sentences), _DTYPE)
        return cls(ids, np.fromiter(map(len, sentences), _DTYPE))

    @classmethod
    def read(cls, stem: Path) -> "Sentences":
        ids, lengths = _paths(stem)
        try:
            sizes = np.fromfile(lengths, _DTYPE)
            return cls(
                np.memmap(ids, _DTYPE, "r", shape=int(sizes.sum(dtype=np.int64))), sizes, stem
            )
        except (OSError, ValueError) as error:
            raise UserError(
                f"{ids} is missing or cut short ({error}). Run `fairseq-ext prepare` again."
            ) from None

    def append_to(self, stem: Path) -> None:
        stem.parent.mkdir(exist_ok=True)
        for path, values in zip(_paths(stem), (self.ids, self.lengths), strict=True):
            with path.open("ab") as stream:
                stream.write(values.tobytes())

    def padded(self, rows: Integers, width: int, pad: int) -> NDArray[np.int64]:
        """The chosen sentences as rows of `width`, padded on the right."""
        columns = np.arange(width)
        real = columns < self.lengths[rows, None]
        result = np.full(real.shape, pad, np.int64)
        result[real] = self.ids[(self.starts[rows, None] + columns)[real]]
        return result
