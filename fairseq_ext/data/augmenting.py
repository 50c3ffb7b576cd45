"""Training batches that differ each time: units cut in two or hidden, and short pairs joined.

fairseq seeds torch with the update's number, so a resumed run draws the same.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from fairseq_ext.data.dataset import previous_tokens
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.marks import JOINER, WORD_START
from fairseq_ext.text.pipeline import SIDES
from fairseq_ext.text.subwords import ALL_BYTES
from fairseq_ext.text.vocabulary import EOS, PAD, SPECIALS, UNK, Vocabulary

_ROUNDS = 2  # so that a half can be cut again
_LONGEST_JOINED = 40  # units; longer sentences teach length well enough


def _compact(ids: Tensor) -> Tensor:
    """With the padding moved to the right."""
    is_padding = ids == PAD
    width = int((~is_padding).sum(1).max())
    return ids.gather(1, is_padding.byte().argsort(stable=True))[:, :width]


class Splitter:
    """Subword sampling on ids, so that the text need not be cut again for each epoch.

    A model that meets frequent words in pieces learns to read, and to copy, rare ones.
    """

    def __init__(self, vocabulary: Vocabulary, rate: float) -> None:
        index, self._rate = vocabulary.index, rate
        units = {piece for bpe in set(vocabulary.models.values()) for piece in bpe.pieces()}
        units -= {*ALL_BYTES, *SPECIALS}
        firsts = units - {WORD_START, WORD_START + JOINER}  # a bare mark would teach nothing
        ways = [
            [
                (index[unit[:cut]], index[unit[cut:]])
                for cut in range(1, len(unit) if unit in units else 0)
                if unit[:cut] in firsts and unit[:cut] in index and unit[cut:] in index
            ]
            for unit in vocabulary.symbols
        ]
        self._counts = torch.tensor(list(map(len, ways)))
        self._starts = self._counts.cumsum(0) - self._counts
        self._halves = torch.tensor([way for own in ways for way in own]).long().view(-1, 2)

    def __call__(self, ids: Tensor) -> Tensor:
        for _ in range(_ROUNDS if len(self._halves) else 0):
            draws, counts = torch.rand(ids.shape) / self._rate, self._counts[ids]
            cut = (draws < 1) & (counts > 0)
            both = torch.stack([ids, torch.full_like(ids, PAD)], 2)
            both[cut] = self._halves[(self._starts[ids] + (draws * counts).long())[cut]]
            ids = _compact(both.flatten(1))
        return ids


def join_pairs(source: Tensor, target: Tensor, languages: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each two rows of the same languages as one (Nguyen et al. 2021). An odd one stays alone."""
    firsts, seconds = [], []
    for own in languages.unique(dim=0):
        rows = (languages == own).all(1).nonzero()[:, 0].tolist()
        firsts += [len(source)] * (len(rows) % 2) + rows[len(rows) % 2 :: 2]
        seconds += rows[1 - len(rows) % 2 :: 2]

    def joined(ids: Tensor) -> Tensor:
        open_ended = torch.cat([ids.masked_fill(ids == EOS, PAD), torch.full_like(ids[:1], PAD)])
        return _compact(torch.cat([open_ended[firsts], ids[seconds]], 1))

    return joined(source), joined(target), languages[seconds]


class Augmenter:
    def __init__(
        self, codec: Codec, split_rates: Sequence[float], join_share: float, hidden_share: float
    ) -> None:
        """`split_rates` are the source's and the target's."""
        both = zip(SIDES, split_rates, strict=True)
        self._splitters = [Splitter(codec.vocabularies[s], p) if p else None for s, p in both]
        self._join_share, self._hidden_share = join_share, hidden_share

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        if not (self._join_share or self._hidden_share or any(self._splitters)):
            return batch
        inputs, device = batch["net_input"], batch["target"].device
        sides = [inputs["src_tokens"].cpu(), batch["target"].cpu()]
        languages = torch.stack([inputs["src_langs"], inputs["tgt_langs"]], 1).cpu()
        if torch.rand(1) < self._join_share and sides[0].shape[1] < _LONGEST_JOINED:
            *sides, languages = join_pairs(sides[0], sides[1], languages)
        source, target = (
            (split(ids) if split else ids).to(device)
            for split, ids in zip(self._splitters, sides, strict=True)
        )
        previous = previous_tokens(target)
        hidden = torch.rand(previous.shape, device=device) < self._hidden_share
        inputs = {
            "src_tokens": source,
            "src_lengths": (source != PAD).sum(1),
            "src_langs": languages[:, 0].to(device),
            "tgt_langs": languages[:, 1].to(device),
            "prev_output_tokens": previous.masked_fill_(hidden & (previous > UNK), UNK),
        }
        return {
            **batch,
            "net_input": inputs,
            "target": target,
            "ntokens": int((target != PAD).sum()),
        }
