"""Spans that must cross translation untouched: URLs, addresses, numbers, placeholders, tags.

The model reads a slot symbol in place of each, and learns to copy it.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from fairseq_ext.text import marks

_NAME = r"[A-Za-z_][A-Za-z0-9_]{0,63}"
# A URL does not end in the punctuation of its sentence, or in an unopened bracket.
_URL_REST = r"""(?:[^\s<>"'’«»“”()]|\([^\s<>()]*\))*(?<![.,;:!?\]}।…])"""
_HOST = r"(?:[A-Za-z0-9-]{1,63}\.){1,8}"
_EMOJI = "\u2600-\u27bf\U0001f000-\U0001faff"
_VERBATIM = "|".join(
    [
        rf"(?<![A-Za-z])(?:[A-Za-z]{{2,12}}://|mailto:|www\.(?=\w)){_URL_REST}",
        rf"(?<![\w.+-])[\w.+-]{{1,64}}@{_HOST}[A-Za-z]{{2,24}}",
        rf"(?<![\w.-]){_HOST}(?:com|org|net|edu|gov|info|io)(?:\.[a-z]{{2}})?\b(?:/{_URL_REST})?",
        r"""</?[A-Za-z0-9][\w:.-]*(?: [\w:-]+ ?= ?(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))* ?/?>""",
        r"&(?:[A-Za-z]{2,8}|#[0-9]{1,7}|#x[0-9A-Fa-f]{1,6});",
        r"%(?:[0-9]{1,2}\$|\(\w{1,64}\))?[-+#0]?[0-9]{0,2}(?:\.[0-9]{1,2})?l{0,2}[sdifuxg@]"
        r"(?![A-Za-z])",
        # Turkish writes fifty per cent as %50, so only one digit makes a placeholder.
        r"%[0-9](?![0-9]|[.,][0-9])(?:%(?!\w))?",
        rf"(?<!(?<!%)[0-9])%{_NAME}(?:%(?![A-Za-z0-9]))?",
        r"\{\{ ?[\w.-]{1,64} ?\}\}|[$%#]?\{[\w.:,!-]{0,64}\}|\$\([\w.]{1,64}\)",
        rf"\${_NAME}\$?|#{_NAME}#",
        # No training text teaches a model to copy these.
        rf"[{_EMOJI}][{_EMOJI}\u200d\ufe0f]*",
    ]
)
_NUMBER = r"\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,:/]\d+)*"
_SPAN = re.compile(f"(?:{_VERBATIM})+|(?P<number>{_NUMBER})")
# Most lines hold none of these, and skip the long pattern.
_HINT = re.compile(rf"[\d%${{<#@&{_EMOJI}]|[.:][\w/]")


@dataclass(frozen=True)
class Span:
    text: str
    is_number: bool
    start: int
    end: int

    @property
    def key(self) -> str:
        """Equal for two spellings of one number, such as 1,5 and 1.5."""
        if not self.is_number:
            return self.text
        return "".join(str(unicodedata.digit(c)) for c in self.text if c.isdigit())


def find_spans(line: str) -> list[Span]:
    if not _HINT.search(line):
        return []
    return [Span(m[0], m["number"] is not None, *m.span()) for m in _SPAN.finditer(line)]


def replace_spans(line: str, spans: Sequence[Span], stand_ins: Sequence[str]) -> str:
    """Put a stand-in for each span, and escape any of our marks in the text between."""
    pieces, position = [], 0
    for span, stand_in in zip(spans, stand_ins, strict=True):
        pieces += [marks.escape(line[position : span.start]), stand_in]
        position = span.end
    return "".join(pieces) + marks.escape(line[position:])


def slot_symbols(count: int, slots: int) -> list[str]:
    """Slots are reused in turn when a line has more spans than the model has slots."""
    return [marks.SLOTS[index % slots] if slots else "" for index in range(count)]


def mask(line: str, slots: int) -> tuple[str, list[Span]]:
    """Hide every span of a line that is to be translated."""
    spans = find_spans(line)
    return replace_spans(line, spans, slot_symbols(len(spans), slots)), spans


def mask_pair(source: str, target: str, slots: int, every_source_span: bool) -> tuple[str, str]:
    """Give a span the same slot on both sides.

    In training a span without a twin stays text, so that slots are only ever seen copied.
    """
    source_spans = find_spans(source)
    free = find_spans(target) if source_spans else []
    twins: dict[Span, Span] = {}
    for span in source_spans:
        if twin := next((other for other in free if other.key == span.key), None):
            free.remove(twin)
            twins[span] = twin
    hidden = source_spans if every_source_span else list(twins)
    symbols = dict(zip(hidden, slot_symbols(len(hidden), slots), strict=True))
    in_target_order = sorted(twins, key=lambda span: twins[span].start)
    return (
        replace_spans(source, hidden, list(symbols.values())),
        replace_spans(
            target, [twins[s] for s in in_target_order], [symbols[s] for s in in_target_order]
        ),
    )
