"""The one reader of text files. A line ends at LF and nowhere else."""

import codecs
import contextlib
import io
import itertools
import lzma
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from xopen import xopen

from fairseq_ext.errors import UserError

LONGEST_LINE = 1_000_000  # characters
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def plain_name(path: Path) -> str:
    """The file's name in lower case, without the suffix of its compression."""
    return (path.stem if path.suffix.lower() in COMPRESSED else path.name).lower()


def suffix_of(path: Path) -> str:
    return Path(plain_name(path)).suffix


@contextlib.contextmanager
def open_bytes(path: Path | None) -> Iterator[IO[bytes]]:
    """A file, decompressed, or standard input for None."""
    if path is None:
        # Not sys.stdin.buffer: Python aborts at exit if a thread is still reading that.
        yield open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
        return
    try:
        with xopen(path, "rb", threads=0) as stream:
            yield stream
    except FileNotFoundError:
        raise UserError(f"{path}: no such file. Check the path.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UserError(
            f"{path} cannot be read: {error}. Check that it is a file, whole and readable."
        ) from None


def read_raw_lines(path: Path | None, encoding: str, newline: str = "\n") -> Iterator[str]:
    """Lines with their endings, without a leading BOM."""
    name = path or "standard input"
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise UserError(f"unknown --encoding {encoding!r}. Try utf-8, utf-16 or cp1251.") from None
    with open_bytes(path) as stream:
        text = io.TextIOWrapper(stream, encoding=encoding, newline=newline)
        for number in itertools.count(1):
            try:
                line = text.readline(LONGEST_LINE + 1)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    number += error.object.count(b"\n", 0, error.start)
                raise _not_in_encoding(name, number, encoding) from None
            if not line:
                return
            if len(line) > LONGEST_LINE:
                raise UserError(
                    f"{name}, line {number}: longer than {LONGEST_LINE:,} characters. "
                    "Put each sentence or paragraph on a line of its own."
                )
            if number == 1:
                # UTF-16 without a BOM decodes as UTF-8, to nonsense full of NULs.
                if line.count("\0") > 1:
                    raise _not_in_encoding(name, number, encoding)
                line = line.removeprefix("\ufeff")
            yield line


def _not_in_encoding(name: object, number: int, encoding: str) -> UserError:
    return UserError(
        f"{name}, line {number}: not {encoding} text. Save it as UTF-8, or name its encoding "
        "with --encoding, such as --encoding cp1251 or --encoding utf-16."
    )


def read_lines(path: Path | None, encoding: str = "utf-8") -> Iterator[str]:
    return (line.rstrip("\r\n") for line in read_raw_lines(path, encoding))


def read_aligned(first: Path, second: Path, encoding: str = "utf-8") -> Iterator[tuple[str, str]]:
    """Line N of each file together. Only blank lines may be left over at the end of one."""
    both = itertools.zip_longest(read_lines(first, encoding), read_lines(second, encoding))
    for one, other in both:
        if one is not None and other is not None:
            yield one, other
        elif (one or other or "").strip():
            counts = [sum(1 for _ in read_lines(path, encoding)) for path in (first, second)]
            raise UserError(
                f"{first} has {counts[0]:,} lines but {second} has {counts[1]:,}. "
                "Line N of one must go with line N of the other: align them and try again."
            )
