"""The jobs of `--preset best`. Paths are relative to the experiment, where they run.

A first round trains a model with the relatives, one without, and one that translates backwards.
The members of the second go on from the better of the two, with back-translated text added.
"""

import argparse
import itertools
import json
import statistics
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from fairseq_ext.corpus.folders import Corpus
from fairseq_ext.corpus.hashing import content_hash
from fairseq_ext.corpus.manifest import open_folder, weights_path
from fairseq_ext.corpus.outputs import write_new_text
from fairseq_ext.evaluation.training_log import read_curves
from fairseq_ext.text.languages import Pair
from fairseq_ext.workflow.budget import Budget, Machine, plan_budget
from fairseq_ext.workflow.plan import Preset
from fairseq_ext.workflow.pool import slots

Run = Callable[[list[list[str]]], None]  # jobs for recipes/lib/job.sh, side by side
_DATA, _PLAN = Path("data"), Path("plan.json")
_TIMED_UPDATES = 40


@dataclass(frozen=True)
class Request:
    corpora: list[Path]
    given: list[Path]  # what they were imported from, or themselves
    encoding: str
    prepare_flags: list[str]
    train_flags: list[str]
    minutes: float | None
    updates: int | None


class Best:
    def __init__(self, preset: Preset, request: Request, gpus: Sequence[str], run: Run) -> None:
        self._preset, self._request, self._gpus, self._run = preset, request, gpus, run
        self._pairs = open_folder(_DATA)[0].pairs
        self._child, *relatives = self._pairs
        self._mono = self._target_text(relatives)
        # The first round's runs beside `first`, with their one pair.
        self._others = {"alone": self._child} if relatives else {}
        if self._mono:
            self._others["reverse"] = Pair(self._child.target, self._child.source)

    def _target_text(self, relatives: Sequence[Pair]) -> list[Path]:
        """The relatives' translations are text in the child's target language too."""
        corpora, code = list(map(Corpus, self._request.corpora)), self._child.target
        sides = (c.files("train", p) for c in corpora for p in relatives if p.target == code)
        folders = map(Corpus, filter(Path.is_dir, self._request.given))
        mono = (path for folder in folders for path in folder.monolingual(code))
        return [*mono, *(files[1] for files in sides if files)]

    def train(self) -> None:
        budget, data, start = self._budget(), _DATA, list[str]()
        candidates = [name for name in ("first", "alone") if name in budget.updates]
        if self._others:
            data, start = self._first_round(budget)
        if self._mono:
            data = self._back_translate(data)
        members = [f"member{number}" for number in range(1, budget.members + 1)]
        reader = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        reader.add_argument("--seed", type=int, default=1)
        seeds = itertools.count(reader.parse_known_args(self._request.train_flags)[0].seed + 1)
        jobs = (self._job(name, data, budget, "member", start) for name in members)
        self._run([[*job, "--seed", str(next(seeds))] for job in jobs])
        models = [f"runs/{name}/model" for name in (*members, *candidates)]
        self._run([["choose", "model", str(_DATA), *models]])
        if len(open_folder(Path("model"))[0].pairs) < len(self._pairs):
            print(f"{self._child} alone was ahead on dev, so the model has no relatives in it.")

    def _first_round(self, budget: Budget) -> tuple[Path, list[str]]:
        """Returns the data to go on with, and the flags that start from its model."""
        request = self._request
        words = [*map(str, request.corpora), "--encoding", request.encoding, *request.prepare_flags]
        data = {"first": _DATA, **{name: Path("runs", name, "data") for name in self._others}}
        self._run(
            [["prepare", str(data[n]), *words, "--pairs", str(p)] for n, p in self._others.items()]
        )
        self._run([self._job(name, data[name], budget, name, []) for name in data])
        leader = "first"
        if "alone" in data:
            # Relatives gain more from further training, so a small lead does not rule them out.
            lead = _dev_chrf("alone") - _dev_chrf("first")
            leader = "alone" if lead > self._preset.rule("lead_to_go_on_alone", "best") else leader
            print(f"So far the relatives change dev chrF by {-lead:+.1f}.", flush=True)
        return data[leader], ["--start-from", str(weights_path(Path("runs", leader, "model"), 0))]

    def _back_translate(self, data: Path) -> Path:
        more = Path("runs/synthetic/data")
        words = [str(data), "--model", "runs/reverse/model", "--encoding", self._request.encoding]
        mono = ["--mono", *map(str, self._mono), *self._preset.words("backtranslate")]
        self._run([["synthesise", str(more), *words, *mono]])
        return more

    def _flags(self, data: Path, size: str, updates: int, own: Sequence[str]) -> list[str]:
        flags = [*self._preset.words("sizes", size), *own, *self._request.train_flags]
        return [str(data), *self._preset.flags(data, updates, flags)]

    def _job(self, name: str, data: Path, budget: Budget, kind: str, own: list[str]) -> list[str]:
        flags = self._flags(data, budget.size, budget.updates[kind], own)
        return ["train", f"runs/{name}", *flags]

    def _budget(self) -> Budget:
        """Made once. Timing the machine again would change every run's settings."""
        request, child = self._request, self._pairs[self._child].tokens
        every = sum(facts.tokens for facts in self._pairs.values())
        first_round = {"first": every, **dict.fromkeys(self._others, child)} if self._others else {}
        tokens = {**first_round, "member": every}
        asked = {
            "minutes": request.minutes,
            "updates": request.updates,
            "flags": request.train_flags,
            "tokens": tokens,
            "preset": content_hash(self._preset.path),
        }
        saved = json.loads(_PLAN.read_bytes()) if _PLAN.exists() else {}
        if saved.get("asked") == asked:
            return Budget(**saved["budget"])
        machine = Machine(slots(self._gpus), bool(self._gpus), self._seconds_an_update)
        budget = plan_budget(self._preset, tokens, machine, request.minutes, request.updates)
        _PLAN.unlink(missing_ok=True)
        write_new_text(_PLAN, [[json.dumps({"asked": asked, "budget": asdict(budget)}, indent=1)]])
        print(
            f"The plan: {budget.members} {budget.size} models of {budget.updates['member']:,} "
            "updates each.",
            flush=True,
        )
        return budget

    def _seconds_an_update(self, size: str) -> float:
        """With every slot busy, as it will be."""
        usual = round(self._preset.rule("most_updates_on_a_cpu", "best"))  # with its variation
        flags = self._flags(_DATA, size, usual, [])
        flags += ["--max-update", str(_TIMED_UPDATES), "--log-interval", "5"]
        width = min(slots(self._gpus), round(self._preset.rule("most_members", "best")))
        self._run([["time", f"runs/{size}{slot}", *flags] for slot in range(width)])
        speeds = read_curves(Path(f"logs/time.{size}0.log"))["ups"]
        # The first half also compiles kernels.
        return statistics.fmean(1 / speeds[n] for n in speeds if 2 * n > _TIMED_UPDATES)


def _dev_chrf(name: str) -> float:
    return max(read_curves(Path(f"logs/train.{name}.log")).get("valid_chrf", {0: 0.0}).values())
