"""Translations kept on disk as they are made, so that an interrupted run goes on."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.outputs import new_file, write_lines


class Journal:
    """A file a chunk, named after the translator and the text, so none can be stale."""

    def __init__(
        self, out: Path, identity: str, translate: Callable[[list[str]], list[str]]
    ) -> None:
        self._folder = out.with_name(f".{out.name}.translated")
        self._identity, self._translate = identity, translate

    def translate(self, lines: list[str]) -> list[str]:
        name = hashlib.sha256("\n".join([self._identity, *lines]).encode()).hexdigest()
        path = self._folder / name
        if not path.exists():
            with new_file(path) as draft:
                write_lines(draft, self._translate(lines))
        return list(read_lines(path))

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
