"""Reversible truecasing: a sentence's first word is written as it would be inside a sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from fairseq_ext.text.marks import JOINER, KEEP_CASE

# In tokenised text: a sentence's opening punctuation, our mark if it is there, its first word.
_START = re.compile(
    rf"((?:^|{JOINER}[.!?] )(?:[^\w\s{KEEP_CASE}]+ ){{0,8}})({KEEP_CASE} )?(\w+)",
)


def lower(text: str, dotted_i: bool) -> str:
    return (text.replace("İ", "i").replace("I", "ı") if dotted_i else text).lower()


def _upper(letter: str, dotted_i: bool) -> str:
    capital = "İ" if dotted_i and letter == "i" else letter.upper()
    return capital if len(capital) == 1 else letter


class CaseCounts:
    """The evidence that a `Truecaser` is learned from."""

    def __init__(self) -> None:
        self.words: Counter[str] = Counter()
        self.starts: Counter[str] = Counter()

    def add(self, tokenised: Sequence[str]) -> None:
        self.words.update(" ".join(tokenised).split())
        self.starts.update(word for line in tokenised for _, _, word in _START.findall(line))

    def names(self, dotted_i: bool) -> list[str] | None:
        """Words that mostly keep their capital inside a sentence.

        None if the text does not start sentences with capitals, so that there is nothing to undo.
        """
        capitals = sum(count for word, count in self.starts.items() if word[0].isupper())
        if 2 * capitals <= self.starts.total():
            return None
        inside = self.words - self.starts
        return sorted(
            word
            for word, count in inside.items()
            if word[0].isupper() and count > inside[lower(word[0], dotted_i) + word[1:]]
        )


class Truecaser:
    def __init__(self, names: Iterable[str], dotted_i: bool) -> None:
        self._names = frozenset(names)
        self._dotted_i = dotted_i

    def truecase(self, tokenised: str) -> str:
        return _START.sub(self._decapitalise, tokenised)

    def recase(self, truecased: str) -> str:
        return _START.sub(self._capitalise, truecased)

    def _decapitalise(self, match: re.Match[str]) -> str:
        opening, word = match[1], match[3]
        first, rest = word[0], word[1:]
        if _upper(first, self._dotted_i) != first:
            return f"{opening}{KEEP_CASE} {word}"
        small = lower(first, self._dotted_i)
        reversible = _upper(small, self._dotted_i) == first
        if not reversible or word in self._names or rest != rest.lower():
            return match[0]
        return opening + small + rest

    def _capitalise(self, match: re.Match[str]) -> str:
        opening, keep, word = match.groups()
        return opening + (word if keep else _upper(word[0], self._dotted_i) + word[1:])
