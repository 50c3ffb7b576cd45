"""One self-contained page on an experiment."""

import json
import shlex
from pathlib import Path
from typing import Any

import jinja2

from fairseq_ext.corpus.folders import file_name
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import open_folder, raw_path
from fairseq_ext.corpus.outputs import new_file, write_lines
from fairseq_ext.errors import UserError
from fairseq_ext.evaluation.charts import line_chart
from fairseq_ext.evaluation.test_sets import SCORES
from fairseq_ext.evaluation.training_log import read_curves
from fairseq_ext.text.languages import Language, Pair

_SAMPLES = 8


def write_report(experiment: Path, out: Path) -> None:
    scores, log = experiment / "scores" / SCORES, experiment / "logs" / "train.log"
    for needed in (scores, log):
        if not needed.is_file():
            raise UserError(f"{needed} is missing. Give the --out folder of a finished recipe.")
    data, codec = open_folder(experiment / "data")
    model, _ = open_folder(experiment / "model")
    results = json.loads(scores.read_bytes())
    for result in results:
        result["pair"] = Pair(*result["pair"].split("-"))
        result["samples"] = _samples(experiment, result)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters.update(name=lambda code: Language(code).name, commas="{:,}".format)
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = environment.from_string(template).render(
        results=results,
        data=data,
        codec=codec,
        members=model.members,
        charts=_charts(read_curves(log), list(data.pairs)),
        model_path=shlex.quote(f"{experiment.resolve().name}/model"),
    )
    with new_file(out) as draft:
        write_lines(draft, [page])


def _samples(experiment: Path, result: dict[str, Any]) -> list[tuple[str, ...]]:
    """Evenly spaced, so that they are not picked for their quality."""
    split, pair = result["split"], result["pair"]
    source, reference = (raw_path(experiment / "data", split, pair, code) for code in pair)
    translation = experiment / "scores" / file_name(split, pair, pair.target)
    rows = list(zip(*map(read_lines, (source, translation, reference)), strict=True))
    return rows[:: max(len(rows) // _SAMPLES, 1)][:_SAMPLES]


def _charts(curves: dict[str, dict[int, float]], pairs: list[Pair]) -> list[str]:
    wanted = {
        "Loss, bits a token": {"training": "loss", "dev": "valid_loss"},
        "Dev chrF": {str(pair): f"valid_chrf_{pair}" for pair in pairs},
    }
    return [
        line_chart(present, quantity)
        for quantity, keys in wanted.items()
        if (present := {label: curves[key] for label, key in keys.items() if key in curves})
    ]
