"""Between a padded batch and its real tokens in a row, so that linear layers see no padding."""

from typing import Any

import torch
from torch import Tensor

from fairseq_ext.modules.products import ROW_MULTIPLE


class Packing:
    """The rows past `count` are filler: copies of the first token that get no gradient."""

    def __init__(self, real: Tensor) -> None:
        """`real` is B x T, true at tokens that are not padding."""
        self.real = real
        self.batch, self.length = real.shape
        places = real.nonzero()
        self.count = len(places)
        filler = places[:1].expand(-self.count % ROW_MULTIPLE, -1)
        self.rows, self.positions = torch.cat([places, filler]).unbind(1)  # N each
        self._indices: dict[tuple[int, int], tuple[Tensor, Tensor]] = {}

    def pack(self, padded: Tensor) -> Tensor:
        return padded[self.rows, self.positions]

    def pad(self, packed: Tensor) -> Tensor:
        padded = packed.new_zeros(self.batch, self.length, *packed.shape[1:])
        return padded.index_put_((self.real,), packed[: self.count])

    def split_heads(self, packed: Tensor, parts: int, heads: int) -> tuple[Tensor, ...]:
        """N x (parts * heads * width) to `parts` tensors of B x heads x T x width, in one gather.

        Padding holds copies of some real token, so attention must mask it.
        """
        return _SplitHeads.apply(packed, self, parts, heads)

    def merge_heads(self, padded: Tensor) -> Tensor:
        """B x heads x T x width to N x (heads * width)."""
        _, heads, _, width = padded.shape
        return (
            padded.reshape(-1, width)
            .index_select(0, self.indices(1, heads)[1])
            .view(-1, heads * width)
        )

    def indices(self, parts: int, heads: int) -> tuple[Tensor, Tensor]:
        """For rows of one head's width: where each padded row is when packed, and the reverse."""
        if (parts, heads) not in self._indices:
            device = self.real.device
            slots = torch.arange(parts * heads, device=device)
            tokens = (self.real.flatten().cumsum(0) - 1).clamp_(min=0).view(self.batch, 1, -1)
            to_padded = tokens * (parts * heads) + slots.view(parts, 1, heads, 1)
            first = self.rows * (heads * self.length) + self.positions
            steps = (slots // heads * (self.batch * heads) + slots % heads) * self.length
            self._indices[parts, heads] = to_padded.flatten(), (first[:, None] + steps).flatten()
        return self._indices[parts, heads]


class _SplitHeads(torch.autograd.Function):
    """Masked padding gets no gradient, so the way back is a gather too, not a scatter-add."""

    @staticmethod
    def forward(ctx: Any, packed: Tensor, packing: Packing, parts: int, heads: int) -> Any:
        width = packed.shape[1] // (parts * heads)
        to_padded, ctx.to_packed = packing.indices(parts, heads)
        ctx.shape, ctx.count = packed.shape, packing.count
        padded = packed.reshape(-1, width).index_select(0, to_padded)
        return padded.view(parts, packing.batch, heads, packing.length, width).unbind(0)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        padded = torch.stack(gradients) if len(gradients) > 1 else gradients[0]
        packed = padded.reshape(-1, padded.shape[-1]).index_select(0, ctx.to_packed).view(ctx.shape)
        packed[ctx.count :] = 0
        return packed, None, None, None
