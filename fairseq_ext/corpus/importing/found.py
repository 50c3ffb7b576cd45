"""What every importer takes and returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """The flags of `fairseq-ext import`, which explains them."""

    columns: Sequence[str] | None = None
    encoding: str = "utf-8"
    accelerators: str = ""
    split: str | None = None
    dev_size: int | None = None
    test_size: int | None = None


@dataclass(frozen=True)
class Found:
    """A file's text in one pair, as (source, target) rows that are read once."""

    name: str
    rows: Iterable[Sequence[str]]
    guessed: bool = False  # the file does not name its languages
    split: str | None = None  # if it is certain
