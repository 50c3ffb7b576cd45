"""The task's flags, turned into the training batches of each epoch."""

import functools
import logging
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from fairseq.data.iterators import EpochBatchIterator

from fairseq_ext.data.augmenting import Augmenter
from fairseq_ext.data.dataset import PairsDataset
from fairseq_ext.data.sampling import Epochs, Finish, shares
from fairseq_ext.errors import UserError
from fairseq_ext.tasks.config import MultilingualConcatConfig, sampling_of
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.languages import Pair

logger = logging.getLogger(__name__)


class TrainingBatches:
    def __init__(self, cfg: MultilingualConcatConfig, dataset: PairsDataset, codec: Codec) -> None:
        self.dataset = dataset
        rates = cfg.split_source, cfg.split_target
        self.augment = Augmenter(codec, rates, cfg.join_share, cfg.hide_target)
        self._cfg = cfg
        self._epochs: Epochs | None = None

    def iterator(self, request: Mapping[str, Any]) -> EpochBatchIterator:
        """`request` has the arguments of fairseq's `get_batch_iterator`."""
        self._epochs = self._epochs or self._plan(request)
        return EpochBatchIterator(
            self.dataset,
            self.dataset.collater,
            self._epochs.batches(request["epoch"]),
            disable_shuffling=True,  # the finish must stay last
            # fairseq's reading thread aborts the process if it is busy when training ends.
            buffer_size=0,
            **{
                name: request[name]
                for name in ("seed", "num_shards", "shard_id", "num_workers", "epoch")
            },
        )

    def _plan(self, request: Mapping[str, Any]) -> Epochs:
        cfg, dataset = self._cfg, self.dataset
        usable = (dataset.source_lengths <= cfg.max_source_positions) & (
            dataset.target_lengths <= cfg.max_target_positions
        )
        bounds = zip(dataset.offsets, dataset.offsets[1:], strict=False)
        pools = [start + np.flatnonzero(usable[start:end]) for start, end in bounds]
        for part, pool in zip(dataset.parts, pools, strict=True):
            if not len(pool):
                raise UserError(
                    f"every training pair of {part.pair} is too long. "
                    "Raise --max-source-positions and --max-target-positions."
                )
        # A pair's real and synthetic parts divide its share by their sizes.
        sizes = Counter[Pair]()
        for part, pool in zip(dataset.parts, pools, strict=True):
            sizes[part.pair] += len(pool)
        by_pair = dict(
            zip(sizes, shares([*sizes.values()], *sampling_of(cfg, len(sizes))), strict=True)
        )
        pair_shares = np.array(
            [
                by_pair[p.pair] * len(pool) / sizes[p.pair]
                for p, pool in zip(dataset.parts, pools, strict=True)
            ]
        )
        for part, pool, share in zip(dataset.parts, pools, pair_shares, strict=True):
            logger.info(
                "%s: %d of %d pairs, %.1f%% of each epoch",
                *(part.pair, len(pool), len(part.source), 100 * share),
            )
        batcher = functools.partial(
            dataset.batch_by_size,
            max_tokens=request["max_tokens"],
            max_sentences=request["max_sentences"],
            required_batch_size_multiple=request["required_batch_size_multiple"],
        )
        finish = None
        if cfg.finish_share:
            first_update = round((1 - cfg.finish_share) * cfg.max_update)
            finish = Finish(first_update, cfg.update_freq[0] * request["num_shards"])
        return Epochs(pools, pair_shares, dataset.sizes, batcher, request["seed"], finish)
