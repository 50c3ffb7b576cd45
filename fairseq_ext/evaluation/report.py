"""One self-contained page on an experiment, and on how other runs compare with it."""

import functools
import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from fairseq_ext.corpus.folders import file_name
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import open_folder, raw_path
from fairseq_ext.corpus.outputs import new_file, refuse_existing, write_lines
from fairseq_ext.errors import UserError
from fairseq_ext.evaluation.breakdown import Breakdown
from fairseq_ext.evaluation.charts import line_chart
from fairseq_ext.evaluation.runs import Run, Standing, Translate, standings
from fairseq_ext.evaluation.scores import Scorer
from fairseq_ext.evaluation.test_sets import SCORES
from fairseq_ext.evaluation.training_log import read_curves
from fairseq_ext.text.languages import Language, Pair

_SAMPLES = 8


class _TestSet:
    """A pair's test set, with the experiment's translation and those of runs that have the pair."""

    def __init__(self, experiment: Path, result: dict[str, Any], translate: Translate) -> None:
        self.result, self.pair = result, Pair(*result["pair"].split("-"))
        self._data, self._split = experiment / "data", result["split"]
        self.sources, self.references = (
            list(read_lines(raw_path(self._data, self._split, self.pair, code)))
            for code in self.pair
        )
        stored = experiment / "scores" / file_name(self._split, self.pair, self.pair.target)
        self.translations = list(read_lines(stored))
        self._known = {experiment / "model": self.translations}
        self._translate = translate

    def _systems(self, runs: Sequence[Run]) -> list[list[str]]:
        for model in {run.model for run in runs} - self._known.keys():
            self._known[model] = self._translate(model, self.sources, self.pair)
        return [self._known[run.model] for run in runs]

    def served(self, runs: Sequence[Run]) -> list[Run]:
        return [run for run in runs if self.pair in run.manifest.pairs]

    def standings(self, runs: Sequence[Run]) -> list[Standing]:
        return standings(runs, self._systems(runs), self.references, self.pair.target)

    def breakdown(self, runs: Sequence[Run]) -> dict[str, Any]:
        scorer = Scorer(self.pair.target, names=["chrf"])
        counts = [scorer.count(lines, self.references)["chrf"] for lines in self._systems(runs)]
        found = Breakdown(scorer.metrics["chrf"], counts, self.sources)
        return {
            "runs": runs,
            "lengths": found.by_length(),
            "rarities": found.by_rarest_word(self._data, self._split, self.pair),
            "extremes": found.extremes(),
        }

    @functools.cached_property
    def samples(self) -> list[tuple[int, None]]:
        """Evenly spaced, so that they are not picked for their quality."""
        size = len(self.sources)
        return [(line, None) for line in range(0, size, max(size // _SAMPLES, 1))][:_SAMPLES]


def write_report(experiment: Path, others: Sequence[Path], translate: Translate, out: Path) -> None:
    refuse_existing(out)
    scores = experiment / "scores" / SCORES
    if not scores.is_file():
        raise UserError(f"{scores} is missing. Give the --out folder of a finished recipe.")
    data, codec = open_folder(experiment / "data")
    runs = [Run.open(path) for path in (experiment, *others)]
    sets = [_TestSet(experiment, result, translate) for result in json.loads(scores.read_bytes())]
    # The folder may also hold the runs and logs of an earlier preset.
    trials = runs[0].manifest.settings.get("choice", [])
    tried = {name for trial in trials for name in trial["models"]}
    first, curves = sets[0], _curves(experiment, sorted(tried))
    raced = "alone" in tried
    rivals = _race(experiment) if raced else _without_and_with_relatives(first.served(runs))
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters.update(name=lambda code: Language(code).name, commas="{:,}".format)
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = environment.from_string(template).render(
        sets=sets,
        runs=runs,
        data=data,
        codec=codec,
        model=runs[0].manifest,
        relatives=first.standings(rivals) if rivals else None,
        comparisons=[(s, s.standings(s.served(runs))) for s in sets if s.served(runs[1:])],
        strangers=[run for run in runs if not any(each.served([run]) for each in sets)],
        breakdown=first.breakdown(first.served(runs)),
        validations=curves.get("", {}).get("valid_chrf", {}),
        charts=_charts(curves, list(data.pairs)),
        folder=shlex.quote(experiment.resolve().name),
    )
    with new_file(out) as draft:
        write_lines(draft, [page])


def _race(experiment: Path) -> list[Run]:
    """The best preset's first two models are a fairer match than its final ensemble."""
    own = [experiment / "runs" / name / "model" for name in ("alone", "first")]
    return list(map(Run.open, own)) if all(map(Path.is_dir, own)) else []


def _without_and_with_relatives(runs: Sequence[Run]) -> list[Run]:
    other = next((run for run in runs if run.has_relatives != runs[0].has_relatives), None)
    return sorted([runs[0], other], key=lambda run: run.has_relatives) if other else []


def _curves(experiment: Path, names: list[str]) -> dict[str, dict[str, dict[int, float]]]:
    """By run. An experiment's only run has no name."""
    folder = experiment / "logs"
    logs = {name: folder / f"train.{name}.log" for name in names} or {"": folder / "train.log"}
    return {name: read_curves(log) for name, log in logs.items() if log.exists()}


def _charts(curves: dict[str, dict[str, dict[int, float]]], pairs: list[Pair]) -> list[str]:
    if "" in curves:
        wanted = {
            "Loss, bits a token": {"training": ("", "loss"), "dev": ("", "valid_loss")},
            "Dev chrF": {str(pair): ("", f"valid_chrf_{pair}") for pair in pairs},
        }
    else:
        keys = {"Training loss, bits a token": "loss", "Dev chrF": f"valid_chrf_{pairs[0]}"}
        wanted = {label: {run: (run, key) for run in curves} for label, key in keys.items()}
    lines = {
        quantity: {
            label: curves[run][key] for label, (run, key) in own.items() if key in curves[run]
        }
        for quantity, own in wanted.items()
    }
    return [line_chart(own, quantity) for quantity, own in lines.items() if own]
