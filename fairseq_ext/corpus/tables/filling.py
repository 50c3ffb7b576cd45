"""Copy a table with the empty cells of one column filled from another."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from fairseq_ext.corpus.lines import suffix_of
from fairseq_ext.corpus.outputs import new_file
from fairseq_ext.corpus.tables import DELIMITED, WORKBOOKS, delimited, workbooks
from fairseq_ext.corpus.tables.cells import append_rows
from fairseq_ext.corpus.tables.headings import (
    Columns,
    Undecided,
    column_of,
    named_column,
    top_rows,
    undecided,
    usual_width,
)
from fairseq_ext.corpus.tables.table import Row, Table, cell_at
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Language, Pair, recognise

Translate = Callable[[list[str]], list[str]]
_ROWS_AT_ONCE = 5000
_LONGEST_CELL = 32_767  # Excel's limit; openpyxl would cut the rest off


class Filler:
    """`chosen` names the source column and, optionally, the target's."""

    def __init__(self, pair: Pair, chosen: Sequence[str], translate: Translate) -> None:
        self._pair, self._chosen, self._translate = pair, chosen, translate
        self.filled = 0

    def fill(self, path: Path, out: Path, encoding: str) -> None:
        is_workbook = suffix_of(path) in WORKBOOKS
        wanted = [".xlsx"] if is_workbook else DELIMITED
        if (out.suffix.lower() if is_workbook else suffix_of(out)) not in wanted:
            raise UserError(f"--output {out} is a copy of {path}. End its name in {wanted[0]}.")
        with new_file(out) as draft:
            if is_workbook:
                self._fill_workbook(path, draft)
            else:
                table = delimited.read_delimited(path, encoding)
                same_kind = suffix_of(out) == suffix_of(path)
                delimiter = (
                    table.delimiter if same_kind else "," if suffix_of(out) == ".csv" else None
                )
                append_rows(draft, self._whole_rows(table), delimiter or "\t")

    def _whole_rows(self, table: Table) -> Iterator[list[str]]:
        columns = self._columns(table)
        for (_, cells), text in self._new_cells(table, columns):
            if text is not None:
                cells += [""] * (max(columns.width, columns.target + 1) - len(cells))
                cells[columns.target] = text
            yield cells

    def _fill_workbook(self, path: Path, draft: Path) -> None:
        book, refusals = workbooks.open_workbook(path, rich_text=True), []
        for sheet, table in zip(book.worksheets, workbooks.read_sheets(path), strict=True):
            try:
                columns = self._columns(table)
            except Undecided as refusal:
                refusals.append(refusal)
                continue
            for (line, _), text in self._new_cells(table, columns):
                cell = sheet.cell(line, columns.target + 1) if text else None
                if text and cell is not None and cell.data_type != "f":
                    if len(text) > _LONGEST_CELL or type(cell).__name__ == "MergedCell":
                        raise UserError(
                            f"{table.name}, row {line}: the cell for the translation is merged or "
                            f"would pass {_LONGEST_CELL:,} characters. Unmerge or split it."
                        )
                    cell.value = text
                    cell.data_type, cell.quotePrefix = "s", True  # whatever it starts with
        if len(refusals) == len(book.worksheets):
            raise refusals[0]
        book.save(draft)

    def _new_cells(self, table: Table, columns: Columns) -> Iterator[tuple[Row, str | None]]:
        """Each row with the text for its target cell, or None to leave the row as it is."""
        heading_line = columns.headings[0] if columns.headings else 0
        rows = table.read()
        while chunk := list(itertools.islice(rows, _ROWS_AT_ONCE)):
            sources = {}
            for line, cells in chunk:
                if line >= heading_line and not cell_at(cells, columns.target).strip():
                    sources[line] = cell_at(cells, columns.source).strip().split("\n")
                if line > heading_line:
                    table.refuse_shifted((line, cells), columns.width)
            texts = {heading_line: self._new_heading()} if sources.pop(heading_line, None) else {}
            # A cell keeps its line breaks.
            done = iter(self._translate([part for parts in sources.values() for part in parts]))
            for line, parts in sources.items():
                texts[line] = "\n".join(itertools.islice(done, len(parts)))
                self.filled += bool(texts[line])
            yield from ((row, texts.get(row[0]) if row[1] else None) for row in chunk)

    def _new_heading(self) -> str:
        given = self._chosen[1:]
        return given[0] if given and not given[0].isdecimal() else self._pair.target

    def _columns(self, table: Table) -> Columns:
        code, chosen = self._pair.source, self._chosen
        # A title may mention the language too, but is narrower than the headings.
        is_wide = usual_width(table) > 1
        rows = sorted(top_rows(table), key=lambda row: is_wide and sum(map(bool, row[1])) < 2)
        if chosen and not chosen[0].isdecimal():
            found = [(row, named_column(row, chosen[0])) for row in rows]
        else:
            named = [r for r in rows if Language(code) in (recognise(cell[:50]) for cell in r[1])]
            found = [(row, column_of(table, row, code)) for row in [*named[:1], *rows[:1]]]
        headings, source = next((each for each in found if each[1] is not None), (None, None))
        if chosen and rows:
            source = named_column(headings or rows[0], chosen[0])
        if source is None:
            raise undecided(table, f"column is {Language(code).name}", "2")

        if chosen[1:]:
            target = named_column(headings or rows[0], chosen[1])
        else:
            target = column_of(table, headings, self._pair.target) if headings else None
        width = len(headings[1]) if headings else usual_width(table)
        if target is None or target == source:
            target = max(width, *(len(cells) for _, cells in table.read()))
        return Columns(source, target, headings, max(width, source + 1))
