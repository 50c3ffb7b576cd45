"""Third pass: words to ids."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from fairseq_ext.corpus.binary import Sentences, Writer
from fairseq_ext.corpus.manifest import PairFacts, ids_path, words_path
from fairseq_ext.corpus.parallel import parallel_map
from fairseq_ext.corpus.preparing.respelling import Job, side_jobs
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.pipeline import Side
from fairseq_ext.text.vocabulary import Vocabulary


class _Worker:
    def __init__(self, vocabularies: Mapping[Side, Vocabulary]) -> None:
        self._vocabularies = vocabularies

    def __call__(self, job: Job) -> Sentences:
        _, side, code, lines = job
        return Sentences.encode(lines, self._vocabularies[side], code)


def binarise(
    pairs: Sequence[Pair], vocabularies: Mapping[Side, Vocabulary], folder: Path
) -> dict[str, list[int]]:
    """Returns the ids that each target language uses."""
    written: defaultdict[str, set[int]] = defaultdict(set)
    writer = Writer()
    jobs = side_jobs(pairs, functools.partial(words_path, folder, "train"))
    for job, sentences in parallel_map(functools.partial(_Worker, vocabularies), jobs):
        pair, side, code, _ = job
        writer.append(ids_path(folder, "train", pair, code), sentences)
        if side == "target":
            written[code].update(np.flatnonzero(np.bincount(sentences.ids)).tolist())
    return {code: sorted(ids) for code, ids in written.items()}


def measure(folder: Path, pair: Pair, lines: dict[str, int], dropped: dict[str, int]) -> PairFacts:
    source, target = (Sentences.read(ids_path(folder, "train", pair, code)) for code in pair)
    usual, longest = map(int, np.percentile(source.lengths, [95, 99.9]))
    ratio = round(len(target.ids) / len(source.ids), 3)
    return PairFacts(lines, dropped, len(target.ids), usual, longest, ratio)
