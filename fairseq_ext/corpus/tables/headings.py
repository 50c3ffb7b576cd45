"""Which columns of a table hold which languages."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from fairseq_ext.corpus.survey import sides_by_script
from fairseq_ext.corpus.tables.table import Row, Table, cell_at
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Language, Pair, mentioned, recognise

_HEADING_ROWS = 30  # a title and notes may stand above the headings
_ROLES = [
    re.compile(rf"(?:{names})(?:[ _.-]?(?:text|sentence|segment))?", re.IGNORECASE)
    for names in ("source|src|original", "target|tgt|trg|translation")
]


class Undecided(UserError):
    """A file does not show which of its text is in the languages asked for."""


@dataclass(frozen=True)
class Columns:
    source: int
    target: int
    headings: Row | None
    width: int
    guessed: bool = False  # nothing names the languages


def column_of(table: Table, row: Row, code: str) -> int | None:
    """The one cell that is the language's name or code, or else mentions it."""
    line, cells = row
    exact = [
        n for n, cell in enumerate(cells) if len(cell) < 50 and recognise(cell) == Language(code)
    ]
    found = exact or [
        n for n, cell in enumerate(cells) if _is_label(cell) and code in mentioned(cell)
    ]
    found = [column for column in found if not _lists_languages(table, column)]
    if len(found) > 1:
        raise UserError(
            f"{table.name}, line {max(line, 1)}: both {cells[found[0]]!r} and {cells[found[1]]!r} "
            f"could be the {Language(code).name} column. Choose with --columns."
        )
    return found[0] if found else None


def _lists_languages(table: Table, column: int) -> bool:
    """Such a column says what each row is in, and its cells are no headings."""
    cells = [cell_at(cells, column) for _, cells in table.sample]
    codes = [cell for cell in cells if len(cell) < 12 and recognise(cell)]
    return len(set(codes)) < len(codes) and 3 * len(codes) >= 2 * len(cells)


def _is_label(cell: str) -> bool:
    return len(cell) < 50 and len(cell.split()) <= 3 and not cell.rstrip().endswith((".", "?", "!"))


def named_column(row: Row, name: str) -> int | None:
    """The column with this heading, or this number."""
    headings = [cell.strip().casefold() for cell in row[1]]
    if name.strip().casefold() in headings:
        return headings.index(name.strip().casefold())
    return int(name) - 1 if name.strip().isdecimal() and int(name) > 0 else None


def top_rows(table: Table) -> list[Row]:
    return table.sample[:_HEADING_ROWS]


def usual_width(table: Table) -> int:
    widths = Counter(len(cells) for _, cells in table.sample)
    return max(widths, key=lambda width: (width > 1, widths[width]), default=0)


def undecided(table: Table, wanted: str, example: str) -> Undecided:
    widest = max((cells for _, cells in top_rows(table)), key=len, default=[])
    seen = ", ".join(repr(cell[:30]) for cell in widest[:8]) or "nothing"
    return Undecided(
        f"{table.name}: cannot tell which {wanted}. It starts with {seen}. Head each column with "
        f"its language's name or code, or give headings or numbers, such as --columns {example}."
    )


def find_columns(table: Table, pair: Pair, chosen: Sequence[str] | None) -> Columns:
    if chosen:
        found = _by_choice(table, pair, chosen)
    else:
        found = _by_language(table, pair) or _by_role(table, pair) or _by_script(table, pair)
    if found is None:
        names = " and ".join(Language(code).name for code in pair)
        raise undecided(table, f"columns are {names}", f"1,2 ({pair.source} first)")
    return found


def _by_choice(table: Table, pair: Pair, chosen: Sequence[str]) -> Columns | None:
    for row in top_rows(table):
        source, target = (named_column(row, name) for name in chosen)
        if source is None or target is None or source == target:
            continue
        if not all(name.strip().isdecimal() for name in chosen):
            return Columns(source, target, row, len(row[1]))
        headings = next((r for r in top_rows(table) if _heads(r, (source, target), pair)), None)
        return Columns(
            source, target, headings, len(headings[1]) if headings else usual_width(table)
        )
    return None


def _heads(row: Row, columns: Sequence[int], pair: Pair) -> bool:
    cells = [cell_at(row[1], column).strip() for column in columns]
    return row[0] == 0 or all(
        (_is_label(cell) and code in mentioned(cell)) or any(r.fullmatch(cell) for r in _ROLES)
        for cell, code in zip(cells, pair, strict=True)
    )


def _by_language(table: Table, pair: Pair) -> Columns | None:
    for row in top_rows(table):
        labels = [mentioned(cell) for cell in row[1] if _is_label(cell)]
        if all(any(code in label for label in labels) for code in pair):
            source, target = (column_of(table, row, code) for code in pair)
            if source is not None and target is not None and source != target:
                return Columns(source, target, row, len(row[1]))
    return None


def _by_role(table: Table, pair: Pair) -> Columns | None:
    """Headings such as source and target. The scripts, where they tell, say which is which."""
    for row in top_rows(table):
        found = [[n for n, c in enumerate(row[1]) if role.fullmatch(c.strip())] for role in _ROLES]
        if all(len(columns) == 1 for columns in found):
            columns = [columns[0] for columns in found]
            first, second = _script_order(table, pair, columns, row[0]) or (0, 1)
            return Columns(columns[first], columns[second], row, len(row[1]), guessed=True)
    return None


def _by_script(table: Table, pair: Pair) -> Columns | None:
    """Two columns of text in two scripts, with no headings or one that we can read."""
    width = usual_width(table)
    rows = [row for row in table.sample if len(row[1]) >= width]
    worded = [
        column
        for column in range(width)
        if 2 * sum(any(map(str.isalpha, cells[column])) for _, cells in rows) > len(rows)
    ]
    if len(worded) != 2:
        return None
    first = next((row for row in rows if all(row[1][column].strip() for column in worded)), rows[0])
    named = {recognise(first[1][column][:50]) for column in worded}
    ours = named & set(map(Language, pair))
    if ours and None not in named and len(named) == 2:
        return None  # the headings name another language
    order = _script_order(table, pair, worded, first[0] if ours else -1)
    if order is None:
        return None
    headings = first if ours or first[0] == 0 else None
    return Columns(worded[order[0]], worded[order[1]], headings, width, guessed=True)


def _script_order(
    table: Table, pair: Pair, columns: Sequence[int], after: int
) -> tuple[int, int] | None:
    rows = [[cell_at(cells, c) for c in columns] for line, cells in table.sample if line > after]
    return sides_by_script(pair, rows)
