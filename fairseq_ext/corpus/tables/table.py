"""What every reader of rows and columns returns."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from fairseq_ext.errors import UserError

Row = tuple[int, list[str]]  # its line in the file, and its cells
SAMPLE_ROWS = 200


def is_blank(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))


@dataclass
class Table:
    name: str  # for messages
    read: Callable[[], Iterator[Row]]
    delimiter: str | None = None  # where one inside a cell could shift the columns

    @cached_property
    def sample(self) -> list[Row]:
        """The first rows that are not blank."""
        filled = (row for row in self.read() if not is_blank(row[1]))
        return list(itertools.islice(filled, SAMPLE_ROWS))

    def refuse_shifted(self, row: Row, width: int) -> None:
        line, cells = row
        if self.delimiter and not is_blank(cells[width:]):
            raise UserError(
                f"{self.name}, line {line}: {len(cells)} cells where the table has {width} "
                f"columns. Put quotes around a cell that holds {self.delimiter!r}, or give the "
                "extra column a heading."
            )


def cell_at(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
