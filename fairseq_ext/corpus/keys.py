"""When two lines count as the same sentence."""

import hashlib
import string
import unicodedata

import regex

_NOT_SPELLING = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_ASCII_NOT_SPELLING = bytes(
    c for c in range(128) if chr(c) not in string.ascii_letters + string.digits
)


def sentence_key(cleaned: str) -> bytes:
    """A line's letters and digits, whatever their case, spacing and punctuation."""
    if cleaned.isascii():
        return cleaned.lower().encode().translate(None, _ASCII_NOT_SPELLING)
    # Folding both Turkish capitals to i makes the key the same in any language.
    folded = unicodedata.normalize("NFKC", cleaned).replace("İ", "i").replace("ı", "i").casefold()
    return _NOT_SPELLING.sub("", folded).encode()


def digest(data: bytes) -> int:
    """64 bits, the same on every run."""
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "big")


def is_among(cleaned: str, digests: set[int]) -> bool:
    """A line without letters or digits repeats no sentence."""
    key = sentence_key(cleaned)
    return bool(key) and digest(key) in digests
