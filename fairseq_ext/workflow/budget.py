"""The best preset's sizes and updates, from the data, the machine and the minutes allowed."""

import bisect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from fairseq_ext.errors import UserError
from fairseq_ext.workflow.plan import Preset

_SECTION = "best"
_FEWEST_UPDATES = 20


@dataclass(frozen=True)
class Machine:
    slots: int  # how many models train at once
    has_gpu: bool
    seconds_an_update: Callable[[str], float]  # of a size, measured when it is called


@dataclass(frozen=True)
class Budget:
    size: str
    members: int
    updates: dict[str, int]  # of first, alone, reverse and member, as far as they are trained


def plan_budget(
    preset: Preset,
    tokens: Mapping[str, int],
    machine: Machine,
    minutes: float | None,
    updates: int | None,
) -> Budget:
    """`tokens` has the amount of target text of each kind of run."""

    def rule(name: str) -> float:
        return preset.rule(name, _SECTION)

    device = "gpu" if machine.has_gpu else "cpu"
    members = round(min(max(machine.slots, rule("fewest_members")), rule("most_members")))
    least = {name: preset.rule(name, f"sizes on a {device}") for name in preset.sections["sizes"]}
    sizes = [name for name in least if tokens["member"] >= least[name]]

    useful = {n: rule("first_passes") * tokens[n] / preset.rule("max_tokens") for n in tokens}
    others = [name for name in tokens if name not in ("first", "member")]
    # With two slots the others train one after another, and `first` may take as long as both.
    in_a_row = len(others) if machine.slots == 2 else 1

    def shared_out(each: float) -> dict[str, int]:
        """The first round's runs stop sooner where their text is used up sooner."""
        share = rule("first_share") * each
        wanted = {n: min(share * (in_a_row if n == "first" else 1), useful[n]) for n in tokens}
        return {name: max(round(count), 1) for name, count in {**wanted, "member": each}.items()}

    def length(each: float) -> float:
        """In updates, one after another."""
        counts, busy = shared_out(each), [0] * machine.slots
        for name in ["first", *others] if others else []:
            busy[busy.index(min(busy))] += counts[name]
        return max(busy) + math.ceil(members / machine.slots) * each

    enough = preset.updates(tokens["member"], rule(f"most_updates_on_a_{device}"))
    if not minutes:
        return Budget(sizes[-1], members, shared_out(updates or enough))
    seconds = (60 * minutes - rule("seconds_to_start")) * rule("share_for_training")
    most = round(rule("most_passes") * tokens["member"] / preset.rule("max_tokens"))
    for size in reversed(sizes):  # the largest that gets enough updates
        room = seconds / machine.seconds_an_update(size) if seconds > 0 else 0
        each = bisect.bisect(range(max(most, enough)), room, key=length)
        if each >= rule("updates_for_a_size"):
            break
    if each < _FEWEST_UPDATES:
        raise UserError(
            f"--minutes {minutes:g} leaves no time to train several models on this machine. "
            "Give more, or use --preset quick."
        )
    return Budget(size, members, shared_out(each))
