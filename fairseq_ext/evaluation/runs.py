"""Models side by side on one test set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq_ext.corpus.manifest import Manifest, open_model
from fairseq_ext.evaluation.scores import Scorer
from fairseq_ext.text.languages import Pair

Translate = Callable[[Path, list[str], Pair], list[str]]  # with a model folder
_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Run:
    name: str
    model: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> Run:
        """An experiment or a model folder."""
        model = path / "model" if (path / "model").is_dir() else path
        parts = model.resolve().parts
        name = parts[-2] if parts[-1] == "model" else parts[-1]
        return cls(name, model, open_model(model)[0])

    @property
    def has_relatives(self) -> bool:
        return len(self.manifest.pairs) > 1


@dataclass(frozen=True)
class Standing:
    """A run's scores, and its difference in chrF from the first run."""

    run: Run
    scores: dict[str, Any]
    difference: float

    @property
    def is_significant(self) -> bool:
        return bool(self.scores.get("chrf_p", 1) < _SIGNIFICANT)


def standings(
    runs: Sequence[Run], systems: Sequence[list[str]], references: list[str], code: str
) -> list[Standing]:
    scores = Scorer(code).compare(systems, references)
    return [
        Standing(run, own, own["chrf"] - scores[0]["chrf"])
        for run, own in zip(runs, scores, strict=True)
    ]
