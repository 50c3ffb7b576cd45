"""N lines in give N lines out, whatever the Unicode."""

import csv
import io
import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairseq_ext import Translator
from fairseq_ext.corpus.importing.found import Options as ImportOptions
from fairseq_ext.corpus.importing.importing import import_files
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import open_folder, raw_path, words_path
from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.prepare import prepare
from fairseq_ext.data.dataset import Part
from fairseq_ext.decoding.engine import batches
from fairseq_ext.text.languages import Pair

PAIR = Pair("kk", "en")
BREAKERS = st.sampled_from("\r\x0b\x0c\x1c\x85\u2028\u2029\ufeff\t \"',;|\\=▁￭⑴￨")
LINE = st.text(BREAKERS | st.characters(exclude_categories=["Cs"], exclude_characters="\n\0"))
CELL = st.lists(LINE, max_size=3).map("\n".join)


def as_csv(rows):
    csv.writer(stream := io.StringIO()).writerows([PAIR, *rows])
    return {"a.csv": stream.getvalue()}


def as_jsonl(rows):
    records = (json.dumps(dict(zip(PAIR, row, strict=True)), ensure_ascii=False) for row in rows)
    return {"a.jsonl": "\n".join(records)}


def as_aligned(rows):
    sides = ([cell.replace("\n", "") for cell in side] for side in zip(*rows, strict=True))
    return {f"a.{code}": "\n".join(side) for code, side in zip(PAIR, sides, strict=True)}


@pytest.mark.parametrize("save", [as_csv, as_jsonl, as_aligned])
@settings(max_examples=25)
@given(cells=st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6))
def test_importing_keeps_each_pair_on_one_line(tmp_path_factory, save, cells):
    folder = tmp_path_factory.mktemp("import")
    rows = [(f"Жол {n} {one}ә", f"Line {n} {other}a") for n, (one, other) in enumerate(cells)]
    for name, content in save(rows).items():
        (folder / name).write_bytes(content.encode())
    import_files(sorted(folder.iterdir()), [PAIR], folder / "out", ImportOptions())
    for code in PAIR:
        lines = read_lines(folder / f"out/train.kk-en.{code}")
        assert [int(line.split()[1]) for line in lines] == list(range(len(rows)))


@settings(max_examples=10)
@given(rows=st.lists(st.tuples(LINE, LINE), min_size=5, max_size=30))
def test_preparing_accounts_for_every_line(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("prepare")
    sets = {"train": [("Бала", "Child"), *((f"ә{a}", f"q{b}") for a, b in rows)], "test": rows}
    for (split, own), (column, code) in itertools.product(sets.items(), enumerate(PAIR)):
        write_lines(folder / f"{split}.kk-en.{code}", (row[column] for row in own))
    prepare([folder], [PAIR], folder / "data", Options(script="roman", keep_noisy=True))
    manifest, codec = open_folder(folder / "data")
    facts = manifest.pairs[PAIR]
    assert facts.lines["train"] + sum(facts.dropped.values()) == len(rows) + 1
    assert len(list(read_lines(raw_path(folder / "data", "test", PAIR, "en")))) == len(rows)
    for split in sets:
        part = Part.read(folder / "data", split, PAIR, codec.vocabularies["source"])
        words = list(read_lines(words_path(folder / "data", split, PAIR, "kk")))
        assert len(part.source) == len(part.target) == len(words) == facts.lines[split]


@given(st.lists(st.lists(st.integers(4, 9), min_size=1, max_size=30).map(tuple)), st.integers(1, 5))
def test_batches_for_search_hold_each_input_once(inputs, most):
    found = list(batches(inputs, most, 20))
    assert sorted(itertools.chain(*found)) == sorted(inputs)
    assert all(len(b) == 1 or (len(b) <= most and len(b) * len(b[-1]) <= 20) for b in found)


@pytest.fixture(scope="module")
def translator(model):
    return Translator.load(model)


@settings(max_examples=40)
@given(cells=st.lists(CELL, max_size=6))
def test_translating_answers_each_line_in_its_place(translator, cells):
    found = translator.translate(f"Бала {700 + n} алма {cell}" for n, cell in enumerate(cells))
    assert len(found) == len(cells)
    assert all(str(700 + n) in line and len(line.splitlines()) == 1 for n, line in enumerate(found))
