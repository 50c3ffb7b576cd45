import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_ext.text.cleaning import clean

MIXED = st.text("aciAeқаізӘ ü\u0308\u0306и:|।कि\u093c्रনো\u09c7\u09be\u0b47\u0b56କന്\u200d\u200c\xad")


@pytest.mark.parametrize(
    ("dirty", "expected"),
    [
        ("\ufeff one\ttwo\rthree\u2028four\x85five\f ", "one two three four five"),
        ("2\xa0500 теңге", "2 500 теңге"),
        ("go\u0308z", "göz"),
        ("soft\xadly\u200b", "softly"),
        ("кiтап", "кітап"),  # a Latin i
        ("Aлма", "Алма"),
        ("Mосrosoft", "Mocrosoft"),
        ("അവള്\u200d", "അവൾ"),
        ("वार्\u200dया", "वाऱ्या"),
        ("ମ\u0b47\u0b56", "ମୈ"),
        ("वह आया|", "वह आया।"),
    ],
)
def test_one_spelling(dirty, expected):
    assert clean(dirty) == expected


@pytest.mark.parametrize(
    "line",
    [
        "उम्र: दस",
        "வயது: பத்து",
        "বয়স: দশ",
        "ॲक्शन",
        "స్క్రీన్\u200cపై",
        "5³ m, № 7, ﬁ",
        "Skypeта PDF-файл",
        "“it’s” — so",
        "a | b",
    ],
)
def test_what_libraries_damage_is_left_alone(line):
    assert clean(line) == unicodedata.normalize("NFC", line)


@given(MIXED | st.text())
def test_equivalent_input_gives_identical_output(line):
    assert clean(unicodedata.normalize("NFD", line)) == clean(unicodedata.normalize("NFC", line))


@given(MIXED | st.text())
def test_a_line_stays_one_line(line):
    assert len(clean(line).splitlines()) <= 1
