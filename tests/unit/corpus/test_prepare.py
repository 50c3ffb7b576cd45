import csv
import shutil

import pytest

from fairseq_ext.corpus.binary import Sentences
from fairseq_ext.corpus.manifest import ids_path, open_folder, raw_path
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.prepare import prepare
from fairseq_ext.corpus.survey import plan_pipelines
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair, parse_pairs
from fairseq_ext.text.vocabulary import UNK
from tests.commands import lines_of

KAZAKH = Pair("kk", "en")
NOISE = {
    "empty": ("", "Nothing"),
    "untranslated": ("Microsoft Word", "Microsoft Word"),
    "wrong script": ("bu bir kedi", "=this is a cat"),
    "over-long": ("сөз " * 300, "word " * 300),
    "unbalanced": ("Иә", "Yes, and a great deal more than the source ever said, at length"),
}


@pytest.fixture
def noisy(corpus, write, tmp_path):
    first = [lines_of(corpus / f"train.kk-en.{code}")[0] for code in KAZAKH]
    leak = ("Басқа сөйлем", lines_of(corpus / "test.tr-en.en")[0].upper())
    for column, code in enumerate(KAZAKH):
        rows = [*NOISE.values(), first, leak]
        write(f"more/train.kk-en.{code}", "".join(row[column] + "\n" for row in rows))
        write(f"more/dev.kk-en.{code}", "\n" + "long " * 300 + "\n")
    return [corpus, tmp_path / "more"]


def test_each_dropped_pair_is_counted_and_listed(noisy, tmp_path):
    manifest, _ = prepare(noisy, [KAZAKH], tmp_path / "out", Options())
    facts = manifest.pairs[KAZAKH]
    assert facts.dropped == dict.fromkeys([*NOISE, "duplicate", "in dev or test"], 1)
    assert facts.lines == {"train": 1200, "dev": 62, "test": 60}
    with (tmp_path / "out/dropped.tsv").open(encoding="utf-8-sig") as stream:
        listed = {row["reason"]: row for row in csv.DictReader(stream, delimiter="\t")}
    assert listed.keys() == facts.dropped.keys()
    assert listed["wrong script"]["line"] == "3"
    assert listed["wrong script"]["target"] == "'=this is a cat"


def test_a_limit_bounds_the_vocabulary_unless_a_size_is_given(corpus, tmp_path):
    def size(name, **options):
        codec = prepare([corpus], [KAZAKH], tmp_path / name, Options(**options))[1]
        return len(codec.vocabularies["source"].symbols)

    limited = size("limited", max_vocab_size=100)
    assert limited == size("exact", vocab_size=100)
    assert limited < size("given", max_vocab_size=100, vocab_size=150)


def test_quality_filters_can_be_turned_off(noisy, tmp_path):
    manifest, _ = prepare(noisy, [KAZAKH], tmp_path / "out", Options(keep_noisy=True))
    assert manifest.pairs[KAZAKH].dropped.keys() == {"empty", "over-long", "in dev or test"}


def test_the_test_set_of_a_pair_that_is_not_prepared_is_held_out_too(corpus, write, tmp_path):
    write("more/test.tr-en.tr", "Bir cümle\n")
    write("more/test.tr-en.en", lines_of(corpus / "train.kk-en.en")[0] + "\n")
    manifest, _ = prepare([corpus, tmp_path / "more"], [KAZAKH], tmp_path / "out", Options())
    assert manifest.pairs[KAZAKH].dropped == {"in dev or test": 1}


@pytest.mark.parametrize("units", ["joint-bpe", "separate-bpe", "words"])
def test_saved_ids_are_what_the_saved_codec_gives(corpus, tmp_path, units):
    out = tmp_path / "out"
    prepare([corpus], parse_pairs("kk-en,tr-en"), out, Options("original", units))
    _, codec = open_folder(out)
    assert codec.shares_vocabulary == (units == "joint-bpe")
    sources = map(codec.read_source, lines_of(corpus / "train.kk-en.kk"))
    expected = [number for source in sources for number in codec.encode_source(source, "kk")]
    assert Sentences.read(ids_path(out, "train", KAZAKH, "kk")).ids.tolist() == expected
    assert UNK not in expected
    assert lines_of(raw_path(out, "test", KAZAKH, "en")) == lines_of(corpus / "test.kk-en.en")


def test_the_result_does_not_depend_on_the_number_of_processes(corpus, tmp_path, monkeypatch):
    for workers in "12":
        monkeypatch.setenv("FAIRSEQ_EXT_WORKERS", workers)
        prepare([corpus] * 3, parse_pairs("kk-en,tr-en"), tmp_path / workers, Options("original"))
    for path in (tmp_path / "1").glob("*/*"):
        assert path.read_bytes() == (tmp_path / "2" / path.parent.name / path.name).read_bytes()


@pytest.mark.parametrize(
    ("pairs", "converted"),
    [
        ("kk-en,tr-en", {("source", "kk"): "roman", ("source", "tr"): "roman"}),
        ("en-kk,en-tr", {}),
        ("kk-en", {}),
        ("pa-en,hi-en", {("source", "pa"): "devanagari", ("source", "hi"): "devanagari"}),
        ("en-pa,en-hi", {("target", "pa"): "devanagari", ("target", "hi"): "devanagari"}),
    ],
)
def test_the_conversion_follows_the_languages(pairs, converted):
    scripts = {"kk": "Cyrl", "tr": "Latn", "en": "Latn", "pa": "Guru", "hi": "Deva"}
    present = {code: scripts[code] for pair in parse_pairs(pairs) for code in pair}
    planned = plan_pipelines(parse_pairs(pairs), present, "auto")
    assert {k: s.conversion for k, s in planned.items() if s.conversion != "original"} == converted


def test_swapped_files_are_refused(corpus, write, tmp_path):
    write("swapped/train.kk-en.kk", (corpus / "train.kk-en.en").read_bytes())
    write("swapped/train.kk-en.en", (corpus / "train.kk-en.kk").read_bytes())
    with pytest.raises(UserError, match="swapped"):
        prepare([tmp_path / "swapped"], [KAZAKH], tmp_path / "out", Options())


def test_a_newer_format_is_refused_by_name(data, tmp_path):
    copy = shutil.copytree(data, tmp_path / "copy")
    manifest = copy / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 99'))
    with pytest.raises(UserError, match="format version 99"):
        open_folder(copy)
