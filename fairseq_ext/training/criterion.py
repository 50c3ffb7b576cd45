"""`--criterion fused_cross_entropy`: fairseq's label-smoothed loss, without padded logits."""

from dataclasses import dataclass, field
from typing import Any

from fairseq.criterions.label_smoothed_cross_entropy import LabelSmoothedCrossEntropyCriterion
from fairseq.dataclass import FairseqDataclass
from omegaconf import II
from torch import Tensor


@dataclass
class FusedCrossEntropyConfig(FairseqDataclass):
    label_smoothing: float = field(default=0.1, metadata={"help": "0 for none"})
    sentence_avg: bool = II("optimization.sentence_avg")


class FusedCrossEntropy(LabelSmoothedCrossEntropyCriterion):
    def forward(
        self, model: Any, sample: dict[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        loss, nll = model(**sample["net_input"], loss_of=(sample["target"], self.eps))
        size = sample["nsentences" if self.sentence_avg else "ntokens"]
        log = {
            "loss": loss.detach(),
            "nll_loss": nll,
            "ntokens": sample["ntokens"],
            "nsentences": sample["nsentences"],
            "sample_size": size,
        }
        return loss, size, log
