"""Dropout from raw random bits: torch's own spends a tenth of a CPU step drawing numbers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_LEVELS = 1 << 16


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        if x.device.type != "cpu":
            return functional.dropout(x, self.rate)
        # Each 64-bit draw gives four 16-bit ones.
        bits = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: x.numel()].view(x.shape)
        dropped = min(round(self.rate * _LEVELS), _LEVELS - 1)
        keep = torch.ge(draws, dropped - _LEVELS // 2, out=torch.empty_like(draws))
        return x * keep.to(x.dtype).mul_(_LEVELS / (_LEVELS - dropped))
