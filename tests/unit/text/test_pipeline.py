import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_ext.text import marks
from fairseq_ext.text.casing import CaseCounts, Truecaser
from fairseq_ext.text.cleaning import clean
from fairseq_ext.text.pipeline import Pipeline, PipelineSettings
from fairseq_ext.text.subwords import Bpe, learn_bpe
from fairseq_ext.text.tokenising import Tokeniser, detokenise
from fairseq_ext.text.vocabulary import EOS, SPECIALS, Vocabulary

AWKWARD = st.text("aAiIİıß .,'’\"!?-()@&<>/1२।कि\u200c" + marks.ALL) | st.text()


@pytest.mark.parametrize(
    ("code", "script", "line", "tokens"),
    [
        ("en", "Latn", "It’s late, Mr. Ali.", "It ’s late , Mr. Ali ."),
        ("en", "Latn", "DOTMULTI... go", "DOTMULTI ... go"),
        ("tr", "Latn", "İzmir'de kal.", "İzmir ' de kal ."),
        ("te", "Telu", "స్క్రీన్\u200cపై,", "స్క్రీన్\u200cపై ,"),
        ("hi", "Deva", "2.5 किलो", "2.5 किलो"),
        ("hi", "Deva", "पद 4, 5, 6 हैं।", "पद 4 , 5 , 6 हैं ।"),
        ("hi", "Deva", "देखें @LATA को", "देखें @ LATA को"),
    ],
)
def test_tokens_and_the_way_back(code, script, line, tokens):
    tokenised = Tokeniser(code, script)(line)
    assert tokenised.replace(marks.JOINER, "").split() == tokens.split()
    assert detokenise(tokenised) == line


def test_truecasing_keeps_names_and_acronyms():
    counts = CaseCounts()
    counts.add(["The US told us", "We saw Tom", "Tom saw the dog"])
    caser = Truecaser(counts.names(False), False)
    lines = ["The US told us", "Tom ran", "US news"]
    assert list(map(caser.truecase, lines)) == ["the US told us", "Tom ran", "US news"]


def test_turkish_has_two_letters_i():
    caser = Truecaser([], True)
    assert [caser.truecase("İki"), caser.truecase("Işık")] == ["iki", "ışık"]
    assert [caser.recase("iki"), caser.recase("ışık")] == ["İki", "Işık"]


@pytest.fixture(scope="module")
def vocabulary():
    bpe = Bpe(learn_bpe({"the": 9, "these": 5, "кітап": 7}, 30))
    return Vocabulary.for_writing(bpe, ["en", "tr", "hi"], ["the"])


@pytest.mark.parametrize(("code", "script"), [("en", "Latn"), ("tr", "Latn"), ("hi", "Deva")])
@given(line=AWKWARD)
def test_any_line_comes_back_from_ids(vocabulary, code, script, line):
    pipeline = Pipeline(PipelineSettings(code, "target", script, names=["A"]))
    ids = vocabulary.encode(pipeline.encode(marks.escape(clean(line))), code)
    assert marks.unescape(pipeline.decode(vocabulary.decode(ids))) == clean(line)


def test_special_symbols_in_text_are_text(vocabulary):
    *ids, last = vocabulary.encode("</s> <pad> <unk> <2tr> кітап", "en")
    assert min(ids) >= len(SPECIALS) and last == EOS
    assert vocabulary.decode(ids) == "</s> <pad> <unk> <2tr> кітап"
