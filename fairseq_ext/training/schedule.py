"""`--lr-scheduler warmup_stable_decay`: up in a line, level, then down in a line to zero."""

from dataclasses import dataclass, field
from typing import Any, List  # noqa: UP035  fairseq reads these annotations as text

from fairseq.dataclass import FairseqDataclass
from fairseq.optim.lr_scheduler import FairseqLRScheduler
from omegaconf import II

from fairseq_ext.errors import UserError


@dataclass
class WarmupStableDecayConfig(FairseqDataclass):
    warmup_updates: int = field(default=60, metadata={"help": "updates until the rate is --lr"})
    decay_share: float = field(
        default=0.6, metadata={"help": "the last share of --max-update, in which the rate falls"}
    )
    lr: List[float] = II("optimization.lr")  # noqa: UP006
    max_update: int = II("optimization.max_update")


class WarmupStableDecay(FairseqLRScheduler):
    def __init__(self, cfg: WarmupStableDecayConfig, optimizer: Any) -> None:
        super().__init__(cfg, optimizer)
        if cfg.max_update <= 0:
            raise UserError("warmup_stable_decay must know when training ends. Add --max-update.")
        self._peak, self._end = cfg.lr[0], cfg.max_update
        self._rise, self._fall = max(cfg.warmup_updates, 1), max(cfg.decay_share * self._end, 1)

    def step_update(self, num_updates: int) -> float:
        rate = self._peak * max(
            min((num_updates + 1) / self._rise, 1.0, (self._end - num_updates) / self._fall), 0.0
        )
        self.optimizer.set_lr(rate)
        return float(rate)
