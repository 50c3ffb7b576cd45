"""Raw text in, finished text out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import torch

from fairseq_ext.corpus.lines import LONGEST_LINE
from fairseq_ext.corpus.manifest import Manifest, open_folder, weights_path
from fairseq_ext.decoding.bounds import forbidden_symbols, length_bound
from fairseq_ext.decoding.model_folder import load_network
from fairseq_ext.decoding.search import beam_search
from fairseq_ext.errors import UserError
from fairseq_ext.modules.network import Network
from fairseq_ext.text.codec import Codec, Source
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.sentences import join_parts, split_line
from fairseq_ext.text.vocabulary import PAD

WIDEST_BEAM = 100
# Source tokens times beam, and hypotheses, in a batch.
_BATCH_TOKENS, _BATCH_ROWS = 24_000, 1000
# In units: lines that are never split, and sentences that always are.
_ALWAYS_WHOLE, _NEVER_WHOLE = 16, 256


class Translator:
    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        codec: Codec,
        networks: Sequence[Network],
        device: str,
    ) -> None:
        self._folder, self._manifest, self._codec = folder, manifest, codec
        self._networks = [network.to(device) for network in networks]
        self._forbidden = forbidden_symbols(codec).to(device)

    @classmethod
    def load(cls, folder: str | os.PathLike[str], device: str | None = None) -> "Translator":
        """Open a model folder, on a GPU if there is one."""
        folder = Path(folder)
        manifest, codec = open_folder(folder)
        if not manifest.members:
            raise UserError(
                f"{folder} is prepared data, not a model. Make one with "
                f"`fairseq-ext pack {folder} CHECKPOINT --out MODEL`."
            )
        paths = [weights_path(folder, number) for number in range(len(manifest.members))]
        networks = [load_network(path, codec)[0] for path in paths]
        device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        try:
            return cls(folder, manifest, codec, networks, device)
        except (RuntimeError, AssertionError) as error:  # the second: torch has no CUDA
            raise UserError(
                f"cannot use the device {device} ({error}). Try --device cpu."
            ) from None

    @property
    def pairs(self) -> list[Pair]:
        return list(self._manifest.pairs)

    def pair(self, source: str | None = None, target: str | None = None) -> Pair:
        """The model's first pair that fits the languages given."""
        return self._manifest.choose_pair(source, target, self._folder)

    def translate(
        self,
        lines: Iterable[str],
        source: str | None = None,
        target: str | None = None,
        beam: int = 5,
    ) -> list[str]:
        """One translation for each line, in order."""
        if isinstance(lines, str):
            raise UserError("translate takes a list of lines. For one line, pass [line].")
        if not 1 <= beam <= WIDEST_BEAM:
            raise UserError(f"a beam of {beam} is out of range. Use 1 to {WIDEST_BEAM}.")
        pair = self.pair(source, target)
        parts = [self._split(line, number, pair) for number, line in enumerate(lines, 1)]
        inputs = {ids for line in parts for part, ids in line if part.has_words}
        outputs = dict(self._search(sorted(inputs, key=lambda ids: (len(ids), ids)), pair, beam))
        return [
            join_parts(
                self._codec.decode_target(outputs.get(ids, []), pair.target, part)
                for part, ids in line
            )
            for line in parts
        ]

    def _split(self, line: str, number: int, pair: Pair) -> list[tuple[Source, tuple[int, ...]]]:
        if len(line) > LONGEST_LINE:
            raise UserError(f"line {number} is longer than {LONGEST_LINE:,} characters. Split it.")

        def encode(text: str) -> tuple[Source, tuple[int, ...]]:
            source = self._codec.read_source(text)
            return source, tuple(self._codec.encode_source(source, pair.source))

        # A model cuts short what is longer than it has been taught.
        facts = self._manifest.pairs[pair]
        longest = min(max(facts.longest_length, _ALWAYS_WHOLE), _NEVER_WHOLE)
        source, ids = encode(line)
        if len(ids) <= min(max(facts.usual_length, _ALWAYS_WHOLE), longest):
            return [(source, ids)]
        pieces = split_line(source.text, pair.source, lambda text: len(encode(text)[1]) <= longest)
        return list(map(encode, pieces))

    def _search(
        self, inputs: Sequence[tuple[int, ...]], pair: Pair, beam: int
    ) -> Iterator[tuple[tuple[int, ...], list[int]]]:
        device = self._forbidden.device
        slope, offset = length_bound(self._manifest)
        for batch in _batches(inputs, beam):
            width = len(batch[-1])
            source = torch.tensor(
                [[*ids, *[PAD] * (width - len(ids))] for ids in batch], device=device
            )
            languages = [
                source.new_full((len(batch),), self._codec.languages.index(code)) for code in pair
            ]
            limits = (slope * (source != PAD).sum(1) + offset).long()
            found = beam_search(self._networks, source, languages, self._forbidden, limits, beam)
            yield from zip(batch, (hypotheses[0].tokens for hypotheses in found), strict=True)


def _batches(by_length: Sequence[tuple[int, ...]], beam: int) -> Iterator[list[tuple[int, ...]]]:
    batch: list[tuple[int, ...]] = []
    for ids in by_length:
        rows = (len(batch) + 1) * beam
        if batch and (rows > _BATCH_ROWS or rows * len(ids) > _BATCH_TOKENS):
            yield batch
            batch = []
        batch.append(ids)
    if batch:
        yield batch
