"""Run a step unless its result is up to date. A result that is replaced moves to EXP/previous."""

import contextlib
import dataclasses
import itertools
import json
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fairseq_ext.corpus.outputs import has_content, new_file, remove_drafts
from fairseq_ext.errors import UserError
from fairseq_ext.workflow.execution import execute, launcher
from fairseq_ext.workflow.progress import clock
from fairseq_ext.workflow.signature import Signature


@dataclass(frozen=True)
class Step:
    name: str
    experiment: Path
    output: Path
    inputs: Sequence[Path]
    command: Sequence[str]
    quiet: bool = False  # its output goes to the log alone
    resumes: bool = False  # it trains, and goes on from what an interrupted run left
    drafts: bool = False  # it writes bit by bit to its last word, so it is given a draft's path

    @property
    def log(self) -> Path:
        return self.experiment / "logs" / f"{self.name}.log"

    @property
    def record(self) -> Path:
        return self.experiment / ".steps" / f"{self.name}.json"


def run_step(step: Step) -> None:
    for folder in (step.log.parent, step.record.parent):
        folder.mkdir(parents=True, exist_ok=True)
    signature = Signature.of(step.command, step.inputs, step.experiment)
    earlier, done, reason = None, False, ""
    if step.record.exists():
        saved = json.loads(step.record.read_bytes())
        done, earlier = saved.pop("done"), Signature(**saved)
    if has_content(step.output):
        if earlier is None:
            raise UserError(f"{step.output} exists, and no recipe made it. Give another --out.")
        if earlier == signature and done:
            print(f"[{step.name}] up to date")
            return
        reason = (
            "interrupted" if earlier == signature else signature.difference(earlier, step.inputs)
        )

    resuming = step.resumes and reason == "interrupted"
    is_changed = reason not in ("", "interrupted")
    note = "resuming" if resuming else f"running again, as {reason}" if is_changed else "running"
    print(f"[{step.name}] {note}", flush=True)
    started = time.monotonic()
    with contextlib.nullcontext() if resuming else _set_aside(step):
        _write_record(step, signature, done=False)
        _execute(step)
    _write_record(step, signature, done=True)
    print(f"[{step.name}] done in {clock(time.monotonic() - started)}")


def _execute(step: Step) -> None:
    remove_drafts(step.output)
    # The launcher is no part of the signature: a pre-empted run goes on from other machines.
    command = [*(launcher() if step.resumes else []), *step.command]
    if step.drafts:
        with new_file(step.output) as draft:
            execute(step.name, [*command[:-1], str(draft)], step.log, step.quiet)
    else:
        execute(step.name, command, step.log, step.quiet)


def _write_record(step: Step, signature: Signature, done: bool) -> None:
    draft = step.record.with_suffix(".partial")
    draft.write_text(json.dumps({**dataclasses.asdict(signature), "done": done}))
    draft.replace(step.record)


@contextlib.contextmanager
def _set_aside(step: Step) -> Iterator[None]:
    """Keep the earlier result, and put it back if the step fails without one of its own."""
    if not has_content(step.output):
        step.log.unlink(missing_ok=True)
        yield
        return
    places = (step.experiment / "previous" / f"{step.name}.{n}" for n in itertools.count(1))
    shelf = next(place for place in places if not place.exists())
    shelf.mkdir(parents=True)
    for path in filter(Path.exists, (step.log, step.record)):
        shutil.copy(path, shelf)
    step.log.unlink(missing_ok=True)
    step.output.rename(shelf / step.output.name)
    try:
        yield
    except BaseException:
        if not (step.output.is_file() or any(step.output.glob("[!.]*"))):
            shutil.rmtree(step.output, ignore_errors=True)  # at most a lock
            if step.log.exists():
                step.log.replace(step.log.with_suffix(".failed.log"))
            for path in (step.output, step.log, step.record):
                with contextlib.suppress(FileNotFoundError):
                    (shelf / path.name).replace(path)
            shelf.rmdir()
        raise
    print(f"[{step.name}] the earlier result is in {shelf}")
