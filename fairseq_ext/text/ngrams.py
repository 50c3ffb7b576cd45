"""A word as a bag of character n-grams."""

from collections import Counter
from collections.abc import Iterator, Mapping

_LONGEST_WORD = 100  # the rest of a longer one adds cost and no meaning


def ngrams(word: str, order: int) -> Iterator[str]:
    """Of every length up to `order`, repeats included, with no mark for the word's ends."""
    word = word[:_LONGEST_WORD]
    for length in range(1, order + 1):
        for start in range(len(word) - length + 1):
            yield word[start : start + length]


def frequent_ngrams(words: Mapping[str, int], order: int, most: int | None = None) -> list[str]:
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for ngram in ngrams(word, order):
            counts[ngram] += count
    return sorted(counts, key=lambda ngram: (-counts[ngram], ngram))[:most]
