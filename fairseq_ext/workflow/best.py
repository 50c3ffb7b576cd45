"""The jobs of `--preset best`. Paths are relative to the experiment, where they run.

Two models race, one with the relatives and one without. The leader goes on while another learns to
translate backwards. The members go on from there, every other one with back-translated text added.
"""

import argparse
import json
import statistics
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from fairseq_ext.corpus.folders import Corpus
from fairseq_ext.corpus.hashing import content_hash
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import open_folder, weights_path
from fairseq_ext.corpus.outputs import write_lines, write_new_text
from fairseq_ext.evaluation.training_log import read_curves
from fairseq_ext.text.languages import Pair
from fairseq_ext.workflow.budget import Budget, Machine, plan_budget
from fairseq_ext.workflow.plan import Preset
from fairseq_ext.workflow.pool import slots

Run = Callable[[list[list[str]]], None]  # jobs for recipes/lib/job.sh, side by side
_DATA, _PLAN, _MONO = Path("data"), Path("plan.json"), Path("runs/mono.txt")
_TIMED_UPDATES = 40


@dataclass(frozen=True)
class Request:
    corpora: list[Path]
    given: list[Path]  # what they were imported from, or themselves
    mono: list[Path]
    encoding: str  # of `corpora`
    given_encoding: str  # of `given` and `mono`
    text_flags: list[str]  # of `prepare`
    unit_flags: list[str]  # of `prepare`, for the child's own direction only
    train_flags: list[str]
    minutes: float | None
    updates: int | None
    seconds_spent: float


