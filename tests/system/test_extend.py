import json

import pytest

from fairseq_ext.corpus.generated import write_corpus
from fairseq_ext.corpus.hashing import content_hash
from tests.commands import refusal, run


@pytest.fixture(scope="module")
def extended(model, tmp_path_factory):
    """Hindi joins kk-en, tr-en and en-kk. The Turkish text is no longer at hand."""
    folder, before = tmp_path_factory.mktemp("extend"), content_hash(model)
    write_corpus(folder / "text", ["hi", "kk"])
    words = ["--corpus", folder / "text", "--pairs", "hi-en", "--out", folder / "exp"]
    output = run(
        "fairseq-ext", "extend", model, *words, "--updates", 150, "--", "--max-tokens", 900
    )
    assert content_hash(model) == before
    return folder / "exp", output


def test_the_new_pair_is_learnt_and_the_old_ones_at_hand_are_kept(extended):
    exp, output = extended
    scores = {r["pair"]: r["chrf"] for r in json.loads((exp / "scores/scores.json").read_text())}
    assert list(scores) == ["hi-en", "kk-en", "en-kk"] and min(scores.values()) > 88
    assert "tr-en: left out" in output


def test_the_report_compares_the_old_pairs_with_the_old_model(extended):
    table = (extended[0] / "report.html").read_text().partition("Beside other runs")[2]
    assert table.count("<td>moved model</td>") == 2


def test_the_model_comes_before_the_options(corpus):
    assert "comes first" in refusal("fairseq-ext", "extend", "--corpus", corpus, "model")


def test_the_old_models_folder_is_no_place_for_the_new(extended, corpus):
    words = ["--corpus", corpus, "--pairs", "tr-en", "--out", extended[0]]
    assert "would change the model" in refusal(
        "fairseq-ext", "extend", extended[0] / "model", *words
    )
