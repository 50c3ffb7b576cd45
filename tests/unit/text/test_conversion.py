import unicodedata

import pytest
import uroman
from hypothesis import given
from hypothesis import strategies as st

from fairseq_ext.errors import UserError
from fairseq_ext.text.conversion import converter
from fairseq_ext.text.devanagari import Devanagari
from fairseq_ext.text.indic import BLOCKS
from fairseq_ext.text.roman import Romaniser
from fairseq_ext.text.uroman_library import OnDemandUroman

ALPHABETS = {
    "kaz": "аәбвгғдеёжзийкқлмнңоөпрстуұүфхһцчшщъыіьэюяАӘЕЖҚЧШЮЯ",
    "tur": "abcçdefgğhıijklmnoöprsştuüvyzÇĞIİÖŞÜ",
    "ukr": "абвгґдеєжзиіїйклмнопрстуфхцчшщьюяЄЗЇЯ",
}


@pytest.fixture(scope="module")
def library():
    return uroman.Uroman()


@pytest.fixture(scope="module")
def romanisers():
    return {code: Romaniser(code) for code in ALPHABETS}


@pytest.mark.parametrize("code", ALPHABETS)
@given(source=st.data())
def test_the_table_writes_what_uroman_writes(library, romanisers, code, source):
    word = st.text(ALPHABETS[code] + "-.,'«»1", min_size=1, max_size=8)
    line = " ".join(source.draw(st.lists(word, min_size=1, max_size=4)))
    assert romanisers[code](line) == library.romanize_string(line, lcode=code)


@pytest.mark.parametrize(
    ("code", "line", "expected"),
    [
        ("kk", "Қазақ жылы", "Qazaq jyly"),
        ("TUR", "çok gu\u0308zel", "chok guezel"),
        ("kk", "cу", "su"),  # a Latin c
        ("tt", "Әни", "Eni"),
    ],
)
def test_romanising_follows_the_language(code, line, expected):
    assert converter(code, "roman")(line) == expected


def test_a_word_that_breaks_uroman_does_not_lose_its_line():
    assert converter("kk", "roman")("бір 五分之 екі").split()[::2] == ["bir", "eki"]


@pytest.mark.parametrize(
    ("code", "line", "expected"),
    [
        ("ben", "জল।", "जल।"),
        ("bn", "হঠাৎ", "हठात्"),
        ("ml", "അവൾ", "अवळ्"),
        ("pa", "ਰੰਗ ਪੱਕਾ", "रंग पक्का"),
    ],
)
def test_a_source_is_wholly_devanagari(code, line, expected):
    assert converter(code, "devanagari")(line) == expected


@pytest.mark.parametrize("script", BLOCKS)
def test_a_target_comes_back_letter_for_letter(script):
    letters = "".join(c for c in map(chr, BLOCKS[script]) if unicodedata.category(c) != "Cn")
    table = Devanagari(script)
    assert table.revert(table.convert(letters)) == letters


@pytest.mark.parametrize("script", BLOCKS)
def test_reverting_never_writes_an_unassigned_code_point(script):
    reverted = Devanagari(script).revert("".join(map(chr, BLOCKS["Deva"])))
    assert "Cn" not in map(unicodedata.category, reverted)


@pytest.mark.parametrize(
    ("code", "line", "expected"),
    [("bn", "विष", "বিষ"), ("or", "जय\u093c", "ଜୟ"), ("ta", "पळ\u093cम्", "பழம்")],
)
def test_devanagari_from_other_programs_reverts(code, line, expected):
    assert converter(code, "devanagari", reverse=True)(line) == expected


@pytest.mark.parametrize("request_", [("kk", "roman", True), ("kk", "devanagari", False)])
def test_an_impossible_conversion_is_refused(request_):
    with pytest.raises(UserError, match="--script"):
        converter(*request_)


@pytest.mark.parametrize(
    "word", ["Ελλάδα", "हिन्दी", "ไม้เกาะศักดิ์", "한국", "北京三十", "ちょっと", "ﷺ", "½№", "ኢትዮ"]
)
def test_reading_rules_on_demand_changes_nothing(library, word):
    assert OnDemandUroman().word(word, "eng") == library.romanize_string(word, lcode="eng")
