"""A model that another starts from: one that is extended, or a student's teacher."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fairseq_ext.corpus.folders import Corpus
from fairseq_ext.corpus.manifest import open_folder, open_model, weights_path
from fairseq_ext.errors import UserError, flag_for
from fairseq_ext.text.languages import Pair


def as_flags(values: Mapping[str, Any]) -> list[str]:
    return [word for name in values for word in (flag_for(name), str(values[name]))]


def first_member(model: Path) -> dict[str, Any]:
    member = open_model(model)[0].members[0]
    if not weights_path(model, 0).is_file():
        raise UserError(f"{model} holds an export alone. Give the folder that `pack` made.")
    if "shape" not in member:
        raise UserError(
            f"{model} does not list its sizes. Pack it again with `fairseq-ext pack {model} "
            f"{weights_path(model, 0)} --out NEW`, and give that."
        )
    return member


def continuing(model: Path) -> list[str]:
    """Flags for a network like the model's, or its first member's, that starts from its weights."""
    member = first_member(model)
    start = {"arch": member["architecture"], "start_from": weights_path(model, 0)}
    return as_flags({**start, **member["shape"]})


def pairs_to_extend(
    model: Path, wanted: Sequence[Pair], paths: Sequence[Path], experiment: Path
) -> list[Pair]:
    """Checks the model before any work is done, and names its pairs for `import` too."""
    first_member(model)
    manifest, place, out = open_model(model)[0], model.resolve(), experiment.resolve()
    if place.is_relative_to(out) or out.is_relative_to(place):
        raise UserError(f"--out {experiment} would change the model {model}. Give a new folder.")
    if len(manifest.members) > 1:
        print(f"{model} is an ensemble. Its first member is extended.", file=sys.stderr)
    corpora = [Corpus(path) for path in paths if path.is_dir()]
    return list(dict.fromkeys([*wanted, *manifest.pairs_at_hand(corpora)]))


def data_of(model: Path, folders: Sequence[Path]) -> Path:
    """The first that has the model's vocabulary."""
    wanted = open_model(model)[1].fingerprint
    return next(f for f in folders if f.is_dir() and open_folder(f)[1].fingerprint == wanted)
