"""Commands side by side: one on each GPU, or a share of the cores for each."""

import os
import queue
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import joblib

from fairseq_ext.errors import INTERRUPTED, PREFIX, UserError
from fairseq_ext.workflow.execution import launcher

_MOST_ON_CPUS = 8  # each takes a gigabyte or two


def visible_gpus() -> list[str]:
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return [
            name for name in os.environ["CUDA_VISIBLE_DEVICES"].split(",") if name not in ("", "-1")
        ]
    count = subprocess.check_output(
        [sys.executable, "-c", "import torch; print(torch.cuda.device_count())"]
    )
    return list(map(str, range(int(count))))


def slots(gpus: Sequence[str]) -> int:
    """How many commands run at once. One with a launcher takes every device."""
    return 1 if launcher() else len(gpus) or min(joblib.cpu_count(), _MOST_ON_CPUS)


def run_side_by_side(
    commands: Sequence[Sequence[str]], gpus: Sequence[str], jobs: int | None
) -> None:
    """After a failure, those that are running finish and no other starts."""
    cores = joblib.cpu_count()
    width = min(jobs or slots(gpus), len(commands))
    threads = str(max(cores // width, 1))
    free: queue.SimpleQueue[dict[str, str]] = queue.SimpleQueue()
    for slot in range(width):
        device = {"CUDA_VISIBLE_DEVICES": gpus[slot % len(gpus)]} if gpus and not launcher() else {}
        free.put(
            {**os.environ, **device, "OMP_NUM_THREADS": threads, "FAIRSEQ_EXT_WORKERS": threads}
        )
    failures: list[str] = []

    def run(command: Sequence[str]) -> None:
        environment = free.get()
        if not failures:
            # Through a pipe, so that jobs print whole lines instead of redrawing one.
            with subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
            ) as child:
                for line in child.stdout or []:
                    print(line, end="", flush=True)
                errors = child.communicate()[1]
            if child.returncode:
                failures.append(errors.strip().removeprefix(PREFIX) or INTERRUPTED)
        free.put(environment)

    with ThreadPoolExecutor(width) as pool:
        list(pool.map(run, commands))
    if failures:
        raise UserError(failures[0])
