"""A step's command as a child process: its log, its failure, and its end with the recipe's."""

import contextlib
import fcntl
import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from fairseq_ext.errors import PREFIX, TOO_LITTLE_MEMORY, UserError
from fairseq_ext.workflow.progress import Progress

_RECIPE = "FAIRSEQ_EXT_RECIPE"  # the process id of the recipe's shell
_SECONDS_FOR_A_KILLED_RUN = 3  # to notice, and to let go of the lock


def launcher() -> list[str]:
    """What starts `fairseq-train` on several ranks, such as torchrun."""
    return shlex.split(os.environ.get("FAIRSEQ_EXT_LAUNCHER", ""))


def lock(descriptor: int, experiment: Path) -> None:
    """The lock stays with the recipe's shell, which has opened the file, and ends with it."""
    deadline = time.monotonic() + _SECONDS_FOR_A_KILLED_RUN
    while time.monotonic() < deadline:
        with contextlib.suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.1)
    raise UserError(f"another run is using {experiment}. Wait for it, or give another --out.")


def execute(name: str, command: Sequence[str], log_path: Path, quiet: bool) -> None:
    progress, last, message = Progress(name), "", ""
    with log_path.open("a", encoding="utf-8", errors="replace", buffering=1) as log:
        log.write(f"$ {shlex.join(command)}\n")
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            threading.Thread(target=_end_with_the_recipe, args=[process], daemon=True).start()
            try:
                for line in process.stdout or []:
                    log.write(line)
                    last = line.strip() or last
                    if PREFIX in line:  # a launcher writes before it and after it
                        message = message or line.partition(PREFIX)[2].strip()
                    elif quiet:
                        progress.read(line)
                    else:
                        print(f"  {line}", end="", flush=True)
            except BaseException:
                process.terminate()
                raise
            finally:
                progress.close()
    if process.returncode:
        raise UserError(message or _failure(name, process.returncode, last, log_path))


def _failure(name: str, code: int, last: str, log: Path) -> str:
    if code == -signal.SIGKILL:
        return f"the step {name} was killed, most likely because {TOO_LITTLE_MEMORY}"
    cause = f"crashed ({signal.strsignal(-code)})" if code < 0 else f"failed: {last}"
    return (
        f"the step {name} {cause}\nIts log is in {log.parent}. "
        "Mend the cause and run the same command again; finished steps are kept."
    )


def _end_with_the_recipe(process: subprocess.Popen[str]) -> None:
    """SIGKILL reaches the shell alone, and what it started would go on writing."""
    if _RECIPE not in os.environ:
        return
    with contextlib.suppress(psutil.NoSuchProcess):
        recipe = psutil.Process(int(os.environ[_RECIPE]))
        while process.returncode is None and recipe.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    process.terminate()
