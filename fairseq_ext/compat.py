"""Every workaround for a version of fairseq or torch, each with its reason."""

import argparse
import ctypes
import functools
import os
import platform
import shutil
import warnings
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO
from unittest import mock

import torch
lazy from fairseq import checkpoint_utils, trainer
lazy from fairseq.data.data_utils import batch_by_size
lazy from fairseq.distributed import utils

from fairseq_ext.errors import UserError

# fairseq keeps its command line in checkpoints. This class holds data and runs nothing.
torch.serialization.add_safe_globals([argparse.Namespace])


def has_bf16(device: torch.device) -> bool:
    """Whether bf16 runs on instructions of its own. Emulated, it is five times slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


@functools.cache
def onednn_linear() -> Callable[..., torch.Tensor] | None:
    """oneDNN's product, on AMD processors: there torch's own fp32 one runs at half its speed."""
    name = torch.cpu.get_capabilities().get("cpu_name", "")
    return getattr(torch.ops.mkldnn, "_linear_pointwise", None) if "AMD" in name else None


def tune_memory() -> None:
    """glibc returns large tensors to the system, which faults their pages in at every update."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_threshold = -1, -2, -3
        for option, size in ((trim_threshold, 512), (top_pad, 64), (mmap_threshold, 32)):
            ctypes.CDLL(None).mallopt(option, size << 20)


def batch_every_item(indices: Any, sizes: Any, *limits: int | None) -> list[Any]:
    """fairseq's batches. Its main branch drops the last unless its size is a multiple of 8."""
    batches = list(batch_by_size(indices, None, sizes, *limits))
    rest = indices[sum(map(len, batches)) :]
    return [*batches, rest] if len(rest) else batches


def validate_at_every_save(task_cfg: Any) -> None:
    """fairseq skips the validation of a --save-interval-updates save that ends an epoch.

    Where epochs divide the interval, no checkpoint would ever be chosen as the best.
    """
    root = getattr(task_cfg, "_parent", None)
    if root is not None and not root.dataset.validate_interval_updates:
        root.dataset.validate_interval_updates = root.checkpoint.save_interval_updates


def _existing(path: Any) -> Any:
    if not os.path.isfile(path):
        raise UserError(f"{path}: no such checkpoint. Check the path.")
    return path


def load_safely(load: Callable[..., Any], path: Any, *args: Any, **kwargs: Any) -> Any:
    """Call a checkpoint loader so that it runs no code, even if it asks torch to allow that.

    fairseq's main branch passes weights_only=False.
    """
    _existing(path)
    with mock.patch.dict(os.environ, TORCH_FORCE_WEIGHTS_ONLY_LOAD="1"):
        os.environ.pop("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", None)
        try:
            return load(path, *args, **kwargs)
        except Exception as error:  # a damaged pickle raises nearly anything
            raise UserError(
                f"{path} cannot be loaded ({type(error).__name__}): it is cut short, is not a "
                "checkpoint, or holds code, which is never run. Use another copy or checkpoint. "
                "To resume training, copy an earlier checkpoint over it."
            ) from None


def patch_fairseq() -> None:
    stock = checkpoint_utils.load_checkpoint_to_cpu

    @functools.wraps(stock)
    def load(path: Any, *args: Any, **kwargs: Any) -> Any:
        state = load_safely(stock, path, *args, **kwargs)
        # fairseq does not tell a model which file and flags its weights came from.
        state["model"] = OrderedDict(state["model"])
        state["model"].path = str(path)
        state["model"].config = getattr(state.get("cfg"), "model", None)
        return state

    checkpoint_utils.load_checkpoint_to_cpu = load

    # fairseq reports a missing checkpoint by a traceback, before it reaches the loader.
    locate = checkpoint_utils.get_maybe_sharded_checkpoint_filename

    def locate_or_refuse(*args: Any, **kwargs: Any) -> Any:
        return _existing(locate(*args, **kwargs))

    checkpoint_utils.get_maybe_sharded_checkpoint_filename = locate_or_refuse

    _write_checkpoints_whole()
    _follow_launchers()
    _average_real_numbers_alone()
    # fairseq always asks for pinned memory, and uses a spelling of hydra's that hydra warns of.
    warnings.filterwarnings("ignore", message=".*pin_memory.*no accelerator")
    warnings.filterwarnings("ignore", module=r"hydra\.")
    warnings.filterwarnings("ignore", message=r"\s*'config' is validated against ConfigStore")


def _write_checkpoints_whole() -> None:
    """fairseq copies over checkpoint_last.pt in place, and leaves what a full disk cut short."""
    manager, stock_save = checkpoint_utils.PathManager, checkpoint_utils.torch_persistent_save
    stock_copy = manager.copy

    def write(path: str, fill: Callable[[BinaryIO], object]) -> bool:
        draft = Path(f"{path}.tmp")
        try:
            with draft.open("wb") as stream:
                fill(stream)
                stream.flush()
                os.fsync(stream.fileno())  # or a power cut could leave the name without the bytes
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        return True

    def save(state: Any, path: str, async_write: bool = False) -> Any:
        if async_write or not manager.supports_rename(path):
            return stock_save(state, path, async_write)
        return write(path, functools.partial(torch.save, state))

    def copy(src_path: str, dst_path: str, overwrite: bool = False) -> Any:
        if not (overwrite and manager.supports_rename(dst_path)):
            return stock_copy(src_path, dst_path, overwrite)
        with open(src_path, "rb") as source:
            return write(dst_path, functools.partial(shutil.copyfileobj, source))

    checkpoint_utils.torch_persistent_save, manager.copy = save, staticmethod(copy)


def _follow_launchers() -> None:
    """fairseq ignores torchrun on machines with one GPU, and divides by zero on those with none."""
    stock = utils.infer_init_method

    def infer(cfg: Any, *args: Any, **kwargs: Any) -> None:
        if "LOCAL_RANK" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1:
            cfg.distributed_init_method, cfg.distributed_no_spawn = "env://", True
            cfg.distributed_world_size = int(os.environ["WORLD_SIZE"])
            cfg.distributed_rank = int(os.environ["RANK"])
            cfg.device_id = int(os.environ["LOCAL_RANK"])
        else:
            # fairseq picks a GPU under Slurm even if there is none. It picks again where there is.
            with mock.patch.object(torch.cuda, "set_device"):
                stock(cfg, *args, **kwargs)
        if cfg.distributed_init_method and not torch.cuda.is_available():
            cfg.distributed_backend, cfg.ddp_backend = "gloo", "legacy_ddp"  # the two for CPUs

    utils.infer_init_method = infer


def _average_real_numbers_alone() -> None:
    """--store-ema fails on a tensor of integers, such as our fingerprint."""
    stock = trainer.build_ema

    def build(model: torch.nn.Module, *args: Any, **kwargs: Any) -> Any:
        ema = stock(model, *args, **kwargs)
        ema.skip_keys |= {k for k, v in model.state_dict().items() if not v.is_floating_point()}
        return ema

    trainer.build_ema = build
