"""Cut a long line into parts that a model can translate whole."""

import re
from collections.abc import Callable, Iterable, Iterator

import sentencex

from fairseq_ext.text.spans import find_spans

# After "ж.", "2." or "डॉ." the sentence goes on, though sentencex says otherwise.
_ABBREVIATION = re.compile(r"(?:^|[ .])(?:\d+|[^\s.\d]{1,2})\.$")
# Where to cut a sentence that is still too long, best first.
_BREAKS = [
    re.compile(p) for p in (r"[.!?;:।。；！？] ?", r"[,،、，] ?| [-–—] ", " ", r"(?=\w)", "")
]


def split_line(line: str, code: str, fits: Callable[[str], bool]) -> list[str]:
    """The sentences of a cleaned line, each cut into clauses until it `fits`.

    No cut falls inside a URL, number or tag.
    """
    return [part for sentence in _sentences(line, code) for part in _fit(sentence, fits)]


def join_parts(parts: Iterable[str]) -> str:
    line = ""
    for part in filter(None, parts):
        line += " " + part if line and line[-1] not in "。！？；，、" else part
    return line


def _inside_spans(text: str) -> set[int]:
    return {i for span in find_spans(text) for i in range(span.start + 1, span.end)}


def _sentences(line: str, code: str) -> Iterator[str]:
    inside, start, end = _inside_spans(line), 0, 0
    for sentence in filter(None, map(str.strip, sentencex.segment(code, line))):
        found = line.find(sentence, end)
        if found < 0:
            break
        end = found + len(sentence)
        following = line[end : end + 2].lstrip()[:1]
        if not (end in inside or following.islower() or _ABBREVIATION.search(sentence[-24:])):
            yield line[start:end].strip()
            start = end
    if line[start:].strip():
        yield line[start:].strip()


def _fit(text: str, fits: Callable[[str], bool]) -> list[str]:
    if fits(text):
        return [text]
    inside, middle = _inside_spans(text), len(text) // 2
    for reach in (middle // 2, middle):
        for pattern in _BREAKS:
            ends = (match.end() for match in pattern.finditer(text, middle - reach, middle + reach))
            if cuts := [end for end in ends if 0 < end < len(text) and end not in inside]:
                cut = min(cuts, key=lambda end: abs(end - middle))
                halves = text[:cut].strip(), text[cut:].strip()
                return [part for half in halves for part in _fit(half, fits)]
    return [text]
