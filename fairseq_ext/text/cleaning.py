"""One spelling for text that looks the same, and nothing else changed."""

import re
import unicodedata

from fairseq_ext.text.indic import normalise_indic
from fairseq_ext.text.lookalikes import repair_lookalikes

# A terminal's colours, controls that are not white space, the soft hyphen, direction marks,
# the word joiner, the BOM, surrogates and noncharacters. ZWJ and ZWNJ are spelling, and stay.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ufeff\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)
# Thai, Lao, Burmese and Khmer part their words with the zero-width space. Elsewhere it is dirt.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_STRAY_ZERO_WIDTH_SPACE = re.compile(f"(?<![{_UNSPACED}])\u200b")


def clean(line: str) -> str:
    """NFC, single spaces, no invisible characters, look-alikes and Indic letters mended."""
    line = _INVISIBLE.sub("", line)
    if "\u200b" in line:
        line = _STRAY_ZERO_WIDTH_SPACE.sub("", line)
    line = " ".join(line.split())
    if line.isascii():
        return line
    line = unicodedata.normalize("NFC", line)
    repaired = repair_lookalikes(line)
    if repaired != line:
        line = unicodedata.normalize("NFC", repaired)
    return normalise_indic(line)
