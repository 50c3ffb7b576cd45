"""Reversible tokenising: Moses or IndicNLP says where to cut, and a joiner records each cut.

The libraries only ever see a stand-in of the same length, and the cuts are made in the real
word, so they cannot alter or lose a character.
"""

import functools
import re
from collections.abc import Callable

import regex
lazy from indicnlp.tokenize.indic_tokenize import trivial_tokenize_indic
lazy from sacremoses import MosesTokenizer

from fairseq_ext.text.indic import BLOCKS
from fairseq_ext.text.marks import JOINER, SLOTS

_WORD_CHARACTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{SLOTS}]]"
_PLAIN_WORD = regex.compile(f"{_WORD_CHARACTERS}+", regex.V1)
# Moses would cut a word at these, and IndicNLP would not cut at punctuation beyond ASCII.
_INNER = regex.compile(r"[\p{M}\u200c\u200d]")
_OUTER = regex.compile(rf"[^{_WORD_CHARACTERS}\x00-\x7f]", regex.V1)
_JOINT = re.compile(f" ?{JOINER} ?")
_LONGEST_WORD = 200


def detokenise(line: str) -> str:
    return _JOINT.sub("", line)


def library_tokeniser(code: str, script: str) -> tuple[str, Callable[[str], list[str]]]:
    """The usual tokeniser of a language, and its name."""
    if script in BLOCKS:
        # The library tears a number that starts its input.
        return "indicnlp", lambda text: list(trivial_tokenize_indic("a " + text))[1:]
    return f"moses-{code}", functools.partial(MosesTokenizer(code).tokenize, escape=False)


class Tokeniser:
    def __init__(self, code: str, script: str) -> None:
        self._code = code
        self._script = script
        self._cached_word = functools.lru_cache(maxsize=1 << 18)(self._word)

    def __call__(self, line: str) -> str:
        words = line.split()
        if ". " not in line:
            return " ".join(map(self._cached_word, words))
        # A full stop before a small letter ends an abbreviation.
        return " ".join(
            self._cached_word(word, True)
            if word[-1] == "." and following[0].islower()
            else self._cached_word(word)
            for word, following in zip(words, [*words[1:], " "], strict=True)
        )

    @functools.cached_property
    def _library(self) -> Callable[[str], list[str]]:
        return library_tokeniser(self._code, self._script)[1]

    def _word(self, word: str, abbreviation: bool = False) -> str:
        if word.isalpha() or len(word) > _LONGEST_WORD or _PLAIN_WORD.fullmatch(word):
            return word
        stand_in = _OUTER.sub('"', _INNER.sub("a", word.replace("’", "'")))
        stand_in = stand_in.replace("DOTMULTI", "DOTMULTX")  # Moses's own placeholder
        cuts = self._library(stand_in + " a")[:-1] if abbreviation else self._library(stand_in)
        if sum(map(len, cuts)) != len(word):
            return word
        position = len(cuts[0])
        result = word[:position]
        for cut in cuts[1:]:
            token = word[position : position + len(cut)]
            result += _joint(word[position - 1], token[0]) + token
            position += len(cut)
        return result


def _joint(left: str, right: str) -> str:
    """The joiner goes on the punctuation, so that a word is spelt alike wherever it stands."""
    if not (right in SLOTS or _PLAIN_WORD.match(right)):
        return f" {JOINER}"
    if not (left in SLOTS or _PLAIN_WORD.match(left)):
        return f"{JOINER} "
    return f" {JOINER} "
