"""Write delimited files whose text a spreadsheet will not run as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from xopen import xopen

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]?[\d.,]*")


def inert(cell: str) -> str:
    """The apostrophe is the spreadsheets' own sign for text."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def without_guard(cell: str) -> str:
    """Undo `inert`."""
    return cell[1:] if cell.startswith("'") and inert(cell[1:]) == cell else cell


def append_rows(path: Path, rows: Iterable[Sequence[str]], delimiter: str = "\t") -> None:
    # Excel reads UTF-8 only after a BOM.
    encoding = "utf-8" if path.exists() else "utf-8-sig"
    with xopen(path, "at", encoding=encoding, newline="", threads=0) as stream:
        csv.writer(stream, delimiter=delimiter).writerows(map(inert, row) for row in rows)
