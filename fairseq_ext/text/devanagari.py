"""Between an Indic script and Devanagari, through tables derived from IndicNLP's."""

import re
import unicodedata

lazy from indicnlp.transliterate.unicode_transliterate import UnicodeIndicTransliterator

from fairseq_ext.text.indic import BLOCKS, LIBRARY_CODES

# Signs of one script that Devanagari spells out. Folding them loses the way back.
_FOLDS = {
    **dict(zip("ൺൻർൽൾൿൔൕൖൎ", ["ण्", "न्", "र्", "ल्", "ळ्", "क्", "म्", "य्", "ऴ्", "र्"], strict=True)),
    "ൗ": "ौ",
    "ৗ": "ौ",
    "ௗ": "ौ",
    "ୗ": "ौ",
    "ୖ": "ै",
    "ౖ": "ै",
    "ೖ": "ै",
    "ౕ": "",
    "ೕ": "",
    "ੰ": "ं",
    "ੱ": "",
    "ੲ": "इ",
    "ੳ": "उ",
    "ੴ": "ॐ",
    "ੵ": "्य",
    "ৎ": "त्",
    "ৰ": "र",
    "ৱ": "व",
    "ୱ": "व",
    "૰": "॰",
    "ೞ": "ऴ",
    "\u200c": "",
    "\u200d": "",
}
_ADDAK = re.compile("ੱ([ਕ-ਹ])")  # doubles the consonant after it

# The nearest spelling, for a script that lacks the letter.
_NEAREST = {
    **dict(zip("वळऴऩऱषऎऒऍऑॲऄॠऌॡ", "बलळनरशएओएओअअऋलल", strict=True)),
    **dict(zip("ॆॊॅॉँॄऀ", "ेोेोंृं", strict=True)),
    "ऋ": "रि",
    "ृ": "्रि",
    "ॐ": "ओम्",
    "ऽ": "",
    "॰": ".",
}


def _assigned(character: str) -> bool:
    return unicodedata.category(character) != "Cn"


class Devanagari:
    """`fold` is for text that a model reads; `convert` and `revert` for text that it writes."""

    def __init__(self, script: str) -> None:
        self._script = script
        self._library = UnicodeIndicTransliterator.transliterate
        code = LIBRARY_CODES[script]
        letters = filter(_assigned, map(chr, BLOCKS[script]))
        forward = {letter: self._library(letter, code, "hi") for letter in letters}
        # Two letters with one image cannot both come back, so the second stays as it is.
        self._exact = {
            image: letter for letter, image in reversed(forward.items()) if len(image) == 1
        }
        self._convert = str.maketrans({letter: image for image, letter in self._exact.items()})
        self._fold = str.maketrans({**forward, **_FOLDS})
        self._revert = {point: self._own_spelling(chr(point)) for point in BLOCKS["Deva"]}

    def _own_spelling(self, letter: str) -> str:
        if letter in self._exact or letter in "।॥":
            return self._exact.get(letter, letter)
        guess = self._library(letter, "hi", LIBRARY_CODES[self._script])
        if guess != letter and all(map(_assigned, guess)):
            return guess
        nearest = _NEAREST.get(letter, unicodedata.normalize("NFD", letter))
        if nearest != letter:
            return "".join(map(self._own_spelling, nearest))
        return "" if unicodedata.category(letter).startswith("M") else letter

    def fold(self, text: str) -> str:
        if self._script == "Guru":
            text = _ADDAK.sub(r"\1੍\1", text)
        return text.translate(self._fold)

    def convert(self, text: str) -> str:
        return text.translate(self._convert)

    def revert(self, text: str) -> str:
        return text.translate(self._revert)

    def revert_any_spelling(self, text: str) -> str:
        """`revert` for Devanagari that other programs may have normalised."""
        text = unicodedata.normalize("NFC", text)
        if self._script == "Orya":
            text = text.replace("य\u093c", "\u095f")  # NFC splits it; Odia's letter is whole
        return self.revert(text)
