"""Most words recur, and a dictionary's look-up is far cheaper than any work on them."""

from collections.abc import Callable

_MOST_WORDS = 1 << 19


class WordCache[Value](dict[str, Value]):
    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> Value:
        if len(self) >= _MOST_WORDS:
            self.clear()
        value = self[word] = self._compute(word)
        return value
