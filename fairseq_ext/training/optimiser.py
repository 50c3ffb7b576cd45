"""`--optimizer muon` and `--optimizer fused_adam`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, List  # noqa: UP035  fairseq reads these annotations as text

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.optim import FairseqOptimizer
from omegaconf import II

from fairseq_ext.errors import UserError
from fairseq_ext.models.adapter import HIDDEN
from fairseq_ext.modules.muon import Muon
from fairseq_ext.modules.products import uses_bf16


@dataclass
class MuonConfig(FairseqDataclass):
    weight_decay: float = field(default=0.1, metadata={"help": "decoupled, on matrices only"})
    muon_momentum: float = field(default=0.95, metadata={"help": "Nesterov momentum"})
    precision: str = II("task.precision")
    lr: List[float] = II("optimization.lr")  # noqa: UP006


class FairseqMuon(FairseqOptimizer):
    def __init__(self, cfg: MuonConfig, params: Iterable[torch.Tensor]) -> None:
        super().__init__(cfg)
        hidden: list[torch.Tensor] = []
        rest: list[torch.Tensor] = []
        for parameter in params:
            (hidden if getattr(parameter, "param_group", None) == HIDDEN else rest).append(
                parameter
            )
        if not hidden:
            raise UserError(
                "--optimizer muon needs one of fairseq-ext's architectures, and with --fp16 also "
                "--fp16-no-flatten-grads."
            )
        dtype = torch.bfloat16 if uses_bf16(str(cfg.precision), hidden[0].device) else torch.float32
        self._optimizer = Muon(hidden, rest, dtype, **self.optimizer_config)

    @property
    def optimizer_config(self) -> dict[str, Any]:
        cfg = self.cfg
        return {"lr": cfg.lr[0], "weight_decay": cfg.weight_decay, "momentum": cfg.muon_momentum}


@dataclass
class FusedAdamConfig(FairseqDataclass):
    weight_decay: float = field(default=0.0, metadata={"help": "decoupled"})
    adam_beta2: float = field(default=0.999, metadata={"help": "decay of the squared gradients"})
    lr: List[float] = II("optimization.lr")  # noqa: UP006


class FusedAdam(FairseqOptimizer):
    """Adam in one pass over each weight, which matters for a large embedding table."""

    def __init__(self, cfg: FusedAdamConfig, params: Iterable[torch.Tensor]) -> None:
        super().__init__(cfg)
        self._optimizer = torch.optim.AdamW(params, fused=True, **self.optimizer_config)

    @property
    def optimizer_config(self) -> dict[str, Any]:
        cfg = self.cfg
        return {"lr": cfg.lr[0], "weight_decay": cfg.weight_decay, "betas": (0.9, cfg.adam_beta2)}
