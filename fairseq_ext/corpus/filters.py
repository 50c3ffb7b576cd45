"""Why a training pair is left out."""

import functools
from dataclasses import dataclass

from fairseq_ext.corpus.keys import digest, sentence_key
from fairseq_ext.corpus.survey import Survey
from fairseq_ext.text.languages import Language, Pair
from fairseq_ext.text.scripts import parts, share_in
from fairseq_ext.text.spans import mask

# Interface strings quote many English terms, so the bar for a line's own script is low.
_OWN_SCRIPT_SHARE = 0.2
_IMBALANCE = 3.0
_SLACK = 10  # characters, so that short strings are not judged by their ratio
_CHARACTERS_A_WORD = 12  # bounds the length of lines in scripts without spaces


def is_over_long(line: str, max_words: int) -> bool:
    return line.count(" ") >= max_words or len(line) > max_words * _CHARACTERS_A_WORD


@dataclass(frozen=True)
class PairFilter:
    pair: Pair
    survey: Survey
    held_out: dict[str, set[int]]  # by language, the keys of every dev and test sentence
    max_words: int
    judge_quality: bool

    @functools.cached_property
    def _scripts(self) -> list[tuple[str, ...]]:
        """A language may be in its usual script, or in the one that most of this corpus uses."""
        return [
            tuple({self.survey.scripts[code], *parts(Language(code).script)}) for code in self.pair
        ]

    def reason(self, source: str, target: str) -> str | None:
        """Takes cleaned lines. Duplicates are for the caller, who sees the whole corpus."""
        if not source or not target:
            return "empty"
        if is_over_long(source, self.max_words) or is_over_long(target, self.max_words):
            return "over-long"
        keys = sentence_key(source), sentence_key(target)
        for code, key in zip(self.pair, keys, strict=True):
            if key and digest(key) in self.held_out[code]:
                return "in dev or test"
        if not self.judge_quality:
            return None
        if keys[0] == keys[1]:
            return "untranslated"
        for scripts, line in zip(self._scripts, (source, target), strict=True):
            # The second look leaves out URLs and placeholders, which are Latin in any language.
            if (
                share_in(scripts, line) < _OWN_SCRIPT_SHARE
                and share_in(scripts, mask(line, 0)[0]) < _OWN_SCRIPT_SHARE
            ):
                return "wrong script"
        expected = len(source) * self.survey.length_ratios[self.pair] + _SLACK
        if not 1 / _IMBALANCE <= (len(target) + _SLACK) / expected <= _IMBALANCE:
            return "unbalanced"
        return None
