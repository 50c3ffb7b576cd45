"""The output layer and the label-smoothed loss in one, a few rows at a time.

The logits of a chunk turn into its gradient while they are in the cache, and those of the whole
batch never exist at once.
"""

from typing import Any

import torch
from torch import Tensor

_LOGITS_A_CHUNK = {"cpu": 1 << 20}
_LOGITS_A_GPU_CHUNK = 1 << 27
_FEWEST_ROWS = 128  # below this, adding to the weight's gradient costs more than the products


def output_loss(
    features: Tensor, weight: Tensor, targets: Tensor, smoothing: float
) -> tuple[Tensor, Tensor]:
    """The summed loss and negative log-likelihood, as fairseq's label-smoothed criterion has them.

    `features` is N x D, `weight` V x D and `targets` N.
    """
    device = features.device.type
    dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else weight.dtype
    with torch.autocast(device, enabled=False):
        return _OutputLoss.apply(  # type: ignore[no-any-return]
            features, weight, targets, smoothing, dtype, torch.is_grad_enabled()
        )


class _OutputLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        features: Tensor,
        weight: Tensor,
        targets: Tensor,
        smoothing: float,
        dtype: torch.dtype,
        training: bool,
    ) -> tuple[Tensor, Tensor]:
        size = len(weight)
        each = smoothing / (size - 1)  # the weight of every symbol
        right = 1 - smoothing - each  # and the target's extra
        x, w = features.to(dtype), weight.to(dtype)
        rows = max(_LOGITS_A_CHUNK.get(x.device.type, _LOGITS_A_GPU_CHUNK) // size, _FEWEST_ROWS)
        nll, normalisers = torch.zeros(2, device=x.device)
        x_gradient = torch.empty_like(x)
        w_gradient = torch.zeros_like(weight, dtype=torch.float32) if training else None
        for start in range(0, len(x), rows):
            chunk, wanted = x[start : start + rows], targets[start : start + rows, None]
            logits = (chunk @ w.T).float()
            chosen, top = logits.gather(1, wanted), logits.amax(1, keepdim=True)
            total = logits.sub_(top).exp_().sum(1, keepdim=True)
            normaliser = total.log() + top
            nll += (normaliser - chosen).sum()
            normalisers += normaliser.sum()
            if w_gradient is not None:
                # The gradient times `total`; dividing the narrow factors instead saves a pass.
                scaled = logits.scatter_add_(1, wanted, total * -right).to(dtype)
                x_gradient[start : start + rows] = (scaled @ w) / total
                w_gradient += scaled.T @ (chunk / total).to(dtype)
        # Smoothing's share is linear in the logits, so it needs only these two sums.
        x_sum, w_sum = features.float().sum(0), weight.float().sum(0)
        if w_gradient is not None:
            ctx.save_for_backward(
                (x_gradient - each * w_sum).to(features.dtype),
                w_gradient.sub_(each * x_sum).to(weight.dtype),
            )
        ctx.mark_non_differentiable(nll := nll.clone())
        return right * nll + each * (size * normalisers - x_sum @ w_sum), nll

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        x_gradient, w_gradient = ctx.saved_tensors
        return x_gradient * gradients[0], w_gradient * gradients[0], None, None, None, None
