"""A model folder: the codec, the weights without optimiser state, their export, a manifest."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from fairseq_ext.corpus.manifest import (
    Manifest,
    exported_path,
    open_folder,
    open_model,
    weights_path,
)
from fairseq_ext.corpus.outputs import new_folder
from fairseq_ext.decoding.checkpoints import PREFIX, load_network
from fairseq_ext.decoding.export import obstacle, write_export
from fairseq_ext.errors import UserError
from fairseq_ext.modules.network import Network


def pack(
    data: Path, checkpoints: Sequence[Path], out: Path, settings: Mapping[str, Any] = {}
) -> Manifest:
    manifest, codec = open_folder(data)
    manifest.members = []
    manifest.settings.update(settings)
    with new_folder(out) as folder:
        for number, path in enumerate(checkpoints):
            network, state = load_network(path, codec)
            if network.reread and not number:
                raise UserError(
                    f"{path} was trained on data with another vocabulary than {data}. Give the "
                    "data of the first checkpoint."
                )
            # An ensemble serves the pairs that every member was trained on.
            trained = state["task_state"]["pairs"]
            by_name = {str(pair): pair for pair in manifest.pairs}
            manifest.pairs = {
                by_name[n]: manifest.pairs[by_name[n]] for n in trained if n in by_name
            }
            if not manifest.pairs:
                raise UserError(
                    f"{path} shares no pair with the checkpoints before it. Leave it out."
                )
            with weights_path(folder, number).open("wb") as stream:  # so that a full disk is named
                torch.save(_stripped(state, network), stream)
            manifest.members.append(_describe(state, network))
        codec.save(folder)
        manifest.save(folder)
        if not obstacle(manifest):
            write_export(network, manifest, codec, exported_path(folder), "int8")
    return manifest


def export(model: Path, out: Path | None, numbers: str) -> Path:
    """Into the model folder, or into a new one without the torch weights."""
    manifest, codec = open_model(model)
    network, state = load_network(weights_path(model, 0), codec)
    manifest.members[0] = _describe(state, network)
    if lacking := obstacle(manifest):
        raise UserError(
            f"{model} cannot be exported, as CTranslate2 has no {lacking}. `translate` takes it as "
            "it is, and `recipe transfer --distill` makes a quicker student."
        )
    with new_folder(out or exported_path(model)) as folder:
        if out:
            codec.save(folder)
            manifest.save(folder)
        write_export(network, manifest, codec, exported_path(folder) if out else folder, numbers)
    return exported_path(out or model)


def _describe(state: dict[str, Any], network: Network) -> dict[str, Any]:
    return {
        "architecture": state["cfg"]["model"]["_name"],
        "shape": dataclasses.asdict(network.shape),
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "updates": state["optimizer_history"][-1]["num_updates"],
    }


def _stripped(state: dict[str, Any], network: Network) -> dict[str, Any]:
    """The least that fairseq's own loader accepts, with none of the trainer's paths."""
    cfg, last = state["cfg"], state["optimizer_history"][-1]
    return {
        "cfg": {
            "model": cfg["model"],
            "criterion": cfg["criterion"] if isinstance(cfg["criterion"], dict) else None,
            "task": {**cfg["task"], "data": ".", "start_from": None},
        },
        "model": network.state_dict(prefix=PREFIX),
        "task_state": {
            k: v for k, v in state["task_state"].items() if k != "codec" or network.reread
        },
        "optimizer_history": [{**last, "lr_scheduler_state": {}}],
        "extra_state": {"train_iterator": {"epoch": 1}},
    }
