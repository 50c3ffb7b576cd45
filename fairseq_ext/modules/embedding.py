"""A stack's input: each token's embedding plus those of its position and its language."""

import math

import torch
from torch import Tensor, nn

from fairseq_ext.modules.dropout import Dropout
from fairseq_ext.modules.shape import TransformerShape

_LEARNED_POSITIONS = 512  # later tokens share the last row


def token_table(size: int, dim: int) -> nn.Embedding:
    table = nn.Embedding(size, dim)
    nn.init.normal_(table.weight, std=dim**-0.5)
    return table


class InputEmbedding(nn.Module):
    def __init__(self, shape: TransformerShape, tokens: nn.Module, languages: int) -> None:
        super().__init__()
        dim, learned = shape.embed_dim, shape.positions == "learned"
        self.tokens = tokens
        self.languages = (
            token_table(languages, dim) if shape.language_identity == "embedding" else None
        )
        self.positions = token_table(_LEARNED_POSITIONS, dim) if learned else None
        self.scale = 1.0 if learned else math.sqrt(dim)
        self.norm = nn.LayerNorm(dim) if learned else nn.Identity()
        self.dropout = Dropout(shape.dropout)

    def forward(self, ids: Tensor, positions: Tensor, languages: Tensor, length: int) -> Tensor:
        """`ids`, `positions` and `languages` have an entry a token. `length` bounds positions."""
        x: Tensor = self.tokens(ids)
        if self.languages is not None:
            x = x + self.languages(languages)
        if self.positions is None:
            placed = _sinusoids(length, x.shape[-1], x.device).to(x.dtype)[positions]
        else:
            placed = self.positions(positions.clamp(max=_LEARNED_POSITIONS - 1))
        return self.dropout.forward(self.norm(torch.add(placed, x, alpha=self.scale)))


def _sinusoids(length: int, dim: int, device: torch.device) -> Tensor:
    rates = torch.exp(torch.arange(0, dim, 2, device=device) * (-math.log(10_000) / dim))
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], 1)
