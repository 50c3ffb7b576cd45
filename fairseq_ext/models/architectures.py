"""The architectures `lang_transformer` and `attentional_lstm`."""

from dataclasses import dataclass
from typing import Any

from fairseq.dataclass import FairseqDataclass
from omegaconf import II

from fairseq_ext.errors import UserError
from fairseq_ext.models.adapter import NetworkModel
from fairseq_ext.modules.architectures import build_network
from fairseq_ext.modules.shape import LstmShape, TransformerShape


@dataclass
class LangTransformerConfig(FairseqDataclass, TransformerShape):
    # Saved with the model, as fairseq-generate builds the task from its own command line.
    language_identity: str = II("task.language_identity")


@dataclass
class AttentionalLstmConfig(FairseqDataclass, LstmShape):
    language_identity: str = II("task.language_identity")


class _Architecture(NetworkModel):
    name: str

    @classmethod
    def build_model(cls, cfg: Any, task: Any) -> NetworkModel:
        if not hasattr(task, "symbols"):
            raise UserError(f"{cls.name} needs its task. Add --task multilingual_concat.")
        return cls(build_network(cls.name, cfg, task.symbols))


class LangTransformerModel(_Architecture):
    name = "lang_transformer"


class AttentionalLstmModel(_Architecture):
    name = "attentional_lstm"
