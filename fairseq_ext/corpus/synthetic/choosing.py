"""Which monolingual lines get a synthetic source."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fairseq_ext.corpus.filters import is_over_long
from fairseq_ext.corpus.keys import digest, is_among
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.sampling import sample
from fairseq_ext.text.cleaning import clean


@dataclass(frozen=True)
class Options:
    """The flags of `fairseq-ext backtranslate`, which explains them."""

    ratio: float | None = None
    min_words: int = 1
    max_words: int = 250
    seed: int = 1
    tag: bool = False
    encoding: str = "utf-8"


def choose_lines(
    paths: Sequence[Path], held_out: set[int], real: int, options: Options, dropped: Counter[str]
) -> Iterator[str]:
    """Cleaned lines, in the files' order. `real` is the number of real pairs."""

    def usable() -> Iterator[str]:
        dropped.clear()
        seen: set[int] = set()
        for line in (clean(line) for path in paths for line in read_lines(path, options.encoding)):
            if len(line.split()) < max(options.min_words, 1):
                dropped["too short"] += 1
            elif is_over_long(line, options.max_words):
                dropped["over-long"] += 1
            elif is_among(line, held_out):
                dropped["in dev or test"] += 1
            elif (key := digest(line.encode())) in seen:
                dropped["duplicate"] += 1
            else:
                seen.add(key)
                yield line

    return sample(usable, round(options.ratio * real) if options.ratio else None, options.seed)
