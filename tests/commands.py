"""Run the installed commands as a user would."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "CUDA_VISIBLE_DEVICES": "",
}
PLUGIN = ["--user-dir", ROOT / "fairseq_ext", "--task", "multilingual_concat"]


def attempt(*words, stdin="", cwd=None, **variables):
    return subprocess.run(
        list(map(str, words)),
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env={**ENVIRONMENT, **variables},
        cwd=cwd,
    )


def run(*words, **options):
    done = attempt(*words, **options)
    assert done.returncode == 0, done.stdout.decode()[-2000:] + done.stderr.decode()[-4000:]
    return done.stdout.decode()


def refusal(*words, **options):
    """The one message of a command that must fail."""
    done = attempt(*words, **options)
    errors = done.stderr.decode()
    assert done.returncode != 0
    assert "Traceback" not in errors + done.stdout.decode(), errors
    assert errors.count("fairseq-ext: error: ") == 1, errors
    return errors.partition("fairseq-ext: error: ")[2]


def fairseq(command, data, *flags, **options):
    return options.pop("runner", run)(f"fairseq-{command}", data, *PLUGIN, *flags, **options)


def lines_of(path):
    return path.read_text(encoding="utf-8").split("\n")[:-1]
