import pytest
from sacrebleu import corpus_chrf

from fairseq_ext.evaluation.breakdown import Breakdown
from fairseq_ext.evaluation.scores import Scorer
from fairseq_ext.text.languages import Pair

SOURCES = ["a", "a b", "a b c", "c 7 7 7 7", "a a a a a a"]
FOUND = ["one", "two cats", "xyz", "the same words", "five dogs"]
WANTED = ["one", "two hats", "three", "the same words", "five frogs"]


@pytest.fixture
def breakdown():
    scorer = Scorer(names=["chrf"])
    return Breakdown(scorer.metrics["chrf"], [scorer.count(FOUND, WANTED)["chrf"]], SOURCES)


def test_groups_by_length_have_sacrebleus_scores(breakdown):
    groups = breakdown.by_length()
    assert [(g.label, g.lines) for g in groups] == [
        ("1 to 2", 2),
        ("3", 1),
        ("4 to 5", 1),
        ("6", 1),
    ]
    assert groups[0].scores == [pytest.approx(corpus_chrf(FOUND[:2], [WANTED[:2]]).score)]


def test_a_line_is_as_rare_as_its_rarest_word(breakdown, write, tmp_path):
    write("words/test.kk-en.kk", "\n".join(SOURCES))
    write("words/train.kk-en.kk", "A b\n" + "a\n" * 19)
    groups = breakdown.by_rarest_word(tmp_path, "test", Pair("kk", "en"))
    assert [group.lines for group in groups] == [2, 1, 2] and groups[0].label == "Never"


def test_the_extremes(breakdown):
    extremes = breakdown.extremes()
    assert (extremes["best"][0], extremes["worst"][0]) == ((3, 100), (2, 0))
