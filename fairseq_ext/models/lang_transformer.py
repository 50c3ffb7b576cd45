"""The architecture `lang_transformer`."""

from dataclasses import dataclass
from typing import Any

from fairseq.dataclass import FairseqDataclass
from omegaconf import II

from fairseq_ext.errors import UserError
from fairseq_ext.models.adapter import NetworkModel
from fairseq_ext.modules.shape import TransformerShape
from fairseq_ext.modules.transformer import LangTransformer


@dataclass
class LangTransformerConfig(FairseqDataclass, TransformerShape):
    # Saved with the model, as fairseq-generate builds the task from its own command line.
    language_identity: str = II("task.language_identity")


class LangTransformerModel(NetworkModel):
    @classmethod
    def build_model(cls, cfg: Any, task: Any) -> "LangTransformerModel":
        if not hasattr(task, "symbols"):
            raise UserError("lang_transformer needs its task. Add --task multilingual_concat.")
        return cls(LangTransformer(TransformerShape.of(cfg), task.symbols))
