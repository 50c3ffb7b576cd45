"""Results appear whole or not at all, and never in place of an earlier one."""

import contextlib
import glob
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from xopen import xopen

from fairseq_ext.errors import UserError


def has_content(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()


def refuse_existing(path: Path) -> None:
    if has_content(path):
        raise UserError(f"{path} exists already. Give another output path, or remove it first.")


def draft_ending(path: Path) -> str:
    return f".partial.{path.name}"


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` when the block ends without an error."""
    refuse_existing(path)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}{draft_ending(path)}")
    try:
        yield draft
        refuse_existing(path)
        draft.replace(path)
    finally:
        _remove(draft)


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft)
    draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Those that a killed command left. Only for the one who holds the folder's lock."""
    for draft in path.parent.glob(f".*{glob.escape(draft_ending(path))}"):
        _remove(draft)


@contextlib.contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    with new_file(path) as draft:
        draft.mkdir()
        yield draft


def link_the_rest(original: Path, copy: Path) -> None:
    """Our files never change, so a hard link is as good as a copy and takes no room."""
    for path in filter(Path.is_file, [*original.glob("*"), *original.glob("[!.]*/*")]):
        link = copy / path.relative_to(original)
        link.parent.mkdir(exist_ok=True)
        with contextlib.suppress(OSError):  # it is there already, or on another file system
            os.link(path, link)
        if not link.exists():
            shutil.copyfile(path, link)


def open_text(path: Path, mode: str = "w") -> TextIO:
    path.parent.mkdir(parents=True, exist_ok=True)
    return open(path, mode, encoding="utf-8", newline="\n")  # type: ignore[return-value]


def write_lines(path: Path, lines: Iterable[str], mode: str = "w") -> None:
    with open_text(path, mode) as stream:
        stream.writelines(line + "\n" for line in lines)


def write_rows(files: Sequence[Path], rows: Iterable[Sequence[str]]) -> int:
    """Pairs to two aligned files. Returns how many."""
    count = 0
    with open_text(files[0]) as sources, open_text(files[1]) as targets:
        for source, target in rows:
            sources.write(source + "\n")
            targets.write(target + "\n")
            count += 1
    return count


def write_new_text(path: Path | None, batches: Iterable[Iterable[str]]) -> None:
    """To a new file, compressed if its name says so, or batch by batch to standard output."""
    with contextlib.ExitStack() as stack:
        stream = sys.stdout
        if path is not None:
            draft = stack.enter_context(new_file(path))
            stream = stack.enter_context(
                xopen(draft, "wt", encoding="utf-8", newline="\n", threads=0)
            )
        for lines in batches:
            stream.writelines(line + "\n" for line in lines)
            stream.flush()
