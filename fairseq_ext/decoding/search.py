"""Beam search over one network or an ensemble. It is fairseq's, with less work and one change.

fairseq stops once `beam` hypotheses have ended, though they may all be cut short and the one that
goes on is far better. Here the search lasts as long as such a one leads.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from fairseq_ext.modules.network import History, Network
from fairseq_ext.modules.products import product, product_dtype
from fairseq_ext.text.vocabulary import EOS

BATCH_ROWS = 1000  # hypotheses; more fall out of a processor's cache
_GROUP = 32  # symbols


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # ending in EOS
    totals: list[float]  # the log-probability up to each token
    score: float


class _Ensemble:
    def __init__(
        self, networks: Sequence[Network], source: Tensor, languages: Sequence[Tensor]
    ) -> None:
        self._networks = networks
        self._weights = [n.output_weight.to(product_dtype(n.output_weight)) for n in networks]
        self._memories = [network.encode(source, *languages) for network in networks]
        self._histories = [History() for _ in networks]

    def probabilities(self, tokens: Tensor) -> Tensor:
        """Summed over the members."""
        each = (
            product(network.step(tokens, memory, history), weight).softmax(1, dtype=torch.float32)
            for network, weight, memory, history in zip(
                self._networks, self._weights, self._memories, self._histories, strict=True
            )
        )
        return functools.reduce(Tensor.add_, each)

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        for history in self._histories:
            history.reorder(rows)
        if sentences is not None:
            self._memories = [memory.select(sentences) for memory in self._memories]


def _best(chances: Tensor, allowed: Tensor, totals: Tensor, count: int) -> tuple[Tensor, ...]:
    """Each sentence's best continuations: their totals, hypotheses and symbols.

    `chances` is B x W x V. Top-k is slow, so it looks only in the groups with the best maxima.
    """
    sentences, width, size = chances.shape
    groups = -(-size // _GROUP)
    padded = chances.new_empty(sentences, width, _GROUP * groups)
    padded[..., size:] = 0
    torch.mul(chances, allowed[:, None], out=padded[..., :size])
    # A group is every so-many-th symbol, so that its maximum is one of vectors.
    maxima = padded.view(sentences, width, _GROUP, groups).amax(2).log_().add_(totals[..., None])
    chosen = maxima.flatten(1).topk(min(count, width * groups), sorted=False).indices
    rows = chosen // groups
    symbols = (chosen % groups)[..., None] + torch.arange(_GROUP, device=rows.device) * groups
    places = (rows[..., None] * (_GROUP * groups) + symbols).flatten(1)
    inside = padded.flatten(1).gather(1, places).view(symbols.shape).log_()
    best, ranks = (
        inside.add_(totals.gather(1, rows)[..., None]).flatten(1).topk(min(count, places.shape[1]))
    )
    return (
        best,
        rows.gather(1, ranks // _GROUP),
        symbols.flatten(1).gather(1, ranks).clamp_(max=size - 1),
    )


@torch.no_grad()
def beam_search(
    networks: Sequence[Network],
    source: Tensor,
    languages: Sequence[Tensor],
    allowed: Tensor,
    limits: Tensor,
    beam: int,
    length_penalty: float = 1.0,
    best_only: bool = False,
) -> list[list[Hypothesis]]:
    """Up to `beam` hypotheses for each sentence, best first.

    `languages` has the source and the target language of each sentence; `allowed` is
    languages x V, of ones and zeros; `limits` has each sentence's most tokens.
    With `best_only`, a sentence's search ends as soon as its first hypothesis is certain.
    """
    ensemble = _Ensemble(networks, source, languages)
    device, size = source.device, allowed.shape[1]
    results: list[list[Hypothesis]] = [[] for _ in source]
    # Of the B sentences still searched, each with W hypotheses:
    alive = torch.arange(len(source), device=device)
    wanted = torch.full_like(alive, beam)
    tokens = torch.full((len(source), 1), EOS, device=device)  # B * W x steps
    totals = torch.zeros(len(source), 1, device=device)
    only_eos = torch.zeros(size, device=device).index_fill_(0, tokens[0], 1)
    # Totals only fall, so the best that a hypothesis can score is its total over this.
    divisors = (limits + 1) ** max(length_penalty, 0.0)
    records = torch.full((len(source),), -torch.inf, device=device)
    shortest = int(limits.min())

    for step in range(int(limits.max()) + 1):
        chances = ensemble.probabilities(tokens[:, -1]).view(len(alive), -1, size)
        width = chances.shape[1]
        at_limit, usable = limits[alive] <= step, allowed[languages[1][alive]]
        if step >= shortest:
            usable[at_limit] = only_eos
            chances[..., EOS].clamp_(min=torch.finfo().tiny)
        if step == 0:
            usable[:, EOS] = 0
        # Each hypothesis can end once, so this many candidates leave a full beam that goes on.
        so_far = totals[:, -1].view(-1, width) - math.log(len(networks))
        best, rows, words = _best(chances, usable, so_far, beam + width)
        rows += torch.arange(len(alive), device=device)[:, None] * width
        ends = (words == EOS) & best.isfinite()
        divisor = (step + 1) ** length_penalty
        scores = best / divisor
        ending = ends & ((ends.cumsum(1) <= wanted[:, None]) | (scores > records[alive, None]))
        ending = ending[:, :beam]
        if ending.any():
            owners, ranks = ending.nonzero(as_tuple=True)
            ended = rows[owners, ranks]
            for sentence, prefix, sums, total in zip(
                alive[owners].tolist(),
                tokens[ended, 1:].tolist(),
                totals[ended, 1:].tolist(),
                best[owners, ranks].tolist(),
                strict=True,
            ):
                score = total / divisor
                results[sentence].append(Hypothesis([*prefix, EOS], [*sums, total], score))
            wanted = wanted - ending.sum(1)
            records.scatter_reduce_(0, alive[owners], scores[owners, ranks], "amax")

        leader, record = best.masked_fill(ends, -torch.inf).amax(1), records[alive]
        is_open = ((wanted > 0) | (leader / divisor > record)) & ~at_limit
        if best_only:
            is_open &= leader / divisors[alive] > record
        going = is_open.nonzero()[:, 0]
        if not len(going):
            break
        ranks = ends[going].byte().argsort(stable=True)[:, :beam]
        rows, words, best = (each[going].gather(1, ranks).flatten() for each in (rows, words, best))
        ensemble.keep(rows, going if len(going) < len(alive) else None)
        tokens = torch.cat([tokens[rows], words[:, None]], 1)
        totals = torch.cat([totals[rows], best[:, None]], 1)
        alive, wanted = alive[going], wanted[going]
    return [sorted(found, key=lambda hypothesis: -hypothesis.score)[:beam] for found in results]
