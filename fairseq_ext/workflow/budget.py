"""The best preset's sizes and updates, from the data, the machine and the minutes allowed."""

import bisect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from fairseq_ext.errors import UserError
from fairseq_ext.workflow.plan import Preset

_SECTION = "best"
_FEWEST_UPDATES = 20
# A machine that was busy for one round may be quiet in the next, and the other way round.
_LEAST_CHANGE, _MOST_CHANGE = 0.25, 2


@dataclass(frozen=True)
class Machine:
    slots: int  # how many models train at once
    has_gpu: bool
    seconds_an_update: Callable[[str], float]  # of a size, measured when it is called
    seconds_spent: float = 0  # on reading and preparing the text


@dataclass(frozen=True)
class Budget:
    size: str
    members: int
    updates: dict[str, int]  # of each run in the rounds first, reverse and member
    seconds: float | None = None  # for one run of each of those rounds, if the time is limited

    def after(self, done: str, took: float, speed: float) -> Budget:
        """The other rounds, fitted into the time that is left at so many updates a second."""
        assert self.seconds is not None
        left = self.seconds - took
        rest = {name: count for name, count in self.updates.items() if name != done}
        factor = min(max(left * speed / sum(rest.values()), _LEAST_CHANGE), _MOST_CHANGE)
        return replace(self, updates={n: round(factor * rest[n]) or 1 for n in rest}, seconds=left)


def most_units(preset: Preset, minutes: float) -> int:
    """A short run learns as much in an update with fewer units, and its updates are quicker."""
    rate, low, high = (
        preset.rule(n, _SECTION) for n in ("units_a_minute", "fewest_units", "most_units")
    )
    return round(min(max(rate * minutes, low), high))


def plan_budget(
    preset: Preset,
    tokens: Mapping[str, int],
    machine: Machine,
    minutes: float | None,
    updates: int | None,
) -> Budget:
    """`tokens` has the amount of target text of each round that takes place."""

    def rule(name: str) -> float:
        return preset.rule(name, _SECTION)

    device = "gpu" if machine.has_gpu else "cpu"
    members = round(min(max(machine.slots, rule("fewest_members")), rule("most_members")))
    least = {name: preset.rule(name, f"sizes on a {device}") for name in preset.sections["sizes"]}
    sizes = [name for name in least if tokens["member"] >= least[name]]

    useful = {n: rule("first_passes") * tokens[n] / preset.rule("max_tokens") for n in tokens}

    def shared_out(each: float) -> dict[str, int]:
        """The early rounds stop sooner where their text is used up sooner."""
        wanted = {name: min(rule("first_share") * each, useful[name]) for name in tokens}
        return {name: max(round(count), 1) for name, count in {**wanted, "member": each}.items()}

    def length(each: float) -> float:
        """In updates, one after another. An early round has two runs."""
        return sum(
            count * math.ceil((members if name == "member" else 2) / machine.slots)
            for name, count in shared_out(each).items()
        )

    enough = preset.updates(tokens["member"], rule(f"most_updates_on_a_{device}"))
    if not minutes:
        return Budget(sizes[-1], members, shared_out(updates or enough))
    left = 60 * minutes - machine.seconds_spent - rule("seconds_to_start")
    seconds = left * rule("share_for_training")
    most = round(rule("most_passes") * tokens["member"] / preset.rule("max_tokens"))
    for size in reversed(sizes):  # the largest that gets enough updates
        pace = machine.seconds_an_update(size) if seconds > 0 else math.inf
        each = bisect.bisect(range(max(most, enough)), seconds / pace, key=length)
        if each >= rule("updates_for_a_size"):
            break
    if each < _FEWEST_UPDATES:
        raise UserError(
            f"--minutes {minutes:g} leaves no time to train several models on this machine. "
            "Give more, or use --preset quick."
        )
    return Budget(size, members, shared_out(each), pace * sum(shared_out(each).values()))
