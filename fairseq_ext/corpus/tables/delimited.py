"""CSV and TSV."""

import csv
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from fairseq_ext.corpus.lines import LONGEST_LINE, read_raw_lines, suffix_of
from fairseq_ext.corpus.tables.cells import without_guard
from fairseq_ext.corpus.tables.table import SAMPLE_ROWS, Row, Table
from fairseq_ext.errors import UserError


def read_delimited(path: Path, encoding: str) -> Table:
    csv.field_size_limit(LONGEST_LINE)
    sample = list(itertools.islice(filter(str.strip, _lines(path, encoding)), SAMPLE_ROWS))
    delimiter = _delimiter(sample, "," if suffix_of(path) == ".csv" else "\t")
    quoted = delimiter != "\t" or _quotes_are_markup(path, encoding)

    def read() -> Iterator[Row]:
        reader = csv.reader(
            _lines(path, encoding),
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = 1
        try:
            for cells in reader:
                yield line, list(map(without_guard, cells))
                line = reader.line_num + 1
        except csv.Error as error:
            raise UserError(
                f"{path}, line {line}: its quotation marks do not pair up ({error}). Put quotes "
                "around the whole cell and double those inside it, or save the file as TSV or xlsx."
            ) from None

    return Table(str(path), read, delimiter)


def _lines(path: Path, encoding: str) -> Iterator[str]:
    lines = read_raw_lines(path, encoding)
    first = next(lines, "")
    if not first.endswith("\n"):  # no LF at all: Excel for the Mac ends lines with CR
        yield from (line + "\n" for line in first.split("\r"))
        return
    for line in itertools.chain([first], lines):
        yield line.rstrip("\r\n").replace("\r", " ") + "\n"


def _delimiter(sample: Sequence[str], usual: str) -> str:
    """The one that cuts the most rows into the same number of cells.

    csv.Sniffer is misled by the commas and quotes of sentences, and by a title.
    """

    def even_rows(delimiter: str) -> float:
        rows = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        count = max(widths.values(), default=0)
        return count + 0.5 if delimiter == usual else count * (3 * count > len(sample))

    if usual == "\t" and 2 * sum("\t" in line for line in sample) >= len(sample):
        return usual
    try:
        return max("\t;,|", key=even_rows)
    except csv.Error:  # reading the rows will say where
        return usual


def _quotes_are_markup(path: Path, encoding: str) -> bool:
    """Spreadsheets quote the cells of a TSV file; in any other, a quotation mark is text.

    A spreadsheet's file has no stray quote, and shows a reason for its quoting.
    """
    record: list[str] = []

    def recorded() -> Iterator[str]:
        for line in _lines(path, encoding):
            record.append(line)
            yield line

    needed, unquoted_text = False, False
    try:
        for cells in csv.reader(recorded(), delimiter="\t", strict=True):
            raw = "".join(record)
            record.clear()
            for cell in cells:
                is_quoted = '"' + cell.replace('"', '""') + '"' in raw
                if ('"' in cell and not is_quoted) or ("\t" in cell and "\n" in cell):
                    return False
                needed = needed or any(sign in cell for sign in '"\n\t')
                unquoted_text = unquoted_text or (not is_quoted and any(map(str.isalpha, cell)))
    except csv.Error:
        return False
    return needed or not unquoted_text
