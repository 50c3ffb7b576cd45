"""mtdata reads from a cache that is filled here, so nothing is downloaded."""

import gzip
import sys

import pytest

from tests.commands import lines_of, refusal, run

IDENTIFIER = "Statmt-news_commentary-14-eng-kaz"
LOCATE = """
import sys
from mtdata import cache_dir
from mtdata.cache import Cache
from mtdata.entry import DatasetId
from mtdata.index import INDEX
entry, cache = INDEX[DatasetId.parse(sys.argv[1])], Cache(cache_dir)
path = cache.get_local_path(entry.url, filename=entry.filename, fix_missing=False, entry=entry)
print(path, cache.get_flag_file(path), sep="\\n")
"""


def test_an_identifier_is_imported_in_the_order_of_the_pair(write, tmp_path):
    pytest.importorskip("mtdata")
    cache = {"MTDATA": str(tmp_path / "cache")}
    archive, flag = run(sys.executable, "-c", LOCATE, IDENTIFIER, **cache).splitlines()
    write(archive, gzip.compress('A "child"\tБала\n\t\nA book\tКітап\n'.encode()))
    write(flag, "")
    command = ["fairseq-ext", "import", IDENTIFIER, "--out", tmp_path / "out", "--pair"]
    assert "is not in tr-en" in refusal(*command, "tr-en", **cache)
    run(*command, "kk-en", **cache)
    assert lines_of(tmp_path / "out/train.kk-en.kk") == ["Бала", "Кітап"]
    assert lines_of(tmp_path / "out/train.kk-en.en") == ['A "child"', "A book"]
