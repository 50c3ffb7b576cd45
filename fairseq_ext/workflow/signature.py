"""What a step's result depends on: its version, command and inputs' content, never a place."""

import itertools
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import fairseq_ext
from fairseq_ext.corpus.hashing import content_hash

_PACKAGE = Path(fairseq_ext.__file__).absolute().parent
# By subcommand. Raise one when the same flags and inputs no longer give an equivalent result.
VERSIONS = {"pack": 2, "report": 2, "backtranslate": 2}


@dataclass(frozen=True)
class Signature:
    command: list[str]
    inputs: list[str]
    version: int = 1

    @classmethod
    def of(cls, command: Sequence[str], inputs: Sequence[Path], experiment: Path) -> Signature:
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

        return cls(
            list(map(placeless, command)),
            [_digest(path, experiment) for path in inputs],
            VERSIONS.get(command[1] if command[0] == "fairseq-ext" else command[0], 1),
        )

    def difference(self, earlier: Signature, inputs: Sequence[Path]) -> str:
        now, before = _settings(self.command), _settings(earlier.command)
        changes = [
            f"{flag} changed from {before.get(flag, 'unset')} to {now.get(flag, 'unset')}"
            for flag in {**before, **now}
            if flag and now.get(flag) != before.get(flag)
        ]
        both = zip(inputs, self.inputs, earlier.inputs, strict=False)
        changes += [f"{path.name} changed" for path, one, other in both if one != other]
        if self.version != earlier.version:
            changes.append(f"its version changed from {earlier.version} to {self.version}")
        return ", ".join(changes) or "its command changed"


def _settings(command: Sequence[str]) -> dict[str, str]:
    """Each flag's last value."""
    starts = [n for n, word in enumerate(command) if word.startswith("--")]
    return {
        command[start]: " ".join(command[start + 1 : end]) or "on"
        for start, end in itertools.pairwise([*starts, len(command)])
    }


def _digest(path: Path, experiment: Path) -> str:
    # An experiment may be kept inside its corpus.
    return content_hash(path, None if path.absolute().is_relative_to(experiment) else experiment)
