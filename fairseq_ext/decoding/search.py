"""Beam search over one network or an ensemble. It finds what fairseq's finds, with less work."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from fairseq_ext.modules.network import History, Network
from fairseq_ext.text.vocabulary import EOS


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
        self._memories = [network.encode(source, *languages) for network in networks]
        self._histories = [History() for _ in networks]

    def log_probabilities(self, tokens: Tensor) -> Tensor:
        each = [
            (network.step(tokens, memory, history) @ network.output_weight.T).float().log_softmax(1)
            for network, memory, history in zip(
                self._networks, self._memories, self._histories, strict=True
            )
        ]
        return each[0] if len(each) == 1 else torch.stack(each).logsumexp(0) - math.log(len(each))

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        for history in self._histories:
            history.reorder(rows)
        if sentences is not None:
            self._memories = [memory.select(sentences) for memory in self._memories]


@torch.inference_mode()
def beam_search(
    networks: Sequence[Network],
    source: Tensor,
    languages: Sequence[Tensor],
    forbidden: Tensor,
    limits: Tensor,
    beam: int,
    length_penalty: float = 1.0,
) -> list[list[Hypothesis]]:
    """Up to `beam` hypotheses for each sentence, best first.

    `languages` has the source and the target language of each sentence; `forbidden` is
    languages x V, to add to log-probabilities; `limits` has each sentence's most tokens.
    """
    ensemble = _Ensemble(networks, source, languages)
    device, size = source.device, forbidden.shape[1]
    results: list[list[Hypothesis]] = [[] for _ in source]
    # Of the B sentences still searched, each with W hypotheses:
    alive = torch.arange(len(source), device=device)
    wanted = torch.full_like(alive, beam)
    tokens = torch.full((len(source), 1), EOS, device=device)  # B * W x steps
    totals = torch.zeros(len(source), 1, device=device)
    only_eos = torch.full((size,), -torch.inf, device=device).index_fill_(0, tokens[0], 0)

    for step in range(int(limits.max()) + 1):
        scores = ensemble.log_probabilities(tokens[:, -1]).view(len(alive), -1, size)
        width = scores.shape[1]
        at_limit = limits[alive] <= step
        allowed = torch.where(at_limit[:, None], only_eos, forbidden[languages[1][alive]])
        if step == 0:
            allowed[:, EOS] = -torch.inf
        scores += allowed[:, None]
        scores += totals[:, -1].view(-1, width, 1)

        # Each hypothesis can end once, so this many candidates leave a full beam that goes on.
        best, places = scores.flatten(1).topk(min(beam + width, width * size))
        words = places % size
        rows = places // size + torch.arange(len(alive), device=device)[:, None] * width
        ends = (words == EOS) & best.isfinite()
        ending = ends[:, :beam] & (ends[:, :beam].cumsum(1) <= wanted[:, None])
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
                score = total / (step + 1) ** length_penalty
                results[sentence].append(Hypothesis([*prefix, EOS], [*sums, total], score))
            wanted = wanted - ending.sum(1)

        going = ((wanted > 0) & ~at_limit).nonzero()[:, 0]
        if not len(going):
            break
        ranks = ends[going].byte().argsort(stable=True)[:, :beam]
        rows, words, best = (each[going].gather(1, ranks).flatten() for each in (rows, words, best))
        ensemble.keep(rows, going if len(going) < len(alive) else None)
        tokens = torch.cat([tokens[rows], words[:, None]], 1)
        totals = torch.cat([totals[rows], best[:, None]], 1)
        alive, wanted = alive[going], wanted[going]
    return [sorted(found, key=lambda hypothesis: -hypothesis.score) for found in results]
