import sys

import pytest

from fairseq_ext.errors import UserError
from fairseq_ext.workflow.execution import lock
from fairseq_ext.workflow.signature import VERSIONS
from fairseq_ext.workflow.steps import Step, run_step

APPEND = "import sys; open(sys.argv[2], 'a').write(open(sys.argv[1]).read())"


def step(folder, program=APPEND, flags=(), **options):
    source, out = folder / "input", folder / "exp" / "out"
    command = [sys.executable, "-c", program, str(source), str(out), *flags]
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
    path = write("lock", "")
    with path.open("a") as first, path.open("a") as second:
        lock(first.fileno(), tmp_path)
        with pytest.raises(UserError, match="another run"):
            lock(second.fileno(), tmp_path)


def test_a_step_says_which_setting_or_version_changed(write, tmp_path, capsys, monkeypatch):
    write("input", "x")
    step(tmp_path, flags=["--lr", "1", "--old"])
    step(tmp_path, flags=["--lr", "2"])
    assert "as --lr changed from 1 to 2, --old changed from on to unset" in capsys.readouterr().out
    monkeypatch.setitem(VERSIONS, sys.executable, 2)
    step(tmp_path, flags=["--lr", "2"])
    assert "as its version changed from 1 to 2" in capsys.readouterr().out


@pytest.mark.parametrize(("number", "cause"), [(11, "crashed"), (9, "too little memory")])
def test_a_crash_leaves_no_half_result(write, tmp_path, number, cause):
    write("input", "x")
    with pytest.raises(UserError, match=cause):
        step(tmp_path, f"{APPEND}; import os; os.kill(os.getpid(), {number})", drafts=True)
    assert {path.name for path in (tmp_path / "exp").iterdir()} == {"logs", ".steps"}


def test_a_launcher_starts_training_and_is_no_setting(write, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("FAIRSEQ_EXT_LAUNCHER", "env 'A=b c'")
    step(write("input", "x").parent, resumes=True)
    assert (tmp_path / "exp/logs/copy.log").read_text().startswith("$ env 'A=b c' ")
    monkeypatch.setenv("FAIRSEQ_EXT_LAUNCHER", "false")
    step(tmp_path, resumes=True)
    assert "up to date" in capsys.readouterr().out
