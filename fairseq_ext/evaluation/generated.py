"""The translations in the output of `fairseq-generate`, which prints them in order of length."""

from pathlib import Path

from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.errors import UserError


def read_generated(path: Path, count: int) -> list[str]:
    found: dict[int, str] = {}
    for line in read_lines(path):
        if line.startswith("D-"):
            number, _, text = line[2:].split("\t", 2)
            found.setdefault(int(number), text)
    if found.keys() != set(range(count)):
        raise UserError(
            f"{path} has {len(found):,} translations for {count:,} lines. "
            "Remove its folder and run the recipe again."
        )
    return [found[number] for number in range(count)]
