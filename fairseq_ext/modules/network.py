"""What training and search need of an architecture."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from fairseq_ext.errors import UserError
from fairseq_ext.modules.packing import Packing
from fairseq_ext.modules.shape import Shape, Symbols
from fairseq_ext.text.vocabulary import PAD


@dataclass
class Memory:
    """An encoded batch. Every tensor has a row a sentence."""

    tensors: list[Tensor]
    mask: Tensor  # to add to attention scores
    languages: Tensor  # to translate into

    def select(self, sentences: Tensor) -> Memory:
        tensors = [tensor.index_select(0, sentences) for tensor in self.tensors]
        return Memory(tensors, self.mask[sentences], self.languages[sentences])


@dataclass
class History:
    """What a decoder keeps of the tokens so far. Every tensor has a row a hypothesis."""

    layers: list[list[Tensor]] = field(default_factory=list)
    length: int = 0

    def reorder(self, rows: Tensor) -> None:
        self.layers = [[tensor.index_select(0, rows) for tensor in layer] for layer in self.layers]


class Network(nn.Module, ABC):
    fingerprint: Tensor
    tags: Tensor

    def __init__(self, shape: Shape, symbols: Symbols) -> None:
        super().__init__()
        self.shape = shape
        # For an ensemble's member: from the ids of the others to its own.
        self.reread: Callable[..., tuple[Tensor, ...]] | None = None
        self.register_buffer("tags", torch.tensor(symbols.tags), persistent=False)
        # Small integers, so that averaging checkpoints leaves it as it is.
        self.register_buffer("fingerprint", torch.tensor(list(symbols.fingerprint)))

    def read(self, source: Tensor, target_languages: Tensor) -> tuple[Tensor, Packing]:
        """What the encoder sees: the source, after <2xx> if that is how it is told the language."""
        if self.shape.language_identity == "tag":
            source = torch.cat([self.tags[target_languages, None], source], 1)
        return source, Packing(source != PAD)

    def encode(self, source: Tensor, source_languages: Tensor, target_languages: Tensor) -> Memory:
        """`source` is B x S, padded on the right. The languages have an id a sentence."""
        batch = source, source_languages, target_languages
        return self._encode(*(self.reread(*batch) if self.reread else batch))

    @abstractmethod
    def _encode(self, source: Tensor, source_languages: Tensor, target_languages: Tensor) -> Memory:
        """The same, on the network's own ids."""

    @abstractmethod
    def features(self, previous: Tensor, packing: Packing, memory: Memory) -> Tensor:
        """The decoder's output at each real token of `previous`, packed."""

    @abstractmethod
    def step(self, tokens: Tensor, memory: Memory, history: History) -> Tensor:
        """The same for one new token a hypothesis. A sentence's hypotheses are consecutive rows."""

    @property
    @abstractmethod
    def output_weight(self) -> Tensor:
        """V x D: turns features into logits."""

    def start_from(self, other: Network, leave_out: tuple[str, ...] = ()) -> int:
        """Copy each weight that has the same name and size there. Returns how many."""
        own = {k: v for k, v in self.state_dict().items() if not k.endswith(leave_out)}
        fitting = {
            k: v for k, v in other.state_dict().items() if k in own and own[k].shape == v.shape
        }
        self.load_state_dict(fitting, strict=False)
        return len(fitting)

    def refuse_other_vocabulary(self, saved: Tensor | None, name: object) -> None:
        if saved is None or saved.tolist() != self.fingerprint.tolist():
            raise UserError(
                f"{name} was trained on data with another vocabulary, so its output would be "
                "nonsense. Use it with the data that it was trained on, or train on this data "
                "with a new --save-dir. An ensemble's members need one --script and one target "
                "vocabulary, which `prepare --target-vocab DATA` gives."
            )
