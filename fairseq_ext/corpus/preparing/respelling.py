"""Second pass: truecase, convert the script, and count the words."""

import dataclasses
import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import words_path
from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.corpus.parallel import chunks, parallel_map
from fairseq_ext.corpus.preparing.selecting import Selection
from fairseq_ext.text.casing import CaseCounts, lower
from fairseq_ext.text.languages import Language, Pair
from fairseq_ext.text.pipeline import SIDES, Pipeline, PipelineSettings, Side
from fairseq_ext.text.roman import Romaniser

Job = tuple[Pair, Side, str, list[str]]
WordCounts = dict[tuple[Side, str], Counter[str]]


def side_jobs(pairs: Sequence[Pair], path: Callable[[Pair, str], Path]) -> Iterator[Job]:
    """Chunks of each training file, with their pair, side and language."""
    for pair in pairs:
        for side, code in zip(SIDES, pair, strict=True):
            yield from ((pair, side, code, c) for c in chunks(read_lines(path(pair, code)), len))


def learn_pipeline(planned: PipelineSettings, counts: CaseCounts) -> PipelineSettings:
    language = Language(planned.language)
    romaniser = Romaniser(language.alpha3)
    if planned.conversion == "roman":
        letters = "".join(set("".join(counts.words)))
        if not letters.isascii():
            romaniser.learn(letters + lower(letters, language.dotted_i) + letters.upper())
    names = counts.names(language.dotted_i)
    return dataclasses.replace(planned, names=names, roman_table=romaniser.table)


class _Worker:
    def __init__(self, settings: Mapping[tuple[Side, str], PipelineSettings]) -> None:
        self._pipelines = {key: Pipeline(each) for key, each in settings.items()}

    def __call__(self, job: Job) -> list[str]:
        _, side, code, lines = job
        return list(map(self._pipelines[side, code].respell, lines))


def respell(
    pairs: Sequence[Pair],
    settings: Mapping[tuple[Side, str], PipelineSettings],
    selection: Selection,
    folder: Path,
) -> WordCounts:
    counts: WordCounts = defaultdict(Counter)
    jobs = side_jobs(pairs, selection.path)
    for (pair, side, code, _), lines in parallel_map(functools.partial(_Worker, settings), jobs):
        write_lines(words_path(folder, "train", pair, code), lines, "a")
        counts[side, code].update(" ".join(lines).split())
    return counts
