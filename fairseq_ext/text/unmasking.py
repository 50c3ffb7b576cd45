"""Put a source's spans into its translation, each exactly once, whatever the model wrote."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Sequence

from fontTools.unicodedata import script as script_of

from fairseq_ext.text import marks
from fairseq_ext.text.spans import Span, slot_symbols

_SLOT = re.compile(f"[{marks.SLOTS}]")
_WORD = re.compile(r"\w")
_CLOSING = ".,;:!?…।॥)]»”"


def unmask(translation: str, source: str, spans: Sequence[Span], slots: int, script: str) -> str:
    """Fill the slots of `translation`; drop invented ones, and insert the spans it left out."""
    waiting: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, symbol in enumerate(slot_symbols(len(spans), slots)):
        waiting[symbol].append(index)

    first, *rest = _SLOT.split(translation)
    text, places = first, {}  # places: span index -> offset in `text`
    for symbol, following in zip(_SLOT.findall(translation), rest, strict=True):
        if waiting[symbol]:
            places[waiting[symbol].popleft()] = len(text)
        text += following

    fillings = [
        (at, order, _unglued(_spell(spans[index], script), spans[index], source, text, at))
        for order, (index, at) in enumerate(places.items())
    ]
    for index, span in enumerate(spans):
        if index not in places:
            # Staying between its neighbours keeps an opening tag before its closing one.
            earliest = places.get(index - 1, 0)
            latest = max(places.get(index + 1, len(text)), earliest)
            at = places[index] = min(max(_like_place(span, source, text), earliest), latest)
            ahead = index + 1 in places and places[index + 1] == at
            spaced = _spaced(_spell(span, script), span, source, text, at)
            fillings.append((at, index - len(spans) if ahead else index + len(spans), spaced))

    pieces: list[str] = []
    position = 0
    for at, _, filling in sorted(fillings):
        between = text[position:at]
        # Two spans that touch would read as one other number or address.
        fused = not between and pieces and pieces[-1][-1] != ">" and _WORD.match(filling)
        pieces += [" " if fused else marks.unescape(between), filling]
        position = at
    return " ".join(("".join(pieces) + marks.unescape(text[position:])).split())


def _spell(span: Span, script: str) -> str:
    """Digits of a script that the target does not use become 0 to 9."""
    if not span.is_number or span.text.isascii():
        return span.text
    return "".join(
        str(unicodedata.digit(c)) if c.isdigit() and script_of(c) != script else c
        for c in span.text
    )


def _unglued(filling: str, span: Span, source: str, text: str, at: int) -> str:
    """A letter that the model joins to an address or a placeholder would make it another."""
    if span.is_number or filling.startswith("<"):
        return filling
    left = (
        at and text[at - 1].isalnum() and not source[max(span.start - 1, 0) : span.start].isalnum()
    )
    right = text[at : at + 1].isalnum() and not source[span.end : span.end + 1].isalnum()
    return " " * bool(left) + filling + " " * right


def _like_place(span: Span, source: str, text: str) -> int:
    """The word boundary that is as far through `text` as the span is through `source`."""
    before, after = span.start, len(source.rstrip(_CLOSING + " ")) - span.end
    if span.end == len(source) and before:
        return len(text)
    end = len(text.rstrip(_CLOSING + " "))
    goal = end * before / max(before + max(after, 0), 1)
    opens = source[span.end : span.end + 1].isalnum()
    boundaries = [0, *(m.end() if opens else m.start() for m in re.finditer(" ", text[:end])), end]
    return min(boundaries, key=lambda offset: abs(offset - goal))


def _spaced(filling: str, span: Span, source: str, text: str, at: int) -> str:
    """Tags cling to a word as they did in the source; anything else stands apart."""
    is_tag = filling.startswith("<")
    clings_left = is_tag and source[max(span.start - 1, 0) : span.start].strip()
    clings_right = is_tag and source[span.end : span.end + 1].strip()
    before_punctuation = text[at : at + 1] in tuple(_CLOSING)
    return (
        ("" if clings_left else " ") + filling + ("" if clings_right or before_punctuation else " ")
    )
