"""What defines a Transformer: its sizes, and the vocabularies that it is built for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any


def _option(default: Any, text: str, alias: str | None = None) -> Any:
    return field(default=default, metadata={"help": text, "argparse_alias": alias})


@dataclass
class TransformerShape:
    """Each field is also a flag of `fairseq-train`."""

    encoder_layers: int = _option(6, "layers in the encoder")
    decoder_layers: int = _option(6, "layers in the decoder")
    embed_dim: int = _option(512, "width of both stacks", "--encoder-embed-dim")
    ffn_dim: int = _option(2048, "width of the feed-forward layers", "--encoder-ffn-embed-dim")
    heads: int = _option(8, "attention heads", "--encoder-attention-heads")
    dropout: float = _option(0.1, "dropout on the embeddings and on each layer's output")
    attention_dropout: float = _option(0.0, "dropout on the attention weights")
    activation_fn: str = _option("relu", "relu or gelu")
    norm_position: str = _option("pre", "layer normalisation 'pre' or 'post' each sublayer")
    positions: str = _option(
        "sinusoidal",
        "'sinusoidal', with scaled token embeddings, or 'learned', with a normalised sum",
    )
    tied_embeddings: str = _option(
        "all", "'all' (where the vocabulary is shared), 'decoder' (input and output) or 'none'"
    )
    language_identity: str = _option("embedding", "set by the task")

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "TransformerShape":
        return cls(**{each.name: config[each.name] for each in fields(cls) if each.name in config})


CHOICES = {
    "activation_fn": ("relu", "gelu"),
    "norm_position": ("pre", "post"),
    "positions": ("sinusoidal", "learned"),
    "tied_embeddings": ("all", "decoder", "none"),
    "language_identity": ("none", "tag", "embedding"),
}


@dataclass(frozen=True)
class Symbols:
    source: int
    target: int
    shared: bool  # the target's symbols are the first of the source's
    pad: int
    tags: list[int]  # by language id, the source id of <2xx>
    fingerprint: bytes
