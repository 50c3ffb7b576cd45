"""What a step's result depends on: its command and the content of its inputs, never a place."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import fairseq_ext
from fairseq_ext.corpus.hashing import content_hash

_PACKAGE = Path(fairseq_ext.__file__).absolute().parent


@dataclass(frozen=True)
class Signature:
    command: list[str]
    inputs: list[str]

    @classmethod
    def of(cls, command: Sequence[str], inputs: Sequence[Path], experiment: Path) -> "Signature":
        names = {
            Path(sys.executable): "PYTHON",
            _PACKAGE: "PLUGIN",
            **{path: f"INPUT{n}" for n, path in enumerate(inputs) if path.exists()},
        }

        def placeless(word: str) -> str:
            path = Path(word)
            if path.is_relative_to(experiment):
                return str("EXP" / path.relative_to(experiment))
            return names.get(path, word)

        return cls(list(map(placeless, command)), [_digest(path, experiment) for path in inputs])

    def difference(self, earlier: "Signature", inputs: Sequence[Path]) -> str:
        if self.command != earlier.command:
            return "its settings changed"
        both = zip(inputs, self.inputs, earlier.inputs, strict=False)
        return ", ".join(path.name for path, now, before in both if now != before) + " changed"


def _digest(path: Path, experiment: Path) -> str:
    # An experiment may be kept inside its corpus.
    return content_hash(path, None if path.absolute().is_relative_to(experiment) else experiment)
