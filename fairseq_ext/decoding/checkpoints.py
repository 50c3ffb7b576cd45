"""A checkpoint's network and codec, without fairseq."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from fairseq_ext.compat import load_safely
from fairseq_ext.corpus.manifest import FORMAT, open_folder, refuse_newer
from fairseq_ext.decoding.bounds import symbols_of
from fairseq_ext.decoding.rereading import Rereader, can_reread
from fairseq_ext.errors import UserError, explain
from fairseq_ext.modules.architectures import build_network
from fairseq_ext.modules.network import Network
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.languages import Pair

PREFIX = "network."
State = dict[str, Any]


def task_state(codec: Codec, pairs: list[Pair]) -> State:
    """What a checkpoint says of its data."""
    return {"format": FORMAT, "pairs": list(map(str, pairs)), "codec": _as_text(codec)}


def _as_text(codec: Codec) -> dict[str, str]:
    """Every loader allows text, and not every one bytes."""
    return {name: content.decode("latin-1") for name, content in codec.files().items()}


def _stored_codec(saved: Mapping[str, Any]) -> Codec | None:
    files = saved.get("codec")
    return Codec.of({name: files[name].encode("latin-1") for name in files}) if files else None


def network_for(name: str, config: Any, codec: Codec, saved: Mapping[str, Any]) -> Network:
    """A network for a checkpoint's weights that reads `codec`'s ids. `saved` is its task state."""
    own = _stored_codec(saved)
    if not own or own.fingerprint == codec.fingerprint or not can_reread(codec, own):
        return build_network(name, config, symbols_of(codec))
    network = build_network(name, config, symbols_of(own))
    network.reread = Rereader(codec, own)
    return network


def _read(path: Path) -> State:
    state = load_safely(functools.partial(torch.load, map_location="cpu"), path)
    if f"{PREFIX}fingerprint" not in (state.get("model", {}) if isinstance(state, dict) else {}):
        raise UserError(
            f"{path} is not a fairseq-ext checkpoint. Train with --task multilingual_concat."
        )
    saved = state.get("task_state", {})
    refuse_newer(path, saved.get("format", FORMAT))
    if "codec" not in saved and (path.parent / "codec").is_dir():
        saved["codec"] = _as_text(open_folder(path.parent)[1])  # a packed one has it beside it
    return state


def _network(path: Path, state: State, codec: Codec) -> Network:
    try:
        weights, config = state["model"], state["cfg"]["model"]
        network = network_for(config["_name"], config, codec, state["task_state"])
        network.refuse_other_vocabulary(weights[f"{PREFIX}fingerprint"], path)
        network.load_state_dict({name.removeprefix(PREFIX): weights[name] for name in weights})
    except (LookupError, TypeError, ValueError, RuntimeError) as error:
        raise UserError(
            explain(error) or f"{path} is damaged ({error!r:.200}). Use another copy."
        ) from None
    return network.eval()


def load_network(path: Path, codec: Codec) -> tuple[Network, State]:
    """The network of a checkpoint, ready to translate `codec`'s ids, and the checkpoint."""
    state = _read(path)
    return _network(path, state, codec), state


def load_with_own_codec(path: Path, default: Codec) -> tuple[Network, Codec]:
    state = _read(path)
    codec = _stored_codec(state["task_state"]) or default
    return _network(path, state, codec), codec
