"""Menu strings mark their keyboard shortcut, as in ~File, _Open, &Save or 保存(_S)."""

import re
from collections.abc import Callable

from fairseq_ext.text.spans import find_spans


def accelerator_remover(signs: str) -> Callable[[str], str]:
    sign = f"[{re.escape(signs)}]"
    pattern = re.compile(rf" ?\({sign}\w\)|{sign}(?=\w)")

    def remove(text: str) -> str:
        marks = list(pattern.finditer(text))
        spans = find_spans(text) if marks else []
        marks = [m for m in marks if not any(s.start <= m.start() < s.end for s in spans)]
        # A string has one shortcut; more such signs are part of a name.
        return text[: marks[0].start()] + text[marks[0].end() :] if len(marks) == 1 else text

    return remove
