"""One dataset over any number of pairs. An item is its index; a batch is gathered at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data import FairseqDataset

from fairseq_ext.compat import batch_every_item
from fairseq_ext.corpus.binary import Integers, Sentences
from fairseq_ext.corpus.folders import HELD_OUT
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import ids_path, raw_path
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.vocabulary import EOS, PAD, Vocabulary


@dataclass
class Part:
    pair: Pair
    source: Sentences
    target: Sentences | None = None
    # Of dev and test sets:
    raw_sources: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path, split: str, pair: Pair, vocabulary: Vocabulary) -> Part:
        """`vocabulary` is the source's."""
        source = Sentences.read(ids_path(folder, split, pair, pair.source), vocabulary)
        part = cls(pair, source, Sentences.read(ids_path(folder, split, pair, pair.target)))
        if split in HELD_OUT:
            part.raw_sources, part.references = (
                list(read_lines(raw_path(folder, split, pair, code))) for code in pair
            )
        return part


def previous_tokens(target: torch.Tensor) -> torch.Tensor:
    """What the decoder reads: EOS, then all of the target but its own EOS."""
    previous = target.roll(1, 1).masked_fill_(target == PAD, PAD)
    previous[:, 0] = EOS
    return previous


class PairsDataset(FairseqDataset):
    def __init__(
        self, parts: Sequence[Part], languages: Sequence[str], constraints: Any = None
    ) -> None:
        self.parts = parts
        self.offsets = np.cumsum([0, *(len(part.source) for part in parts)])
        self.source_lengths = np.concatenate([part.source.lengths for part in parts])
        self.target_lengths = np.concatenate(
            [(part.target or part.source).lengths for part in parts]
        )
        self.sizes = np.maximum(self.source_lengths, self.target_lengths)
        self._languages = np.array([[languages.index(code) for code in p.pair] for p in parts])
        self._constraints = constraints

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> int:
        return index

    def num_tokens(self, index: int) -> int:
        return int(self.sizes[index])

    size = num_tokens

    def locate(self, indices: Integers) -> tuple[Integers, Integers]:
        """The part of each item, and its line there."""
        parts = np.searchsorted(self.offsets, indices, side="right") - 1
        return parts, indices - self.offsets[parts]

    def lines(self, indices: torch.Tensor) -> list[tuple[Part, int]]:
        parts, lines = self.locate(indices.cpu().numpy())
        return [(self.parts[part], int(line)) for part, line in zip(parts, lines, strict=True)]

    def ordered_indices(self) -> Integers:
        return np.argsort(self.sizes, kind="stable")

    def batch_by_size(
        self,
        indices: Integers,
        max_tokens: int | None = None,
        max_sentences: int | None = None,
        required_batch_size_multiple: int = 1,
    ) -> list[Integers]:
        # A sentence longer than --max-tokens gets a batch to itself; fairseq would stop.
        sizes = self.sizes[indices].clip(1, max_tokens).astype(np.int64)
        limits = max_tokens, max_sentences, required_batch_size_multiple
        return batch_every_item(indices, sizes, *limits)

    def collater(self, samples: Sequence[int]) -> dict[str, Any]:
        if not len(samples):
            return {}
        indices = np.asarray(samples, dtype=np.int64)
        parts, lines = self.locate(indices)

        def gather(sides: Sequence[Any], lengths: Integers) -> torch.Tensor:
            padded = np.empty((len(indices), lengths[indices].max()), np.int64)
            for part in np.unique(parts).tolist():
                padded[parts == part] = sides[part].padded(
                    lines[parts == part], padded.shape[1], PAD
                )
            return torch.from_numpy(padded)

        languages = torch.from_numpy(self._languages[parts])
        inputs = {
            "src_tokens": gather([part.source for part in self.parts], self.source_lengths),
            "src_lengths": torch.from_numpy(self.source_lengths[indices]).long(),
            "src_langs": languages[:, 0],
            "tgt_langs": languages[:, 1],
        }
        batch = {
            "id": torch.from_numpy(indices),
            "nsentences": len(indices),
            "ntokens": int(self.target_lengths[indices].sum()),
            "net_input": inputs,
            "target": None,
        }
        if self.parts[0].target is not None:
            batch["target"] = target = gather([p.target for p in self.parts], self.target_lengths)
            inputs["prev_output_tokens"] = previous_tokens(target)
        if self._constraints is not None:
            batch["constraints"] = self._constraints[indices]
        return batch
