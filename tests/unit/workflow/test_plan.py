import pytest

from fairseq_ext import UserError
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.prepare import prepare
from fairseq_ext.text.languages import parse_pairs
from fairseq_ext.workflow.budget import Machine, most_units, plan_budget
from fairseq_ext.workflow.plan import Preset
from tests.commands import ROOT

QUICK = Preset(ROOT / "recipes/transfer/conf/quick.ini")
BEST = Preset(ROOT / "recipes/transfer/conf/best.ini")


def test_the_plan_follows_the_users_own_flags(data):
    own = ["--max-update", "60", "--pair-temperature", "3"]
    flags = QUICK.flags(data, None, own)
    assert flags[-4:] == own and "--pair-weights" not in flags
    assert int(flags[flags.index("--save-interval-updates") + 1]) <= 30


def test_only_a_short_run_has_a_smaller_vocabulary():
    short, middling, long = (most_units(BEST, minutes) for minutes in (5, 60, 600))
    assert short < middling < long == Options().max_vocab_size


def test_a_model_of_several_targets_gets_no_finish(data):
    flags = QUICK.flags(data, None, [])
    assert float(flags[flags.index("--finish-share") + 1]) == 0


def test_a_long_run_on_little_text_gets_a_shorter_finish(corpus, tmp_path):
    prepare([corpus], parse_pairs("kk-en,tr-en"), tmp_path / "data", Options())
    plans = (QUICK.flags(tmp_path / "data", updates, []) for updates in (10, 2000, 4000))
    short, long, longer = (float(flags[flags.index("--finish-share") + 1]) for flags in plans)
    assert short == 0.3 > long == pytest.approx(2 * longer, abs=0.002)


def test_a_presets_missing_rule_is_named(data, write):
    mine = write("mine.ini", "\ufeff" + QUICK.path.read_text().replace("passes", "pases"))
    with pytest.raises(UserError, match=r"no usable passes under \[rules\]"):
        Preset(mine).flags(data, None, [])


def budget(minutes, tokens=200_000, has_gpu=False, slots=2, spent=0):
    sizes = {"first": tokens, "reverse": tokens // 3, "member": tokens}
    machine = Machine(slots, has_gpu, {"tiny": 0.1, "small": 0.4, "base": 2.0}.__getitem__, spent)
    return plan_budget(BEST, sizes, machine, minutes, None)


@pytest.mark.parametrize("minutes", [5, 30, 60])
def test_a_budget_is_used_and_not_exceeded(minutes):
    updates = budget(minutes, slots=1).updates
    seconds = 0.1 * 2 * sum(updates.values())  # each round has two runs, one after another
    assert 0.55 * minutes < seconds / 60 < 0.9 * minutes


def test_the_time_for_preparing_counts():
    assert budget(30, spent=600) == budget(20) != budget(30)


@pytest.mark.parametrize("slowness", [0.8, 1, 1.5])
def test_later_rounds_make_up_for_a_change_of_speed(slowness):
    plan = whole = budget(30)
    pace, spent = slowness * whole.seconds / sum(whole.updates.values()), 0
    for name in ("first", "reverse"):
        took = pace * plan.updates[name]
        plan, spent = plan.after(name, took, 1 / pace), spent + took
    assert spent + pace * plan.updates["member"] == pytest.approx(whole.seconds, abs=1)


def test_members_still_train_when_the_time_is_used_up():
    plan = budget(30)
    assert plan.after("first", 10**6, 1).updates["member"] > plan.updates["member"] / 5


def test_a_larger_model_needs_both_text_and_time():
    assert budget(600, 50_000).size == budget(20, 10**7).size == "tiny"
    assert budget(600, 10**7).size == "small"
    assert budget(None, 10**8, has_gpu=True).size == "base"


def test_too_few_minutes_are_refused():
    with pytest.raises(UserError, match="--minutes 1 leaves no time"):
        budget(1)
