"""Soft Decoupled Encoding (Wang et al. 2019): a word's embedding, computed from its spelling."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fairseq_ext.modules.products import ROW_MULTIPLE
from fairseq_ext.modules.shape import Shape, Words
from fairseq_ext.text.ngrams import frequent_ngrams, ngrams

_WORDS_REMEMBERED = 1 << 19


class SoftDecoupledEncoding(nn.Module):
    """Equations 1 to 4 of Briakou and Carpuat (2019), for bags of n-grams."""

    def __init__(self, rows: int, dim: int, languages: int, latent: int, specific: str) -> None:
        super().__init__()
        self.ngrams = _uniform(rows, dim)
        self.latent = _uniform(latent, dim) if latent else None
        # One parameter, so that distributed training never sees an unused language's.
        self.specific = None if specific == "none" else _uniform(languages, dim, dim)
        if self.specific is not None and specific == "identity":
            self.specific.data.zero_()
        self._is_residual = specific == "identity"

    def matrices(self) -> Tensor:
        """L x D x D.

        Adam moves all D x D entries at once, which wipes out a plain identity in a few updates.
        So the identity is fixed, and what is learned on top of it is scaled down.
        """
        assert self.specific is not None
        if not self._is_residual:
            return self.specific
        dim = self.specific.shape[1]
        return torch.eye(dim, device=self.specific.device) + self.specific / dim

    def forward(self, rows: Tensor, offsets: Tensor, languages: Tensor) -> Tensor:
        """Word n has the n-grams `rows[offsets[n]:offsets[n + 1]]`. `languages` is sorted."""
        x = functional.embedding_bag(rows, self.ngrams, offsets, mode="sum").tanh()  # 1
        if self.specific is not None:
            groups = x.split(torch.bincount(languages, minlength=len(self.specific)).tolist())
            # In full precision: bf16 would compile a kernel for each size of group.
            with torch.autocast(x.device.type, enabled=False):
                x = torch.cat(list(map(torch.mm, groups, self.matrices(), strict=True))).tanh()  # 2
        if self.latent is not None:
            filled = functional.pad(x, (0, 0, 0, -len(x) % ROW_MULTIPLE))
            x = x + ((filled @ self.latent.T).softmax(1) @ self.latent)[: len(x)]  # 3 and 4
        return x


def _uniform(*size: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(size).uniform_(-0.1, 0.1))


class SpeltWords(nn.Module):
    """Embeds word ids, once for each distinct word of a batch.

    The rows are: a symbol without a spelling each, one for all unknown n-grams, an n-gram each.
    """

    UNKNOWN = " "
    spellings: Tensor

    def __init__(self, shape: Shape, words: Words, languages: int, scale: float) -> None:
        super().__init__()
        self._words, self._order, self._scale = words, shape.sde_order, scale
        rows = words.first + 1 + shape.sde_ngrams
        self.encoding = SoftDecoupledEncoding(
            rows, shape.embed_dim, languages, shape.sde_latent, shape.sde_specific
        )
        self.encoding.ngrams.data[words.first] = 0  # training may never meet an unknown n-gram
        # The n-grams as code points, so that they travel with the weights. Learned on first use.
        self.register_buffer("spellings", torch.zeros(shape.sde_ngrams, self._order).int())
        self._bag: Callable[[int], Any] | None = None

    def _load_from_state_dict(self, *args: Any, **kwargs: Any) -> None:
        self._bag = None
        super()._load_from_state_dict(*args, **kwargs)

    def row_names(self) -> list[str]:
        """Those with a space are no n-grams."""
        words, order, text = self._words, self._order, f"<U{self._order}"
        if not self.spellings.any():
            learned = np.array(frequent_ngrams(words.counts(), order, len(self.spellings)), text)
            self.spellings[: len(learned)] = torch.from_numpy(learned.view("<i4")).view(-1, order)
        symbols = (f" {words.spelling(number)}" for number in range(words.first))
        return [*symbols, self.UNKNOWN, *self.spellings.cpu().numpy().view(text)[:, 0].tolist()]

    def _make_bag(self) -> Callable[[int], Any]:
        words, order = self._words, self._order
        index = {name: row for row, name in enumerate(self.row_names())}

        @functools.lru_cache(_WORDS_REMEMBERED)
        def spelt(word: str) -> Any:
            return np.fromiter((index.get(each, words.first) for each in ngrams(word, order)), "i4")

        return lambda n: np.array([n], "i4") if n < words.first else spelt(words.spelling(n))

    def forward(self, ids: Tensor, languages: Tensor) -> Tensor:
        self._bag = self._bag or self._make_bag()
        distinct, places = torch.unique(languages << 32 | ids, return_inverse=True)
        bags = list(map(self._bag, (distinct & 0xFFFFFFFF).tolist()))
        offsets = np.cumsum([0, *map(len, bags[:-1])], dtype=np.int32)
        rows, starts = (torch.from_numpy(a).to(ids.device) for a in (np.concatenate(bags), offsets))
        embedded = self.encoding(rows, starts, distinct >> 32) * self._scale
        return functional.embedding(places, embedded)
