"""Repair words that mix Latin and Cyrillic letters of the same shape."""

import re

from fairseq_ext.text.spans import find_spans

_LATIN = "AaBCcEeHhIiJjKMOoPpSsTXxYyƏəËëÏï"
_CYRILLIC = "АаВСсЕеНһІіЈјКМОоРрЅѕТХхУуӘәЁёЇї"
_TO_CYRILLIC = str.maketrans(_LATIN, _CYRILLIC)
_TO_LATIN = str.maketrans(_CYRILLIC, _LATIN)

_L, _C = "A-Za-zÀ-ÖØ-öø-ʯ", "Ѐ-ԯ"
_MIXED = re.compile(f"[{_L}][{_C}]|[{_C}][{_L}]")
_WORD = re.compile(f"[{_L}{_C}]+")
_LATIN_LETTER = re.compile(f"[{_L}]")
# A Latin name or acronym with a Cyrillic ending, such as XPде or Skypeта, is no mistake.
_INFLECTED = re.compile(f"(?:[A-Z]{{2}}|[{_L}]{{3}})[{_L}]*[а-ԯ]{{2,}}")


def repair_lookalikes(line: str) -> str:
    if not _MIXED.search(line):
        return line
    protected = {i for span in find_spans(line) for i in range(span.start, span.end)}
    return _WORD.sub(
        lambda m: m[0] if protected.intersection(range(*m.span())) else _mend(m[0]), line
    )


def _mend(word: str) -> str:
    if not _MIXED.search(word) or _INFLECTED.fullmatch(word):
        return word
    spellings = [word.translate(_TO_CYRILLIC), word.translate(_TO_LATIN)]
    if 2 * len(_LATIN_LETTER.findall(word)) > len(word):
        spellings.reverse()
    return next((spelling for spelling in spellings if not _MIXED.search(spelling)), word)
