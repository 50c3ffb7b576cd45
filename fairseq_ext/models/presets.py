"""Named sizes for `--arch`. A flag on the command line overrides its preset's value."""

from collections.abc import Callable, Mapping
from typing import Any


def _transformer(layers: int, dim: int, heads: int, **rest: Any) -> tuple[str, dict[str, Any]]:
    sizes = {"encoder_layers": layers, "decoder_layers": layers, "heads": heads}
    return "lang_transformer", {**sizes, "embed_dim": dim, "ffn_dim": 4 * dim, **rest}


PRESETS = {
    "lang_transformer_tiny": _transformer(2, 128, 4),
    "lang_transformer_small": _transformer(3, 256, 4, dropout=0.2),
    "lang_transformer_base": _transformer(6, 512, 8),
    # The WAT2021 paper's sizes, and the layout of MASS, the code that it used.
    "lang_transformer_wat21": _transformer(
        6,
        1024,
        8,
        attention_dropout=0.1,
        activation_fn="gelu",
        norm_position="post",
        positions="learned",
        tied_embeddings="decoder",
    ),
    "attentional_lstm_wmt19": (
        "attentional_lstm",
        {
            "embed_dim": 128,
            "hidden_dim": 512,
            "dropout": 0.3,
            "attention_dropout": 0.3,
            "sde_latent": 10_000,
            "sde_specific": "random",
        },
    ),
}


def applier(values: Mapping[str, Any]) -> Callable[[Any], None]:
    def apply(args: Any) -> None:
        for name, value in values.items():
            if getattr(args, name, None) is None:
                setattr(args, name, value)

    return apply
