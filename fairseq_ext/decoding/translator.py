"""Raw text in, finished text out."""

import heapq
import itertools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from fairseq_ext.corpus.lines import LONGEST_LINE
from fairseq_ext.corpus.manifest import Manifest, exported_path, open_model, weights_path
from fairseq_ext.decoding.engine import Engine, Found, Ids
from fairseq_ext.errors import UserError
from fairseq_ext.text.codec import Codec, Source
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.sentences import join_parts, split_line
lazy from fairseq_ext.decoding.exported import ExportedEngine, has_gpu
lazy from fairseq_ext.decoding.torch_engine import TorchEngine

WIDEST_BEAM = 100
# In units: lines that are never split, and sentences that always are.
_ALWAYS_WHOLE, LONGEST_PART = 16, 256
_PARAMETERS_FOR_A_GPU = 20_000_000  # a smaller model is done before torch has started
Parts = list[tuple[Source, Ids]]


class Translation(NamedTuple):
    text: str
    score: float  # the log-probability over the length, to the power of the length penalty


class Translator:
    def __init__(self, folder: Path, manifest: Manifest, codec: Codec, engine: Engine) -> None:
        self._folder, self._manifest, self.codec, self.engine = folder, manifest, codec, engine
        # A student has learnt to find its teacher's best translation without a search.
        self.beam = 1 if manifest.settings.get("distilled") else 5

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], device: str | None = None, precision: str = "auto"
    ) -> Translator:
        """Open a model folder. A `precision` of bf16 or fp32 runs torch, not the export."""
        if precision not in ("auto", "bf16", "fp32"):
            raise UserError(f"there is no precision {precision!r}. Use auto, bf16 or fp32.")
        folder = Path(folder)
        manifest, codec = open_model(folder)
        if precision == "auto" and exported_path(folder).is_dir():
            is_large = manifest.members[0]["parameters"] > _PARAMETERS_FOR_A_GPU
            wants_gpu = device != "cpu" if device else is_large and has_gpu()
            if not (wants_gpu and weights_path(folder, 0).exists()):
                return cls(folder, manifest, codec, ExportedEngine(folder, manifest, codec, device))
        return cls(folder, manifest, codec, TorchEngine(folder, manifest, codec, device, precision))

    @property
    def pairs(self) -> list[Pair]:
        return list(self._manifest.pairs)

    def route(self, source: str | None = None, target: str | None = None) -> list[Pair]:
        """The model's first pair that fits the languages given, or two that meet in a third."""
        return self._manifest.route(source, target, self._folder)

    def translate(
        self,
        lines: Iterable[str],
        source: str | None = None,
        target: str | None = None,
        beam: int | None = None,
    ) -> list[str]:
        """One translation for each line, in order. The beam is 5, or 1 for a student."""
        return [found[0].text for found in self.nbest(lines, 1, source, target, beam)]

    def nbest(
        self,
        lines: Iterable[str],
        count: int,
        source: str | None = None,
        target: str | None = None,
        beam: int | None = None,
    ) -> list[list[Translation]]:
        """Up to `count` different translations for each line, best first."""
        if isinstance(lines, str):
            raise UserError("translate takes a list of lines. For one line, pass [line].")
        beam = max(self.beam, count) if beam is None else beam
        if not 1 <= count <= beam <= WIDEST_BEAM:
            raise UserError(
                f"a beam of {beam} for {count} best is out of range. Use 1 to {WIDEST_BEAM}, and a "
                "beam at least as wide as the list."
            )
        *before, pair = self.route(source, target)
        for first in before:
            lines = self.translate(lines, *first, beam)
        self.codec.vocabularies["source"].forget_new_words()
        numbered, parts, searches = enumerate(lines, 1), [], []
        asked: set[Ids] = set()
        while window := list(itertools.islice(numbered, self.engine.window)):
            own = [self._split(line, number, pair) for number, line in window]
            new = {ids for line in own for _, ids in line if ids} - asked
            searches.append(self.engine.search(list(new), pair, beam, count))
            parts += own
            asked |= new
        found: dict[Ids, Found] = {(): [([], 0.0)]}
        arriving = itertools.chain.from_iterable(searches)
        results = []
        for line in parts:
            for _, ids in line:
                while ids not in found:
                    found.update([next(arriving)])
            results.append(self._finish(line, found, pair.target, count))
        return results

    def _split(self, line: str, number: int, pair: Pair) -> Parts:
        """A part that needs no model has no ids."""
        if len(line) > LONGEST_LINE:
            raise UserError(f"line {number} is longer than {LONGEST_LINE:,} characters. Split it.")

        def encode(text: str) -> tuple[Source, Ids]:
            source = self.codec.read_source(text)
            return source, tuple(self.codec.encode_source(source, pair.source))

        # A model cuts short what is longer than it has been taught.
        facts = self._manifest.pairs[pair]
        longest = min(max(facts.longest_length, _ALWAYS_WHOLE), LONGEST_PART)
        parts = [encode(line)]
        if len(parts[0][1]) > min(max(facts.usual_length, _ALWAYS_WHOLE), longest):
            known = {parts[0][0].text: parts[0]}

            def part(text: str) -> tuple[Source, Ids]:
                return known.get(text) or known.setdefault(text, encode(text))

            pieces = split_line(parts[0][0].text, pair.source, lambda t: len(part(t)[1]) <= longest)
            parts = list(map(part, pieces))
        return [(source, ids if source.has_words else ()) for source, ids in parts]

    def _finish(
        self, parts: Parts, found: dict[Ids, Found], code: str, count: int
    ) -> list[Translation]:
        choices = [
            [
                (self.codec.decode_target(tokens, code, source), score)
                for tokens, score in found[ids]
            ]
            for source, ids in parts
        ]
        texts: dict[str, float] = {}
        for chosen in _best_combinations(choices, count):
            score = sum(score for _, score in chosen) / max(len(chosen), 1)
            texts.setdefault(join_parts(text for text, _ in chosen), score)
        return list(itertools.starmap(Translation, texts.items()))


def _best_combinations(
    choices: Sequence[Sequence[tuple[str, float]]], count: int
) -> list[list[tuple[str, float]]]:
    """A choice for each part, by the sum of their scores."""
    # Each is what it loses against the best, and the parts at which it departs from that.
    best: list[tuple[float, dict[int, int]]] = [(0.0, {})]
    for part, own in enumerate(choices if count > 1 else []):
        others = (
            (loss + own[0][1] - own[rank][1], {**ranks, part: rank})
            for loss, ranks in best
            for rank in range(1, len(own))
        )
        best = heapq.nsmallest(count, [*best, *others], key=lambda each: each[0])
    return [[own[ranks.get(part, 0)] for part, own in enumerate(choices)] for _, ranks in best]
