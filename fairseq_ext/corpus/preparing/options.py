from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    """The flags of `fairseq-ext prepare`, which explains them."""

    script: str = "auto"
    units: str = "joint-bpe"
    vocab_size: int | None = None
    max_vocab_size: int = 32_000
    target_vocab: str | None = None
    max_words: int = 250
    keep_noisy: bool = False
    encoding: str = "utf-8"
    extend: Path | None = None

    @property
    def target_donor(self) -> Path | None:
        """The prepared data whose target side is taken over."""
        if self.target_vocab in (None, "shared") or str(self.target_vocab).isdecimal():
            return None
        return Path(str(self.target_vocab))
