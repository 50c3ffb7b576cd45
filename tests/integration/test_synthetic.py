import pytest

from fairseq_ext import UserError
from fairseq_ext.corpus.binary import Sentences
from fairseq_ext.corpus.hashing import content_hash
from fairseq_ext.corpus.manifest import ids_path, open_folder, raw_path
from fairseq_ext.corpus.synthetic.adding import add_synthetic
from fairseq_ext.corpus.synthetic.choosing import Options
from fairseq_ext.corpus.synthetic.journal import Journal
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.scripts import dominant_script
from tests.commands import lines_of, run

PAIR = Pair("kk", "en")


def test_pairs_join_the_data_without_changing_its_vocabulary(data, model, corpus, tmp_path):
    before, out = content_hash(data), tmp_path / "more"
    flags = ["--mono", corpus / "mono.en", "--model", model, "--ratio", "0.1", "--out", out]
    assert "added 120 synthetic" in run("fairseq-ext", "backtranslate", data, *flags)
    assert content_hash(data) == before
    assert open_folder(out)[1].fingerprint == open_folder(data)[1].fingerprint
    sources, targets = (lines_of(raw_path(out, "synthetic", PAIR, code)) for code in PAIR)
    assert dominant_script(sources) == "Cyrl"
    assert len(sources) == 120 and set(targets) < set(lines_of(corpus / "mono.en"))
    assert [path.name for path in tmp_path.iterdir()] == ["more"]


def test_null_sources_and_what_is_left_out(data, corpus, write, tmp_path):
    held_out = lines_of(corpus / "dev.tr-en.en")[0].lower()
    mono = write("mono", f"Too short\n\n{held_out}\nThe girl saw us.\n{'long ' * 60}\n")
    options = Options(min_words=3, max_words=50)
    added, dropped = add_synthetic(data, PAIR, [mono], None, tmp_path / "more", options)
    assert (added, dropped) == (1, {"too short": 2, "in dev or test": 1, "over-long": 1})
    symbols = open_folder(data)[1].vocabularies["source"].symbols
    ids = Sentences.read(ids_path(tmp_path / "more", "synthetic", PAIR, "kk")).ids
    assert [symbols[number] for number in ids] == ["<null>", "</s>"]


def test_a_translation_that_is_a_test_sentence_is_left_out(data, corpus, write, tmp_path):
    leak = lines_of(corpus / "test.kk-en.kk")[:1]
    with pytest.raises(UserError, match="in dev or test"):
        add_synthetic(
            data, PAIR, [write("a", "New text")], lambda _: leak, tmp_path / "b", Options()
        )


def test_an_interrupted_run_translates_only_the_rest(data, write, tmp_path):
    mono, out = write("mono", "".join(f"Line {n}\n" for n in range(2500))), tmp_path / "more"
    sizes = []

    def translate(lines):
        sizes.append(len(lines))
        if len(sizes) == 2:
            raise KeyboardInterrupt
        return [line.replace("Line", "Жол") for line in lines]

    def start():
        return add_synthetic(
            data, PAIR, [mono], Journal(out, "m", translate).translate, out, Options()
        )

    with pytest.raises(KeyboardInterrupt):
        start()
    assert not out.exists()
    assert start()[0] == 2500 and sizes == [2000, 500, 500]
    assert lines_of(raw_path(out, "synthetic", PAIR, "kk")) == [f"Жол {n}" for n in range(2500)]
