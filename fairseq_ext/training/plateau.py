"""`--lr-scheduler plateau_decay`: the WMT19 paper's schedule, driven by validation.

fairseq's own steps only once an epoch, and forgets its patience on a resume.
"""

import logging
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, List  # noqa: UP035  fairseq reads these annotations as text

from fairseq.dataclass import FairseqDataclass
from fairseq.optim.lr_scheduler import FairseqLRScheduler
from omegaconf import II

from fairseq_ext.evaluation.training_log import CONVERGED

logger = logging.getLogger(__name__)
_NEAR_ZERO = 1.0  # a score below this is noise, so a falling loss counts as improving too


@dataclass
class PlateauDecayConfig(FairseqDataclass):
    lr_shrink: float = field(default=0.8, metadata={"help": "after a validation with no gain"})
    plateau_patience: int = field(default=5, metadata={"help": "stop after so many in a row"})
    warmup_updates: int = field(default=0, metadata={"help": "updates until the rate is --lr"})
    lr: List[float] = II("optimization.lr")  # noqa: UP006
    best_checkpoint_metric: str = II("checkpoint.best_checkpoint_metric")
    maximize_best_checkpoint_metric: bool = II("checkpoint.maximize_best_checkpoint_metric")


@dataclass
class _Counters:
    top_score: float = -math.inf
    least_loss: float = math.inf
    decays: int = 0
    misses: int = 0  # in a row
    judged_update: int = -1


class PlateauDecay(FairseqLRScheduler):
    def __init__(self, cfg: PlateauDecayConfig, optimizer: Any) -> None:
        super().__init__(cfg, optimizer)
        self._counters = _Counters()
        optimizer.plateau = self  # the task is handed the optimiser, but never the scheduler

    def state_dict(self) -> dict[str, Any]:
        return asdict(self._counters)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._counters = _Counters(**state_dict)

    def step_update(self, num_updates: int) -> float:
        warmth = min((num_updates + 1) / max(self.cfg.warmup_updates, 1), 1)
        self.optimizer.set_lr(self.cfg.lr[0] * warmth * self.cfg.lr_shrink**self._counters.decays)
        return self.optimizer.get_lr()

    def judge(self, stats: Mapping[str, Any]) -> None:
        counters, update = self._counters, int(stats["num_updates"])
        if update == counters.judged_update:  # a second dev set
            return
        higher_wins = self.cfg.maximize_best_checkpoint_metric
        score = float(stats[self.cfg.best_checkpoint_metric]) * (1 if higher_wins else -1)
        loss = float(stats["loss"])
        is_early = higher_wins and counters.top_score < _NEAR_ZERO
        improved = score > counters.top_score or (is_early and loss < counters.least_loss)
        self._counters = _Counters(
            max(score, counters.top_score),
            min(loss, counters.least_loss),
            counters.decays + (not improved),
            0 if improved else counters.misses + 1,
            update,
        )
        self.step_update(update)

    def stop_if_converged(self) -> None:
        """Called before an update, when the last validation's checkpoint has been saved."""
        if self._counters.misses >= self.cfg.plateau_patience:
            logger.info("%s: %d validations without a gain", CONVERGED, self._counters.misses)
            raise SystemExit(0)
