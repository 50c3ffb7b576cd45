"""IndicNLP's normalisers, shown only the letters that they treat correctly."""

import functools
import re
import unicodedata
from collections.abc import Callable

lazy from indicnlp.normalize.indic_normalize import IndicNormalizerFactory

# IndicNLP works by script, and takes any language of a script as its name.
LIBRARY_CODES = {
    "Deva": "hi",
    "Beng": "bn",
    "Guru": "pa",
    "Gujr": "gu",
    "Orya": "or",
    "Taml": "ta",
    "Telu": "te",
    "Knda": "kn",
    "Mlym": "ml",
    "Sinh": "si",
}
# Unicode gives these scripts 128 code points each, in the order above.
BLOCKS = {
    script: range(0x900 + 0x80 * index, 0x980 + 0x80 * index)
    for index, script in enumerate(LIBRARY_CODES)
}

# The library would turn these into other letters: Marathi candra a, Odia va, Malayalam au.
_GUARDED = "ॲଵൗ"


def _run(block: range) -> str:
    letters = "".join(c for c in map(chr, block) if c not in _GUARDED)
    return f"([{letters}]+(?:(?<=[ണനരലളക]്)\u200d)?)"


# A run ends at colons, quotes and joiners, which the library would rewrite or drop.
_RUN = re.compile("|".join(map(_run, BLOCKS.values())))
_ANY = re.compile("[\u0900-\u0dff]")
_PIPE_FOR_DANDA = re.compile(r"(?<=[\u0900-\u0b7f])(?:( ?)\|$|\|(?= ))")


@functools.cache
def _normalisers() -> list[Callable[[str], str]]:
    factory = IndicNormalizerFactory()
    return [factory.get_normalizer(code).normalize for code in LIBRARY_CODES.values()]


@functools.lru_cache(maxsize=1 << 18)
def _normalise_word(word: str) -> str:
    word = word.replace("र्\u200d", "ऱ्")  # two encodings of the eyelash ra
    word = _RUN.sub(lambda m: _normalisers()[(m.lastindex or 1) - 1](m[0]), word)
    return unicodedata.normalize("NFC", word)


def normalise_indic(line: str) -> str:
    """One spelling for each Indic letter. Takes and returns NFC."""
    if not _ANY.search(line):
        return line
    line = " ".join(map(_normalise_word, line.split(" ")))
    return _PIPE_FOR_DANDA.sub(r"\1।", line) if "|" in line else line
