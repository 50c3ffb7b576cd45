"""Search by CTranslate2, over the exported part of a model folder. It loads no torch."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import ctranslate2

from fairseq_ext.corpus.manifest import Manifest, exported_path
from fairseq_ext.corpus.parallel import usable_cores
from fairseq_ext.decoding.engine import Found, Ids, batches
from fairseq_ext.errors import UserError
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.vocabulary import UNK

FEATURE = "￨"  # CTranslate2 reads what follows it in a token as that token's feature
# Hypotheses, and source tokens times beam, in a batch. Larger ones fall out of the cache.
_BATCH_ROWS, _BATCH_TOKENS = 160, 4000
POSITIONS = 1024  # no line is given to a model in parts of over 256 units
_LENGTH_STEP = 4


def token_names(symbols: Sequence[str]) -> list[str]:
    return [symbol.replace(FEATURE, "<U+FFE8>") for symbol in symbols]


def has_gpu() -> bool:
    return bool(ctranslate2.get_cuda_device_count())


class ExportedEngine:
    window = 2500  # it searches one window while Python encodes the next

    def __init__(self, folder: Path, manifest: Manifest, codec: Codec, device: str | None) -> None:
        self._folder, self._device, self._bound = folder, device or "cpu", manifest.length_bound
        self._penalty = manifest.length_penalty
        self._names = token_names(codec.vocabularies["source"].symbols)
        targets = token_names(codec.vocabularies["target"].symbols)
        self._target_ids = {name: number for number, name in enumerate(targets)}
        self._model = functools.cache(self._load)
        self._model(next(iter(manifest.pairs)).target)

    def _load(self, target: str) -> Any:
        path, (kind, _, index) = exported_path(self._folder, target), self._device.partition(":")
        try:
            return ctranslate2.Translator(
                str(path),
                kind,
                device_index=int(index or 0),
                inter_threads=usable_cores() if kind == "cpu" else 1,
                intra_threads=1,
                max_queued_batches=-1,
            )
        except (RuntimeError, ValueError, MemoryError) as error:
            raise UserError(
                f"{path} cannot be loaded on the device {self._device} ({error}). Check --device; "
                "or remove the folder above it, and run `fairseq-ext export` again."
            ) from None

    def search(
        self, inputs: Sequence[Ids], pair: Pair, beam: int, count: int
    ) -> Iterator[tuple[Ids, Found]]:
        ending, (slope, offset) = FEATURE + pair.source, self._bound
        names = {
            n: self._names[n if n < len(self._names) else UNK] + ending
            for n in set(itertools.chain.from_iterable(inputs))
        }
        waiting: list[tuple[Ids, Any]] = []
        # A batch has one length bound, which must not depend on the lines beside a line.
        by_length = itertools.groupby(
            sorted(inputs, key=len, reverse=True), lambda ids: len(ids) + -len(ids) % _LENGTH_STEP
        )
        for length, group in by_length:
            for batch in batches(list(group), _BATCH_ROWS // beam, _BATCH_TOKENS // beam):
                results = self._model(pair.target).translate_batch(
                    [list(map(names.__getitem__, ids)) for ids in batch],
                    beam_size=beam,
                    length_penalty=self._penalty,
                    num_hypotheses=count,
                    return_scores=True,
                    disable_unk=True,
                    max_input_length=0,
                    max_decoding_length=min(int(slope * length + offset), POSITIONS),
                    asynchronous=True,
                )
                waiting += zip(batch, results, strict=True)
        return ((ids, self._read(each.result())) for ids, each in waiting)

    def _read(self, result: Any) -> Found:
        ids = (list(map(self._target_ids.__getitem__, tokens)) for tokens in result.hypotheses)
        return list(zip(ids, result.scores, strict=True))
