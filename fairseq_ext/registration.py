"""The one list of what we add to fairseq. Importing it registers them."""

from fairseq.criterions import register_criterion
from fairseq.models import register_model, register_model_architecture
from fairseq.optim import register_optimizer
from fairseq.optim.lr_scheduler import register_lr_scheduler
from fairseq.tasks import register_task

from fairseq_ext.compat import patch_fairseq
from fairseq_ext.errors import hide_tracebacks_of_user_errors
from fairseq_ext.models.architectures import (
    AttentionalLstmConfig,
    AttentionalLstmModel,
    LangTransformerConfig,
    LangTransformerModel,
)
from fairseq_ext.models.presets import PRESETS, applier
from fairseq_ext.tasks.config import MultilingualConcatConfig
from fairseq_ext.tasks.multilingual_concat import MultilingualConcatTask
from fairseq_ext.training.checkpointing import guard_training
from fairseq_ext.training.criterion import FusedCrossEntropy, FusedCrossEntropyConfig
from fairseq_ext.training.optimiser import FairseqMuon, FusedAdam, FusedAdamConfig, MuonConfig
from fairseq_ext.training.plateau import PlateauDecay, PlateauDecayConfig
from fairseq_ext.training.schedule import WarmupStableDecay, WarmupStableDecayConfig

patch_fairseq()
guard_training()
hide_tracebacks_of_user_errors()

register_task("multilingual_concat", MultilingualConcatConfig)(MultilingualConcatTask)
register_model("lang_transformer", LangTransformerConfig)(LangTransformerModel)
register_model("attentional_lstm", AttentionalLstmConfig)(AttentionalLstmModel)
register_criterion("fused_cross_entropy", FusedCrossEntropyConfig)(FusedCrossEntropy)
register_optimizer("muon", MuonConfig)(FairseqMuon)
register_optimizer("fused_adam", FusedAdamConfig)(FusedAdam)
register_lr_scheduler("plateau_decay", PlateauDecayConfig)(PlateauDecay)
register_lr_scheduler("warmup_stable_decay", WarmupStableDecayConfig)(WarmupStableDecay)
for name, (architecture, values) in PRESETS.items():
    register_model_architecture(architecture, name)(applier(values))
