"""sacreBLEU's BLEU and chrF of detokenised text against raw references."""

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from sacrebleu.metrics import BLEU, CHRF

from fairseq_ext.errors import UserError
from fairseq_ext.text.casing import lower
from fairseq_ext.text.languages import Language

METRICS = ("bleu", "chrf")
_MOSES_ESCAPE = re.compile("&(?:apos|quot|amp|lt|gt|#124|#91|#93);")
# sacreBLEU's own choices for Japanese and Korean need a dictionary installed.
_BLEU_TOKENISERS = {"zh": "zh", **dict.fromkeys(["ja", "th", "lo", "km", "my"], "char")}


class Scorer:
    def __init__(self, code: str | None = None, lowercase: bool = False) -> None:
        self._lowercase = lowercase
        self._dotted_i = code is not None and Language(code).dotted_i
        tokeniser = _BLEU_TOKENISERS.get(code or "", "13a")
        self._metrics: dict[str, Any] = {
            "bleu": BLEU(lowercase=lowercase, tokenize=tokeniser, force=True),
            "chrf": CHRF(lowercase=lowercase),
        }

    def _plain(self, line: str) -> str:
        """Two spellings of the same text must not count as an error."""
        line = unicodedata.normalize("NFC", _MOSES_ESCAPE.sub(lambda m: html.unescape(m[0]), line))
        return lower(line, self._dotted_i) if self._lowercase else line

    def statistics(
        self, hypotheses: Sequence[str], references: Sequence[str]
    ) -> dict[str, list[int]]:
        """For each metric, counts that add up over the parts of a test set."""
        # sacreBLEU would silently score only as many lines as the shorter has.
        if len(hypotheses) != len(references) or not references:
            raise UserError(
                f"{len(hypotheses)} translations for {len(references)} references. "
                "Give one translation for each reference, and at least one."
            )
        plain = list(map(self._plain, hypotheses)), [list(map(self._plain, references))]
        return {
            name: list(map(sum, zip(*metric._extract_corpus_statistics(*plain), strict=True)))
            for name, metric in self._metrics.items()
        }

    def from_statistics(self, name: str, totals: Sequence[int]) -> float:
        return float(self._metrics[name]._compute_score_from_stats(totals).score)

    def score(self, hypotheses: Sequence[str], references: Sequence[str]) -> dict[str, Any]:
        result: dict[str, Any] = {
            name: round(self.from_statistics(name, totals), 2)
            for name, totals in self.statistics(hypotheses, references).items()
        }
        for name, metric in self._metrics.items():
            result[f"{name}_signature"] = str(metric.get_signature())
        return result
