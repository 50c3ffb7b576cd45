import sys

import filelock
import pytest

from fairseq_ext.errors import UserError
from fairseq_ext.workflow.plan import training_flags
from fairseq_ext.workflow.steps import Step, run_step
from tests.commands import ROOT

APPEND = "import sys; open(sys.argv[2], 'a').write(open(sys.argv[1]).read())"


def step(folder, program=APPEND, **options):
    source, out = folder / "input", folder / "exp" / "out"
    command = [sys.executable, "-c", program, str(source), str(out)]
    run_step(Step("copy", folder / "exp", out, [source], command, **options))
    return out.read_text()


def test_a_step_runs_once_even_if_its_folder_moves(write, tmp_path, capsys):
    step(write("a/input", "x").parent)
    assert step((tmp_path / "a").rename(tmp_path / "b")) == "x"
    assert "up to date" in capsys.readouterr().out


def test_a_changed_input_reruns_and_keeps_the_earlier_result(write, tmp_path, capsys):
    step(write("input", "x").parent)
    assert step(write("input", "y").parent) == "y"
    assert "input changed" in capsys.readouterr().out
    assert (tmp_path / "exp/previous/copy.1/out").read_text() == "x"


def test_a_failure_puts_the_earlier_result_back(write, tmp_path, capsys):
    step(write("input", "x").parent)
    with pytest.raises(UserError, match="failed: no luck"):
        step(tmp_path, "raise SystemExit('no luck')")
    assert step(tmp_path) == "x"
    assert "up to date" in capsys.readouterr().out


@pytest.mark.parametrize(("resumes", "expected"), [(True, "xx"), (False, "x")])
def test_an_interrupted_step_goes_on_only_if_it_can(write, tmp_path, resumes, expected):
    write("input", "x")
    program = f"{APPEND}; import os; sys.exit(not os.path.exists({str(tmp_path / 'go')!r}))"
    with pytest.raises(UserError):
        step(tmp_path, program, resumes=resumes)
    write("go", "")
    assert step(tmp_path, program, resumes=resumes) == expected


def test_a_users_own_file_is_left_alone(write, tmp_path):
    own = write("exp/out", "mine")
    with pytest.raises(UserError, match="no recipe made it"):
        step(write("input", "x").parent)
    assert own.read_text() == "mine"


def test_two_runs_cannot_share_a_folder(write, tmp_path):
    lock = write("exp/.steps/copy.lock", "")
    with filelock.FileLock(lock), pytest.raises(UserError, match="another run"):
        step(tmp_path)


def test_the_plan_follows_the_users_own_flags(data):
    own = ["--max-update", "60", "--pair-temperature", "3"]
    flags = training_flags(data, ROOT / "recipes/transfer/conf/quick.ini", None, own)
    assert flags[-4:] == own and "--pair-weights" not in flags
    assert int(flags[flags.index("--save-interval-updates") + 1]) <= 30


def test_a_model_of_several_targets_gets_no_finish(data):
    flags = training_flags(data, ROOT / "recipes/transfer/conf/quick.ini", None, [])
    assert float(flags[flags.index("--finish-share") + 1]) == 0
