"""The task's flags. fairseq reads these annotations as text, so they keep `typing`'s spelling."""

# ruff: noqa: UP006, UP035, UP045
from dataclasses import dataclass, field
from typing import Any, List, Optional

from fairseq.dataclass import ChoiceEnum, FairseqDataclass
from omegaconf import II

from fairseq_ext.errors import UserError, flag_for
from fairseq_ext.evaluation.scores import METRICS

SAMPLING: Any = ChoiceEnum(["concat", "uniform", "temperature", "weights"])
PRECISION: Any = ChoiceEnum(["auto", "bf16", "fp32"])


def _flag(default: Any, text: str, alias: Optional[str] = None) -> Any:
    return field(default=default, metadata={"help": text, "argparse_alias": alias})


@dataclass
class MultilingualConcatConfig(FairseqDataclass):
    data: Optional[str] = _flag(None, "a folder made by fairseq-ext prepare, or a model folder")
    pairs: Optional[str] = _flag(None, "pairs to train on, such as kk-en,tr-en (default: all)")
    source_lang: Optional[str] = _flag(None, "language to translate from", "-s")
    target_lang: Optional[str] = _flag(None, "language to translate into", "-t")
    decode_pairs: Optional[str] = _flag(
        None, "for fairseq-generate: several pairs with one target, numbered one after another"
    )
    language_identity: str = _flag(
        "embedding", "how the model is told the languages: none, tag (<2xx>) or embedding"
    )
    pair_sampling: SAMPLING = _flag("concat", "how much of an epoch each pair gets")
    pair_temperature: Optional[float] = _flag(
        None, "sample by size to the power 1/T (default for temperature sampling: 5)"
    )
    pair_weights: Optional[str] = _flag(None, "sample by these weights, one a pair, such as 3,1")
    finish_share: float = _flag(0.0, "train on the first pair alone for this last share of updates")
    split_source: float = _flag(0.0, "in training, cut this share of source subwords in two")
    split_target: float = _flag(0.0, "the same for the target")
    hide_target: float = _flag(0.0, "the decoder reads this share of its units as <unk>")
    join_share: float = _flag(0.0, "in this share of batches, join short pairs two by two")
    max_source_positions: int = _flag(1024, "leave out training pairs with more source units")
    max_target_positions: int = _flag(1024, "leave out training pairs with more target units")
    precision: PRECISION = _flag("auto", "auto is bf16 where the hardware has it, else fp32")
    start_from: Optional[str] = _flag(None, "a checkpoint: begin with its weights that fit")
    save_interval_seconds: float = _flag(45.0, "also write checkpoint_last.pt so often; 0: never")
    stock_search: bool = _flag(False, "decode with fairseq's own search, in fp32")
    valid_pairs: int = _flag(0, "validate on only so many pairs, from the first; 0: all")
    valid_beam: int = _flag(1, "beam for validation's BLEU and chrF; 0 reports the loss alone")

    max_update: int = II("optimization.max_update")
    update_freq: List[int] = II("optimization.update_freq")
    best_checkpoint_metric: str = II("checkpoint.best_checkpoint_metric")
    maximize_best_checkpoint_metric: bool = II("checkpoint.maximize_best_checkpoint_metric")


def sampling_of(cfg: MultilingualConcatConfig, pairs: int) -> tuple[str, float, list[float]]:
    """The method, temperature and weights. Giving a temperature or weights implies its method."""
    given = {"temperature": cfg.pair_temperature is not None, "weights": bool(cfg.pair_weights)}
    methods = {name for name in given if given[name]} | ({str(cfg.pair_sampling)} - {"concat"})
    if len(methods) > 1:
        raise UserError(f"the flags ask for {' and '.join(sorted(methods))} sampling. Choose one.")
    method = methods.pop() if methods else "concat"
    temperature = 5.0 if cfg.pair_temperature is None else cfg.pair_temperature
    if temperature <= 0:
        raise UserError("--pair-temperature must be above 0. Try 5.")
    try:
        weights = [float(weight) for weight in (cfg.pair_weights or "").split(",")]
    except ValueError:
        weights = []
    usable = len(weights) == pairs and any(weights) and all(0 <= w < float("inf") for w in weights)
    if method == "weights" and not usable:
        raise UserError(
            f"--pair-weights needs {pairs} numbers, one for each pair in order and none negative, "
            f"such as {','.join(['1'] * pairs)}."
        )
    return method, temperature, weights


def check_training_flags(cfg: MultilingualConcatConfig, scored_pairs: list[str]) -> None:
    for name in ("finish_share", "split_source", "split_target", "hide_target", "join_share"):
        if not 0 <= getattr(cfg, name) <= 1:
            raise UserError(f"{flag_for(name)} is a share. Give a number from 0 to 1.")
    if cfg.finish_share and (cfg.max_update <= 0 or len(cfg.update_freq) > 1):
        raise UserError("--finish-share needs --max-update, and one value of --update-freq.")
    metric = cfg.best_checkpoint_metric
    if metric.lower().startswith(METRICS):
        known = [
            name + end
            for name in METRICS
            for end in ("", "_mean", *(f"_{p}" for p in scored_pairs))
        ]
        if not scored_pairs or metric not in known:
            raise UserError(
                f"validation will not report --best-checkpoint-metric {metric}. It needs a dev set "
                f"and a --valid-beam above 0, and then reports {', '.join(known)}."
            )
        if not cfg.maximize_best_checkpoint_metric:
            raise UserError(
                f"--best-checkpoint-metric {metric} alone would keep the worst checkpoint. "
                "Add --maximize-best-checkpoint-metric."
            )
