"""What defines a network: its sizes, and the vocabularies that it is built for.

Each field of a shape is also a flag of `fairseq-train`.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from fairseq_ext.errors import UserError, flag_for


def _option(default: Any, text: str, alias: str | None = None, **limits: Any) -> Any:
    return field(default=default, metadata={"help": text, "argparse_alias": alias, **limits})


def _choice(text: str, *allowed: str) -> Any:
    return _option(allowed[0], f"{text}: {', '.join(allowed)}", allowed=allowed)


@dataclass
class Shape:
    embed_dim: int = _option(512, "width of the embeddings", "--encoder-embed-dim", least=2)
    dropout: float = _option(0.1, "dropout on the embeddings and on each layer's output", least=0)
    attention_dropout: float = _option(0.0, "dropout on the attention weights", least=0)
    language_identity: str = _choice("set by the task", "embedding", "tag", "none")

    source_embedding: str = _choice("a row a unit, or Soft Decoupled Encoding", "lookup", "sde")
    sde_order: int = _option(4, "the longest character n-gram", least=1)
    sde_ngrams: int = _option(64_000, "how many n-grams have a row of their own", least=1)
    sde_latent: int = _option(10_000, "rows of the latent embedding; 0 switches it off", least=0)
    sde_specific: str = _choice("the language matrices", "none", "identity", "random")

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        shape = cls(**{each.name: config[each.name] for each in fields(cls) if each.name in config})
        if problems := shape.problems():
            raise UserError("; ".join(problems) + ".")
        return shape

    def changes_from(self, saved: Mapping[str, Any]) -> list[str]:
        """The flags of `saved` that give its weights another meaning than these."""
        return [
            f"{flag_for(name)} {saved[name]} (not {value})"
            for name, value in asdict(self).items()
            if name in saved and saved[name] != value and not name.endswith("dropout")
        ]

    def problems(self) -> list[str]:
        found = []
        for each in fields(self):
            flag, value = flag_for(each.name), getattr(self, each.name)
            if value not in each.metadata.get("allowed", [value]):
                found.append(f"{flag} is {value!r}; use {' or '.join(each.metadata['allowed'])}")
            if value < each.metadata.get("least", value):
                found.append(f"{flag} is {value}; use {each.metadata['least']} or more")
        return found


@dataclass
class TransformerShape(Shape):
    encoder_layers: int = _option(6, "layers in the encoder", least=0)
    decoder_layers: int = _option(6, "layers in the decoder", least=1)
    ffn_dim: int = _option(2048, "width of the feed-forward layers", "--encoder-ffn-embed-dim")
    heads: int = _option(8, "attention heads", "--encoder-attention-heads", least=1)
    activation_fn: str = _choice("of the feed-forward layers", "relu", "gelu")
    norm_position: str = _choice("layer normalisation before or after a sublayer", "pre", "post")
    positions: str = _choice("with scaled tokens, or a normalised sum", "sinusoidal", "learned")
    tied_embeddings: str = _choice("which tables are one", "all", "decoder", "none")

    def problems(self) -> list[str]:
        uneven = self.embed_dim % max(self.heads, 1) or self.embed_dim % 2
        problem = f"--embed-dim {self.embed_dim} must be an even multiple of --heads"
        return super().problems() + [problem] * bool(uneven)


@dataclass
class LstmShape(Shape):
    embed_dim: int = _option(128, "width of the embeddings", "--encoder-embed-dim", least=2)
    hidden_dim: int = _option(512, "width of the decoder, and of each encoder direction", least=1)


@dataclass(frozen=True)
class Words:
    """An open vocabulary of whole words, where an id is a handle to a spelling."""

    first: int  # the ids below are symbols such as </s>, which have no spelling
    spelling: Callable[[int], str]
    counts: Callable[[], Mapping[str, int]]  # in the training text


@dataclass(frozen=True)
class Symbols:
    source: int
    target: int
    shared: bool  # the target's symbols are the first of the source's
    tags: list[int]  # by language id, the source id of <2xx>
    fingerprint: bytes
    words: Words | None = None
