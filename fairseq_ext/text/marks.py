"""The symbols that the pipeline adds to text so that it can undo its own work."""

import re

JOINER = "￭"  # no space stood here
KEEP_CASE = "⇩"  # this sentence starts in lower case
WORD_START = "▁"  # sentencepiece's space
SLOTS = "⑴⑵⑶⑷⑸⑹⑺⑻"  # stand-ins for URLs, numbers, placeholders and tags

ALL = JOINER + KEEP_CASE + WORD_START + SLOTS
# Cleaning removes Unicode's noncharacters, so they are free to carry a user's own marks.
ESCAPED = "".join(chr(0xFDD0 + index) for index in range(len(ALL)))

_MARK = re.compile(f"[{ALL}]")
_ESCAPED_MARK = re.compile(f"[{ESCAPED}]")


def escape(text: str) -> str:
    return _MARK.sub(lambda match: ESCAPED[ALL.index(match[0])], text)


def unescape(text: str) -> str:
    return _ESCAPED_MARK.sub(lambda match: ALL[ESCAPED.index(match[0])], text)
