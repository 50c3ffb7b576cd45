import pytest

from fairseq_ext import UserError
from fairseq_ext.corpus.generated import write_corpus
from fairseq_ext.corpus.ranking import rank


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranking") / "text"
    write_corpus(folder, ["kk", "tr", "hi", "gu", "ta"])
    return folder


@pytest.mark.parametrize(("child", "best"), [("kk", ("tr", "roman")), ("gu", ("hi", "devanagari"))])
def test_the_closest_relative_comes_first_in_a_common_script(text, child, best):
    first, *others = rank([text], child, "utf-8")
    assert (first.language, first.script) == best and first.lines == 1200
    assert len(others) == 3 and first.score > others[0].score + 5


def test_a_language_without_text_is_named(text):
    with pytest.raises(UserError, match=r"--rank pa needs training text.*gu-en"):
        rank([text], "pa", "utf-8")
