"""What the hand-written matrix products must agree on."""

import torch
from torch import Tensor

# oneDNN compiles a kernel for every new shape, which takes longer than the product itself.
ROW_MULTIPLE = 64


def product_dtype(weight: Tensor) -> torch.dtype:
    device = weight.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else weight.dtype
