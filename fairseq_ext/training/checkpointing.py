"""What makes a training run safe to kill: timed saves, a lock, and state that fairseq forgets."""

import functools
import logging
import sys
import time
from pathlib import Path
from typing import Any

import filelock
from fairseq import checkpoint_utils

from fairseq_ext.errors import UserError
from fairseq_ext.models.adapter import NetworkModel

logger = logging.getLogger(__name__)
_WORK_FOR_EACH_SAVE = 20  # times as long as the save, so that a slow disk does not take over


def guard_training() -> None:
    """fairseq has no hook in its loop. Loading the checkpoint is its last step before that."""
    load = checkpoint_utils.load_checkpoint

    @functools.wraps(load)
    def load_and_guard(cfg: Any, trainer: Any, **options: Any) -> Any:
        modules = sys.modules["__main__"], sys.modules.get("fairseq_cli.train")
        loop = next((each for each in modules if hasattr(each, "validate_and_save")), None)
        if loop is None or not isinstance(trainer.get_model(), NetworkModel):
            return load(cfg, trainer, **options)
        # From torch 2.6 on, fairseq cannot read a checkpoint that another rank sends it.
        trainer.cfg.checkpoint.load_checkpoint_on_all_dp_ranks = True
        guard = _Guard(loop, trainer)
        saved, batches = load(cfg, trainer, **options)
        if trainer.get_num_updates():
            guard.resume(saved)
        return saved, batches

    checkpoint_utils.load_checkpoint = load_and_guard


class _Guard:
    def __init__(self, loop: Any, trainer: Any) -> None:
        self._trainer, self._cfg = trainer, trainer.cfg
        self._patience = vars(loop.should_stop_early)  # it keeps its counters on itself
        self._seconds = trainer.task.cfg.save_interval_seconds
        self._due = time.monotonic() + self._seconds
        self._saves = trainer.data_parallel_rank == 0 and not self._cfg.checkpoint.no_save
        if self._saves:
            self._lock = _lock(Path(self._cfg.checkpoint.save_dir))
        self._stock_save, trainer.save_checkpoint = trainer.save_checkpoint, self._save
        stock = getattr(loop.validate_and_save, "__wrapped__", loop.validate_and_save)

        @functools.wraps(stock)
        def after_update(cfg: Any, trainer: Any, task: Any, batches: Any, *rest: Any) -> Any:
            result = stock(cfg, trainer, task, batches, *rest)
            if trainer is self._trainer and self._is_due():
                checkpoint_utils.save_checkpoint(cfg.checkpoint, trainer, batches, None)
            return result

        loop.validate_and_save = after_update

    def _is_due(self) -> bool:
        # A sharded state can be saved only by all ranks at once.
        is_whole = self._cfg.distributed_training.zero_sharding == "none"
        is_late = self._seconds > 0 and time.monotonic() > self._due
        return self._saves and is_late and is_whole and not self._trainer.is_fsdp

    def _save(self, path: str, extra_state: dict[str, Any]) -> Any:
        started = time.monotonic()
        result = self._stock_save(path, {**extra_state, "patience": dict(self._patience)})
        now = time.monotonic()
        self._due = now + max(self._seconds, _WORK_FOR_EACH_SAVE * (now - started))
        return result

    def resume(self, saved: dict[str, Any]) -> None:
        """Left alone, fairseq would give a finished run one update more."""
        self._patience.update(saved.get("patience", {}))
        cfg, updates = self._cfg, self._trainer.get_num_updates()
        out_of_patience = 0 < cfg.checkpoint.patience <= self._patience.get("num_runs", 0)
        if out_of_patience or 0 < cfg.optimization.max_update <= updates:
            logger.info("this run ended at update %d already", updates)
            raise SystemExit(0)


def _lock(folder: Path) -> filelock.BaseFileLock:
    lock = filelock.FileLock(folder / ".lock", timeout=3)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise UserError(
            f"another run is training in {folder}. Wait for it, or give another --save-dir."
        ) from None
    return lock
