"""Which languages to borrow from, judged without training.

Each of the child's sentences is "translated" by looking up the relative's sentence that is spelt
most like it. How close that comes to the real translation reflects shared words, their meanings,
the subject and the amount of text, and is not raised by a small alphabet's chance matches.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import regex
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer

from fairseq_ext.corpus.folders import Corpus, read_split
from fairseq_ext.corpus.parallel import parallel_map
from fairseq_ext.corpus.sampling import sample
from fairseq_ext.errors import UserError
from fairseq_ext.text.conversion import converter
from fairseq_ext.text.indic import BLOCKS
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.scripts import dominant_script

_CHILD_LINES, _OTHER_LINES = 1000, 5000
_LONGEST = 300  # characters of a line
_WORD = regex.compile(r"[\p{L}\p{M}]+")


@dataclass(frozen=True)
class Relative:
    language: str
    script: str  # for --script
    score: float  # 0 to 100
    pair: str
    lines: int


@dataclass
class _Text:
    code: str
    own: Sequence[str]
    translations: Sequence[str]
    lines: int

    def __post_init__(self) -> None:
        self.script = dominant_script(self.own) or "Latn"
        self.spelt = functools.cache(
            lambda script: list(map(converter(f"{self.code}_{self.script}", script), self.own))
        )


def rank(folders: Sequence[Path], child: str, encoding: str) -> list[Relative]:
    """Every language that has text with the same partner as the child, best first."""
    corpora = list(map(Corpus, folders))
    stored = [pair for corpus in corpora for pair in corpus.pairs("train")]
    pairs = list(dict.fromkeys(each for p in stored for each in (p, Pair(p.target, p.source))))
    others = {
        own: [p for p in pairs if p.target == own.target and p != own]
        for own in pairs
        if own.source == child
    }
    if not any(others.values()):
        raise UserError(
            f"--rank {child} needs training text for {child} and for another language, both with "
            f"the same partner. Found: {', '.join(map(str, stored)) or 'no train.xx-yy.* files'}."
        )
    pair = max(others, key=lambda own: len(others[own]))
    judge = functools.partial(_Judge, corpora, pair, encoding)
    found = (relative for _, relative in parallel_map(judge, others[pair]))
    return sorted(found, key=lambda each: -each.score)


class _Judge:
    def __init__(self, corpora: Sequence[Corpus], pair: Pair, encoding: str) -> None:
        self._read = functools.partial(_read, corpora, encoding=encoding)
        self._child = functools.cache(lambda: self._read(pair, _CHILD_LINES))

    def __call__(self, pair: Pair) -> Relative:
        child, other = self._child(), self._read(pair, _OTHER_LINES)
        scores = {script: _score(child, other, script) for script in _scripts(child, other)}
        script = max(scores, key=scores.__getitem__)
        return Relative(pair.source, script, scores[script], str(pair), other.lines)


def _read(corpora: Sequence[Corpus], pair: Pair, most: int, encoding: str) -> _Text:
    count = 0

    def rows() -> Iterator[tuple[str, str]]:
        nonlocal count
        every = (row[2:] for row in read_split(corpora, "train", pair, encoding))
        for count, (own, other) in enumerate(filter(all, every), 1):  # noqa: B007
            yield own[:_LONGEST], other[:_LONGEST]

    chosen = list(sample(rows, most))
    if not any(all(map(_WORD.search, row)) for row in chosen):
        raise UserError(f"the training files of {pair} hold no words. Fill them, or remove them.")
    own, translations = zip(*chosen, strict=True)
    return _Text(pair.source, own, translations, count)


def _scripts(child: _Text, other: _Text) -> list[str]:
    """Those in which both can be read. In a tie, the first changes least."""
    if child.script in BLOCKS and other.script in BLOCKS:
        return ["original" if child.script == other.script else "devanagari"]
    return ["original", "roman"] if child.script == other.script else ["roman"]


def _vectors(lines: Sequence[str]) -> Any:
    """Of character n-grams, which are listed once for each distinct word."""
    words = CountVectorizer(tokenizer=_WORD.findall, token_pattern=None, dtype=np.float32)
    counts = words.fit_transform(lines)
    spelling = CountVectorizer(analyzer="char_wb", ngram_range=(3, 4), dtype=np.float32)
    counts = counts @ spelling.fit_transform(words.get_feature_names_out())
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts)


def _score(child: _Text, other: _Text, script: str) -> float:
    size = len(child.own)
    spelt = _vectors([*child.spelt(script), *other.spelt(script)])
    nearest = (spelt[:size] @ spelt[size:].T).toarray().argmax(1)
    meanings = TfidfVectorizer(tokenizer=_WORD.findall, token_pattern=None).fit_transform(
        itertools.chain(child.translations, other.translations)
    )
    return round(100 * float(meanings[:size].multiply(meanings[size + nearest]).sum()) / size, 1)
