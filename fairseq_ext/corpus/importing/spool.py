"""Pairs kept on disk between two passes."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from fairseq_ext.corpus.importing.found import Found
from fairseq_ext.corpus.lines import LONGEST_LINE
from fairseq_ext.corpus.outputs import open_text
from fairseq_ext.errors import UserError

# All that any program takes for the end of a line or a cell.
_BREAK = re.compile(r"[\t-\r\x1c-\x1e\x85\u2028\u2029]\s*")
_NOT_TEXT = re.compile("[\0\ufeff\ud800-\udfff]")


def _one_line(text: str) -> str:
    return " ".join(map(str.strip, _BREAK.split(_NOT_TEXT.sub("", text)))).strip()


class Spool:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.count = 0
        self.incomplete = 0  # rows with a side missing, which are left out

    def add(self, found: Found, tidy: Callable[[str], str]) -> None:
        with open_text(self._path, "a") as stream:
            for number, row in enumerate(found.rows, 1):
                if max(map(len, row)) > LONGEST_LINE:
                    raise UserError(
                        f"{found.name}, entry {number}: longer than {LONGEST_LINE:,} characters. "
                        "Split it into sentences or paragraphs."
                    )
                source, target = (tidy(_one_line(text)) for text in row)
                if (source and target) or found.split in ("dev", "test"):
                    stream.write(f"{source}\t{target}\n")
                    self.count += 1
                elif source or target:
                    self.incomplete += 1

    def __iter__(self) -> Iterator[list[str]]:
        with open_text(self._path, "r") as stream:
            yield from (line[:-1].split("\t") for line in stream)
