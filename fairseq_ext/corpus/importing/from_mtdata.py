"""Pairs from a public corpus, which mtdata downloads into its own cache."""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fairseq_ext.corpus.importing.found import Found, Options
from fairseq_ext.corpus.tables.headings import Undecided
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair, recognise

# Group, name, version, and one or two languages: OPUS-setimes-v2-eng-tur.
_IDENTIFIER = re.compile(r"\w+-[\w.]+-[\w.]+(?P<languages>(?:-[a-z]{3}(?:_\w+)?){1,2})")


def is_identifier(path: Path) -> bool:
    return bool(_IDENTIFIER.fullmatch(str(path))) and not path.exists()


def read_mtdata(path: Path, pair: Pair, options: Options) -> Found:
    codes = [found and found.code for found in map(recognise, str(path).split("-")[3:])]
    if set(codes) != set(pair):
        raise Undecided(f"the mtdata corpus {path} is not in {pair}. Check --pair.")
    order = [codes.index(code) for code in pair]
    rows = ([*line.split("\t"), ""] for line in download(str(path)))
    return Found(str(path), ([row[column] for column in order] for row in rows))


def download(identifier: str) -> Iterator[str]:
    """Its lines, with a tab between the languages."""
    if not importlib.util.find_spec("mtdata"):
        raise UserError(
            f"{identifier}: no such file. To fetch the corpus of that name, `pip install mtdata`."
        )
    # In a process of its own, as importing it takes over logging.
    command = [sys.executable, "-m", "mtdata", "echo", identifier]
    environment = {**os.environ, "PYTHONUTF8": "1"}
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, env=environment
        ) as child:
            yield from (line.decode().rstrip("\r\n") for line in child.stdout or [])
        if child.returncode:
            log.seek(0)
            cause = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise UserError(
                f"{identifier} is no file, and mtdata cannot fetch it ({cause[:200]}). Check the "
                "network, and the name with `mtdata list`."
            )