class Best:
    def __init__(self, preset: Preset, request: Request, gpus: Sequence[str], run: Run) -> None:
        self._preset, self._request, self._gpus, self._run = preset, request, gpus, run
        self._pairs = open_folder(_DATA)[0].pairs
        self._child, *self._relatives = self._pairs
        self._mono = self._target_text()
        reader = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        reader.add_argument("--seed", type=int, default=1)
        self._seed = reader.parse_known_args(request.train_flags)[0].seed

    def _target_text(self) -> list[Path]:
        """The relatives' translations are text in the child's target language too."""
        request, code = self._request, self._child.target
        corpora = list(map(Corpus, request.corpora))
        sides = (c.files("train", p) for c in corpora for p in self._relatives if p.target == code)
        folders = map(Corpus, filter(Path.is_dir, request.given))
        own = [*request.mono, *(path for folder in folders for path in folder.monolingual(code))]
        if own and request.given_encoding != request.encoding:  # importing made the rest UTF-8
            write_lines(
                _MONO, (s for path in own for s in read_lines(path, request.given_encoding))
            )
            own = [_MONO]
        return [*own, *(files[1] for files in sides if files)]

    def train(self) -> None:
        budget, data, leader, candidates = self._budget(), _DATA, None, []
        if self._relatives:
            leader, data = self._race(budget)
            candidates += ["first", "alone"]
            budget = _rest(budget, "first", leader, "first", "alone")
        texts = [data]
        if self._mono:
            leader = self._learn_backwards(budget, leader, data)
            budget = _rest(budget, "reverse", leader, leader, "reverse")
            texts.insert(0, self._back_translate(data))  # it can do harm, so dev decides
            candidates.append(leader)
        members = [f"member{number}" for number in range(1, budget.members + 1)]
        self._run(
            [
                self._job(name, texts[seed % len(texts)], budget, "member", leader, seed)
                for seed, name in enumerate(members, 2)
            ]
        )
        self._run([["choose", "model", str(_DATA), *map(_model, (*members, *candidates))]])
        if len(open_folder(Path("model"))[0].pairs) < len(self._pairs):
            print(f"{self._child} alone was ahead on dev, so the model has no relatives in it.")

    def _prepare(self, name: str, pair: Pair, flags: Sequence[str]) -> Path:
        request, data = self._request, Path("runs", name, "data")
        words = [*map(str, request.corpora), "--encoding", request.encoding, *request.text_flags]
        self._run([["prepare", str(data), *words, *flags, "--pairs", str(pair)]])
        return data

    def _race(self, budget: Budget) -> tuple[str, Path]:
        """With the relatives and without, for equally long. Returns the leader and its data."""
        alone = self._prepare("alone", self._child, self._request.unit_flags)
        data = {"first": _DATA, "alone": alone}
        self._run([self._job(name, data[name], budget, "first") for name in data])
        lead = _dev_chrf("alone") - _dev_chrf("first")
        print(f"So far the relatives change dev chrF by {-lead:+.1f}.", flush=True)
        # Relatives gain more from further training, so a small lead does not rule them out.
        leader = "alone" if lead > self._preset.rule("lead_to_go_on_alone", "best") else "first"
        return leader, data[leader]

    def _learn_backwards(self, budget: Budget, leader: str | None, data: Path) -> str:
        """Returns the name of the run that goes forwards meanwhile."""
        backwards = self._prepare("reverse", Pair(self._child.target, self._child.source), [])
        name = "longer" if leader else "first"
        forwards = self._job(name, data, budget, "reverse", leader, 1)
        self._run([forwards, self._job("reverse", backwards, budget, "reverse")])
        return name

    def _back_translate(self, data: Path) -> Path:
        more = Path("runs/synthetic/data")
        words = [str(data), "--model", _model("reverse"), "--encoding", self._request.encoding]
        mono = ["--mono", *map(str, self._mono), *self._preset.words("backtranslate")]
        self._run([["synthesise", str(more), *words, *mono]])
        return more

    def _flags(self, data: Path, size: str, updates: int, own: Sequence[str]) -> list[str]:
        flags = [*self._preset.words("sizes", size), *own, *self._request.train_flags]
        return [str(data), *self._preset.flags(data, updates, flags)]

    def _job(
        self,
        name: str,
        data: Path,
        budget: Budget,
        kind: str,
        start: str | None = None,
        seed: int = 0,
    ) -> list[str]:
        """`seed` is added to the user's own."""
        own = ["--start-from", str(weights_path(Path(_model(start)), 0))] if start else []
        flags = self._flags(data, budget.size, budget.updates[kind], own)
        return ["train", f"runs/{name}", *flags, "--seed", str(self._seed + seed)]

    def _budget(self) -> Budget:
        """Made once. Timing the machine again would change every run's settings."""
        request, every = self._request, sum(facts.tokens for facts in self._pairs.values())
        tokens = {
            **({"first": every} if self._relatives else {}),
            **({"reverse": self._pairs[self._child].tokens} if self._mono else {}),
            "member": every,
        }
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
        timing = self._seconds_an_update, request.seconds_spent
        machine = Machine(slots(self._gpus), bool(self._gpus), *timing)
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
        return 1 / _speed(f"time.{size}0")


def _model(name: str) -> str:
    return f"runs/{name}/model"


def _speed(step: str) -> float:
    """Updates a second, but for the first few, which compile kernels, and a laptop's sleep."""
    logged = read_curves(Path(f"logs/{step}.log"))["ups"]
    speeds = [logged[n] for n in logged if 2 * n > min(_TIMED_UPDATES, max(logged))]
    return statistics.harmonic_mean([s for s in speeds if 10 * s > statistics.median(speeds)])


def _rest(budget: Budget, done: str, leader: str, *runs: str) -> Budget:
    """From the round's logs and not the clock, so that a resumed run comes to the same."""
    if budget.seconds is None:
        return budget
    took = budget.updates[done] / min(_speed(f"train.{name}") for name in runs)
    return budget.after(done, took, _speed(f"train.{leader}"))


def _dev_chrf(name: str) -> float:
    return max(read_curves(Path(f"logs/train.{name}.log")).get("valid_chrf", {0: 0.0}).values())
