"""Training's progress and time left, from fairseq's log."""

import re
import sys
import time

from fairseq_ext.evaluation.training_log import read_record

_GOAL = re.compile(r"'max_update': (\d+)")
_SECONDS_BETWEEN_LINES = 20  # where a line cannot be redrawn


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes}:{rest:02}"


class Progress:
    def __init__(self, name: str) -> None:
        self._name = name
        self._goal = 0
        self._first: tuple[float, float] | None = None  # a time and its update
        self._score = ""
        self._shown = 0.0

    def read(self, line: str) -> None:
        if not self._goal and (match := _GOAL.search(line)):
            self._goal = int(match[1])
        record = read_record(line)
        if "valid_chrf" in record:
            self._score = f", dev chrF {record['valid_chrf']:.1f}"
        if "num_updates" not in record:
            return
        now, update = time.monotonic(), record["num_updates"]
        started, first_update = self._first = self._first or (now, update)
        if update > first_update and (
            sys.stdout.isatty() or now - self._shown > _SECONDS_BETWEEN_LINES
        ):
            left = (now - started) / (update - first_update) * max(self._goal - update, 0)
            text = (
                f"[{self._name}] update {update:,.0f} of {self._goal:,}, "
                f"loss {record['loss']:.2f}{self._score}, {clock(left)} left"
            )
            print(f"\r{text}\033[K" if sys.stdout.isatty() else f"{text}\n", end="", flush=True)
            self._shown = now

    def close(self) -> None:
        if self._shown and sys.stdout.isatty():
            print()
