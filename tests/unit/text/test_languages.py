import pytest

from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair, language, mentioned, parse_pairs


@pytest.mark.parametrize("spelling", ["kk", "KAZ", "kaz_Cyrl", "kk-KZ", "Kazakh", " kazakh "])
def test_common_spellings_name_one_language(spelling):
    found = language(spelling)
    assert (found.code, found.alpha3, found.name, found.script) == ("kk", "kaz", "Kazakh", "Cyrl")


@pytest.mark.parametrize(("spelling", "code"), [("ory_Orya", "or"), ("sah", "sah"), ("qaa", "qaa")])
def test_any_iso_code_is_a_language(spelling, code):
    assert language(spelling).code == code


@pytest.mark.parametrize("spelling", ["xx", "", "Kazakhish", "../en"])
def test_an_unknown_language_is_refused(spelling):
    with pytest.raises(UserError, match="unknown language"):
        language(spelling)


def test_relatives_share_a_family():
    assert "Turkic" in language("kk").family


def test_pairs_are_canonical_and_listed_once():
    assert parse_pairs("KAZ-eng, tr-en,kk-en") == [Pair("kk", "en"), Pair("tr", "en")]


@pytest.mark.parametrize("spelling", ["kk", "kk-kaz", "kk-en-tr"])
def test_a_malformed_pair_is_refused(spelling):
    with pytest.raises(UserError, match="pair"):
        parse_pairs(spelling)


def test_a_label_mentions_its_language():
    assert "kk" in mentioned("text_kk") & mentioned("Kazakh (Cyrillic)")
