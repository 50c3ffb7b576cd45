"""Corpus folders: `{train,dev,test}.xx-yy.{xx,yy}`, plain or compressed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from fairseq_ext.corpus.lines import plain_name, read_aligned
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair, mentioned, recognise

SPLITS = ("train", "dev", "test")
SYNTHETIC = "synthetic"  # in prepared data, beside the three splits
HELD_OUT = ("dev", "test")
_NAME = re.compile(r"(train|dev|valid|test)\.(\w+)-(\w+)\.(\w+)(?:\.txt)?")


def file_name(split: str, pair: Pair, code: str) -> str:
    return f"{split}.{pair}.{code}"


class Corpus:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise UserError(
                f"{folder} is not a corpus folder. Check the path, or make one from your files "
                "with `fairseq-ext import`."
            )
        self.folder = folder
        self._files: dict[tuple[str, Pair, str], list[Path]] = {}
        for path in sorted(folder.iterdir()):
            if match := _NAME.fullmatch(plain_name(path)):
                split, *spellings = match.groups()
                first, second, own = map(recognise, spellings)
                if first and second and own:
                    split = "dev" if split == "valid" else split
                    key = split, Pair(first.code, second.code), own.code
                    self._files.setdefault(key, []).append(path)

    def pairs(self, split: str) -> list[Pair]:
        return list(dict.fromkeys(pair for found, pair, _ in self._files if found == split))

    def files(self, split: str, pair: Pair) -> tuple[Path, Path] | None:
        """The source and target file. A pair is a direction: en-kk reads kk-en's files too."""
        for stored in (pair, Pair(pair.target, pair.source)):
            if stored in self.pairs(split):
                return self._one(split, stored, pair.source), self._one(split, stored, pair.target)
        return None

    def monolingual(self, code: str) -> list[Path]:
        names = ((path, plain_name(path).split(".")) for path in sorted(self.folder.iterdir()))
        return [p for p, words in names if words[0] == "mono" and code in mentioned(words[-1])]

    def files_in(self, code: str, splits: Sequence[str]) -> list[Path]:
        """A language's side of every pair."""
        found = self._files.items()
        return [
            p for (split, _, own), paths in found if split in splits and own == code for p in paths
        ]

    def _one(self, split: str, stored: Pair, code: str) -> Path:
        paths = self._files.get((split, stored, code), [])
        if not paths:
            missing = self.folder / file_name(split, stored, code)
            raise UserError(f"{missing} is missing, though its other half is there. Add it.")
        if len(paths) > 1:
            raise UserError(f"{paths[0]} and {paths[1]} name the same file. Remove one of them.")
        return paths[0]


def read_split(
    corpora: Sequence[Corpus], split: str, pair: Pair, encoding: str
) -> Iterator[tuple[Path, int, str, str]]:
    """The source file, line number, source and target of each pair, corpus after corpus."""
    for corpus in corpora:
        if files := corpus.files(split, pair):
            for number, (source, target) in enumerate(read_aligned(*files, encoding), 1):
                yield files[0], number, source, target
