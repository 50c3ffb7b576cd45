"""The networks by their `--arch` names."""

from collections.abc import Mapping
from typing import Any

from fairseq_ext.modules.lstm import AttentionalLstm
from fairseq_ext.modules.network import Network
from fairseq_ext.modules.shape import LstmShape, Symbols, TransformerShape
from fairseq_ext.modules.transformer import LangTransformer


def build_network(name: str, config: Mapping[str, Any], symbols: Symbols) -> Network:
    """`name` is an architecture or one of its presets."""
    if name.startswith("attentional_lstm"):
        return AttentionalLstm(LstmShape.of(config), symbols)
    return LangTransformer(TransformerShape.of(config), symbols)
