"""uroman's output at the speed of a table.

In an alphabet, what uroman writes for a letter or letter group depends only on whether it starts
a word and on what follows it. The table holds the library's answer for each such place. Any other
word goes to the library itself.
"""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from fontTools.unicodedata import script as script_of

from fairseq_ext.text import marks
lazy from fairseq_ext.text.uroman_library import OnDemandUroman

# Spellings by place: (starts a word, or not) x (ends it, before a small letter, before a capital).
Table = dict[str, list[str]]
_PLACES = [(before, after) for before in ("", "q") for after in ("", "q", "Q")]

_ALPHABETS = ("Latn", "Cyrl", "Grek", "Armn", "Geor")
_OUR_MARKS = re.compile(f"([{marks.ALL}{marks.ESCAPED}]+)")
# The library's time grows faster than a word's length.
_LONGEST_WORD = 200


@functools.cache
def _library() -> Any:
    return OnDemandUroman()


class Romaniser:
    def __init__(self, alpha3: str, table: Table | None = None) -> None:
        self._alpha3 = alpha3
        self.table = table or {}
        self._examined = {*marks.ALL, *marks.ESCAPED, *(u for u in self.table if len(u) == 1)}
        self._compile()

    def __call__(self, line: str) -> str:
        if line.isascii():
            return line
        return " ".join(map(self._cached_word, line.split(" ")))

    def learn(self, characters: Iterable[str]) -> None:
        """Ask the library about each new character, and the groups that it takes part in."""
        new = set(characters) - self._examined
        if not new:
            return
        self._examined |= new
        if regular := list(filter(self._is_regular, sorted(new))):
            self.table.update({letter: self._spellings(letter) for letter in regular})
            for group in _library().letter_groups("".join(self.table), self._alpha3):
                if group not in self.table and all(map(self.table.__contains__, group)):
                    self.table[group] = self._spellings(group)
            self._compile()

    def _is_regular(self, character: str) -> bool:
        if character.isascii():
            return True
        if character.isalpha():
            return script_of(character) in _ALPHABETS
        # Punctuation that turns into letters would change its neighbours' places.
        is_punctuation = unicodedata.category(character).startswith("P")
        return is_punctuation and not re.search(r"[\w ]", self._ask(f"q{character}q")[1:-1])

    def _spellings(self, unit: str) -> list[str]:
        spellings = [
            self._ask(before + unit + after).removeprefix(before).removesuffix(after)
            for before, after in _PLACES
        ]
        # Some capitals come back small when the language has no rule of its own for them.
        return [s.capitalize() if unit.isupper() and s.islower() else s for s in spellings]

    def _compile(self) -> None:
        units = sorted(self.table, key=len, reverse=True)
        groups = [unit for unit in units if len(unit) > 1]
        placed = [unit for unit in units if len(unit) > 1 or len(set(self.table[unit])) > 1]
        self._letters = frozenset(unit for unit in units if len(unit) == 1)
        self._plain = {ord(letter): self.table[letter][0] for letter in self._letters}
        self._placed = re.compile("|".join(map(re.escape, placed)) or "(?!)")
        overlaps = {
            first + second[shared:]
            for first in groups
            for second in groups
            if second[0] in first[1:]
            for shared in range(1, min(len(first), len(second)))
            if first.endswith(second[:shared])
        }
        self._overlap = re.compile("|".join(map(re.escape, overlaps)) or "(?!)")
        self._cached_word = functools.lru_cache(maxsize=1 << 18)(self._word)

    def _word(self, word: str) -> str:
        if word.isascii():
            return word
        if not self._letters.issuperset(word):
            if _OUR_MARKS.search(word):
                runs = _OUR_MARKS.split(word)
                runs[::2] = map(self._word, runs[::2])
                return "".join(runs)
            self.learn(word)
        is_tabled = self._letters.issuperset(word)
        if is_tabled and not self._placed.search(word):
            return word.translate(self._plain)
        if not is_tabled or self._overlap.search(word):
            starts = range(0, len(word), _LONGEST_WORD)
            return "".join(self._ask(word[start : start + _LONGEST_WORD]) for start in starts)
        pieces, position = [], 0
        for match in self._placed.finditer(word):
            start, end = match.span()
            following = word[end : end + 1]
            inside = start > 0 and word[start - 1].isalpha()
            place = 3 * inside + (0 if not following.isalpha() else 1 if following.islower() else 2)
            pieces += [word[position:start].translate(self._plain), self.table[match[0]][place]]
            position = end
        return "".join(pieces) + word[position:].translate(self._plain)

    def _ask(self, word: str) -> str:
        return _library().word(word, self._alpha3)
