"""The arithmetic of a training step. fairseq's own --bf16 means a TPU, and its --amp fp16."""

import functools
import logging
from typing import Any

import torch
from fairseq.optim import AMPOptimizer

from fairseq_ext.compat import has_bf16

logger = logging.getLogger(__name__)


@functools.cache
def _uses_bf16(choice: str, device: torch.device) -> bool:
    bf16 = choice == "bf16" or (choice == "auto" and has_bf16(device))
    if device.type == "cuda" and choice != "fp32":
        torch.set_float32_matmul_precision("high")  # TF32 for what stays outside bf16
    logger.info("matrix products are in %s", "bf16" if bf16 else "fp32")
    return bf16


def arithmetic(choice: str, model: torch.nn.Module, optimizer: Any) -> torch.autocast:
    weight = next(model.parameters())
    if isinstance(optimizer, AMPOptimizer):
        return torch.autocast("cuda")
    enabled = weight.dtype == torch.float32 and _uses_bf16(choice, weight.device)
    return torch.autocast(weight.device.type, torch.bfloat16, enabled)
