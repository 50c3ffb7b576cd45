"""The figures in the log of `fairseq-train --log-format json`."""

import contextlib
import json
import re
from pathlib import Path

CONVERGED = "training has converged"
_RECORD = re.compile(r"\| (?:train_inner|valid) \| (\{.*\})\s*$")


def read_record(line: str) -> dict[str, float]:
    """Empty for a line of anything else."""
    record = {}
    if match := _RECORD.search(line):
        for key, value in json.loads(match[1]).items():
            with contextlib.suppress(TypeError, ValueError):
                record[key] = float(value)
    return record


def read_curves(log: Path) -> dict[str, dict[int, float]]:
    """Each figure by update. What a resumed run repeats replaces what it had logged."""
    curves: dict[str, dict[int, float]] = {}
    with log.open(encoding="utf-8", errors="replace") as lines:
        for record in filter(None, map(read_record, lines)):
            update = int(record.get("num_updates") or record.get("valid_num_updates") or 0)
            for key, value in record.items():
                curves.setdefault(key, {})[update] = value
    return curves
