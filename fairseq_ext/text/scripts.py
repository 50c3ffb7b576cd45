"""Which script a text is written in, as an ISO 15924 code."""

import functools
from collections import Counter
from collections.abc import Iterable

import regex
from fontTools.unicodedata import script as script_of

# Codes for writing systems that Unicode spreads over other scripts.
_PARTS = {
    "Hans": ["Hani"],
    "Hant": ["Hani"],
    "Jpan": ["Hani", "Hira", "Kana"],
    "Kore": ["Hang", "Hani"],
}
_SHARED = ("Zyyy", "Zinh", "Zzzz")


def parts(script: str | None) -> list[str]:
    return [] if script is None else _PARTS.get(script, [script])


def dominant_script(lines: Iterable[str]) -> str | None:
    """The script of most letters, or None if there are no letters."""
    totals: Counter[str] = Counter()
    for character, count in Counter("".join(lines)).items():
        if (script := script_of(character)) not in _SHARED:
            totals[script] += count
    return totals.most_common(1)[0][0] if totals else None


@functools.cache
def _letter_patterns(scripts: tuple[str, ...]) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    own = "".join(rf"\p{{Script={script}}}" for script in scripts)
    return regex.compile(f"[{own}]"), regex.compile(rf"[\p{{L}}--[{own}]]", regex.V1)


def share_in(scripts: tuple[str, ...], line: str) -> float:
    """The share of a line's letters that are in `scripts`; 1 for a line without letters."""
    own, other = _letter_patterns(scripts)
    foreign = len(other.findall(line))
    return 1 - foreign / (foreign + len(own.findall(line))) if foreign else 1.0
