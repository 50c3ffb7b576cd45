"""Pairs from CSV, TSV, xlsx and JSON Lines."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from fairseq_ext.corpus.importing.found import Found, Options
from fairseq_ext.corpus.lines import suffix_of
from fairseq_ext.corpus.tables import (
    DELIMITED,
    JSON_LINES,
    WORKBOOKS,
    delimited,
    json_lines,
    workbooks,
)
from fairseq_ext.corpus.tables.headings import Columns, Undecided, find_columns
from fairseq_ext.corpus.tables.table import Table, cell_at
from fairseq_ext.text.languages import Pair

SUFFIXES = (*DELIMITED, *WORKBOOKS, *JSON_LINES)


def read_table(path: Path, pair: Pair, options: Options) -> Found:
    if suffix_of(path) in WORKBOOKS:
        tables = workbooks.read_sheets(path)
    elif suffix_of(path) in JSON_LINES:
        tables = [json_lines.read_json_lines(path, options.encoding)]
    else:
        tables = [delimited.read_delimited(path, options.encoding)]
    usable, refusals = [], []
    for table in tables:
        try:
            usable.append((table, find_columns(table, pair, options.columns)))
        except Undecided as refusal:  # such as a sheet of notes
            refusals.append((len(table.sample), refusal))
    if not usable:
        raise max(refusals, key=lambda each: each[0])[1]
    return Found(
        "; ".join(table.name for table, _ in usable),
        itertools.chain.from_iterable(itertools.starmap(_rows, usable)),
        guessed=all(columns.guessed for _, columns in usable) or bool(options.columns),
    )


def _rows(table: Table, columns: Columns) -> Iterator[tuple[str, str]]:
    first, headings = columns.headings or (-1, None)
    for line, cells in table.read():
        # Files that were joined repeat their headings.
        if line > first and cells != headings:
            table.refuse_shifted((line, cells), columns.width)
            yield cell_at(cells, columns.source), cell_at(cells, columns.target)
