"""Our own search over a model folder's networks: for ensembles, SDE, the LSTM and GPUs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from fairseq_ext.compat import tune_memory
from fairseq_ext.corpus.manifest import Manifest, weights_path
from fairseq_ext.decoding.bounds import allowed_symbols
from fairseq_ext.decoding.checkpoints import load_network
from fairseq_ext.decoding.engine import Found, Ids, batches
from fairseq_ext.decoding.search import BATCH_ROWS, beam_search
from fairseq_ext.errors import UserError
from fairseq_ext.modules.products import search_arithmetic
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.vocabulary import PAD

_BATCH_TOKENS = 24_000  # of the sources, times the beam


class TorchEngine:
    window = 10_000

    def __init__(
        self, folder: Path, manifest: Manifest, codec: Codec, device: str | None, precision: str
    ) -> None:
        tune_memory()
        self._precision, self._penalty = precision, manifest.length_penalty
        self._languages, self._bound = codec.languages, manifest.length_bound
        paths = [weights_path(folder, number) for number in range(len(manifest.members))]
        networks = [load_network(path, codec)[0] for path in paths]
        device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        try:
            self._networks = [network.to(device) for network in networks]
        except (RuntimeError, AssertionError) as error:  # the second: torch has no CUDA
            raise UserError(
                f"cannot use the device {device} ({error}). Try --device cpu."
            ) from None
        self._allowed = allowed_symbols(codec).to(device)

    def search(
        self, inputs: Sequence[Ids], pair: Pair, beam: int, count: int
    ) -> Iterator[tuple[Ids, Found]]:
        device, (slope, offset) = self._allowed.device, self._bound
        for batch in batches(inputs, BATCH_ROWS // beam, _BATCH_TOKENS // beam):
            rows = [[*ids, *[PAD] * (len(batch[-1]) - len(ids))] for ids in batch]
            source = torch.tensor(rows, device=device)
            languages = [source.new_full((len(batch),), self._languages.index(c)) for c in pair]
            limits = (slope * (source != PAD).sum(1) + offset).long()
            with search_arithmetic(self._precision, self._networks[0]):
                found = beam_search(
                    self._networks,
                    source,
                    languages,
                    self._allowed,
                    limits,
                    beam,
                    self._penalty,
                    best_only=count == 1,
                )
            for ids, hypotheses in zip(batch, found, strict=True):
                yield ids, [(each.tokens[:-1], each.score) for each in hypotheses[:count]]
