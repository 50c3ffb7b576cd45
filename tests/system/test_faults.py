"""Training on a machine that fails."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import filelock
import pytest
import torch

from fairseq_ext.evaluation.training_log import read_curves
from tests.commands import ENVIRONMENT, PLUGIN, fairseq, refusal, run

SMALL = """--arch lang_transformer_tiny --embed-dim 16 --ffn-dim 32 --max-tokens 600
    --optimizer muon --lr 1e-2 --criterion fused_cross_entropy --log-format json""".split()


def recipe(corpus, out):
    words = ["recipe", "transfer", "--corpus", corpus, "--pairs", "kk-en,tr-en", "--out", out]
    own = ["--embed-dim", "32", "--ffn-dim", "64", "--max-tokens", "600", "--store-ema"]
    return ["fairseq-ext", *words, "--updates", "120", "--", *own, "--save-interval-seconds", "0.1"]


def start(command):
    return subprocess.Popen(
        list(map(str, command)),
        env=ENVIRONMENT,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a terminal
    )


def wait_until(process, is_ready):
    while not is_ready():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


def test_a_killed_recipe_ends_like_an_unbroken_one(corpus, tmp_path):
    whole, exp, chance = tmp_path / "whole", tmp_path / "broken", random.Random(1)
    run(*recipe(corpus, whole))

    def reaches(update):
        log = exp / "logs/train.log"
        return lambda: log.exists() and f'"num_updates": "{update}"' in log.read_text()

    moments = [
        (lambda: any(exp.glob(".*partial*")), os.killpg, signal.SIGKILL),
        (reaches(2 * chance.randrange(5, 15)), os.kill, signal.SIGKILL),  # the shell alone
        (reaches(2 * chance.randrange(30, 45)), os.killpg, signal.SIGINT),
        ((exp / ".steps/pack.json").exists, os.killpg, signal.SIGKILL),
    ]
    for is_ready, send, how in moments:
        process = start(recipe(corpus, exp))
        wait_until(process, is_ready)
        send(process.pid, how)
        errors = process.communicate()[1].decode()
        assert "Traceback" not in errors
        assert how != signal.SIGINT or errors.count("error: interrupted") == 1
    moved = exp.rename(tmp_path / "moved")
    assert "[train] up to date" in run(*recipe(corpus, moved))
    assert (moved / "logs/train.log").read_text().count("Loaded checkpoint") == 2
    states = [torch.load(each / "checkpoints/checkpoint_last.pt") for each in (whole, moved)]
    torch.testing.assert_close(*(state["model"] for state in states), rtol=0, atol=0)
    torch.testing.assert_close(*(s["extra_state"]["ema"] for s in states), rtol=0, atol=0)
    assert len({(each / "scores/test.kk-en.en").read_text() for each in (whole, moved)}) == 1
    assert len(list(moved.glob("checkpoints/*"))) <= 4 and not list(moved.glob(".*partial*"))


@pytest.fixture(scope="module")
def begun(data, tmp_path_factory):
    """A run whose scores never improve, after two of its four validations of patience."""
    folder = tmp_path_factory.mktemp("begun")
    flags = [*SMALL, *"--valid-beam 0 --save-interval-updates 1 --patience 4".split()]
    fairseq("train", data, *flags, "--lr", "0", "--max-update", "3", "--save-dir", folder)
    return folder, flags


@pytest.fixture
def resume(data, begun, tmp_path):
    folder = shutil.copytree(begun[0], tmp_path / "run")
    return lambda *flags, **options: fairseq(
        "train", data, *begun[1], "--save-dir", folder, *flags, **options
    )


def test_patience_resumes_and_a_finished_run_stays_finished(resume):
    assert "@ 5 updates" in resume("--lr", "0", "--max-update", "99").rpartition("Saved")[2]
    assert "ended at update 5 already" in resume("--lr", "0", "--max-update", "99")


def test_a_full_disk_leaves_the_last_checkpoint(resume, begun, tmp_path):
    def with_small_files(*words):
        return refusal("bash", "-c", 'ulimit -f 50; exec "$@"', "-", *words)

    assert "disk is full" in resume("--max-update", "4", runner=with_small_files)
    saved = [{p.name: p.read_bytes() for p in f.iterdir()} for f in (begun[0], tmp_path / "run")]
    assert saved[0] == saved[1]


def test_a_loss_of_nan_leaves_finite_weights(resume, tmp_path):
    flags = ["--lr", "1e30", "--save-interval-updates", "50", "--max-update", "40"]
    assert "NaN" in resume(*flags, runner=refusal)
    weights = torch.load(tmp_path / "run/checkpoint_last.pt")["model"].values()
    assert all(each.isfinite().all() for each in weights)


def test_a_resume_names_a_flag_that_differs(resume):
    assert "--heads 4 (not 2)" in resume("--heads", "2", runner=refusal)


def test_a_checkpoint_cut_short_is_named(resume, tmp_path):
    os.truncate(tmp_path / "run/checkpoint_last.pt", 5000)
    assert "checkpoint_last.pt cannot be loaded" in resume(runner=refusal)


def test_two_runs_cannot_share_a_save_dir(resume, tmp_path):
    with filelock.FileLock(tmp_path / "run/.lock"):
        assert "another run" in resume(runner=refusal)


def test_two_ranks_equal_one_that_accumulates_and_they_resume(data, tmp_path):
    flags = [*SMALL, "--dropout", "0", "--precision", "fp32", "--log-interval", "1"]
    flags += ["--max-tokens-valid", "1000", "--save-interval-updates", "4"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    train = [*torchrun, "-m", "fairseq_cli.train", data, *PLUGIN, *flags, "--save-dir", tmp_path]
    logs = {
        "one": fairseq(
            "train", data, *flags, *"--max-update 8 --update-freq 2 --no-save".split(), cwd=tmp_path
        ),
        "two": "".join(run(*train, "--max-update", updates) for updates in (4, 8)),
    }
    assert "training on 2 devices" in logs["two"] and "Loaded checkpoint" in logs["two"]
    for name, log in logs.items():
        (tmp_path / name).write_text(log)
    one, two = (read_curves(tmp_path / name) for name in logs)
    for key in ("loss", "valid_loss", "valid_chrf_mean"):
        assert len(one[key]) > 1 and two[key] == pytest.approx(one[key], abs=0.011)
