from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """The flags of `fairseq-ext prepare`, which explains them."""

    script: str = "auto"
    units: str = "joint-bpe"
    vocab_size: int | None = None
    target_vocab: str | None = None
    max_words: int = 250
    keep_noisy: bool = False
    encoding: str = "utf-8"
