"""Start a network from one of other vocabularies: rows go by their names, not their places."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
lazy from scipy import sparse
lazy from sklearn.feature_extraction.text import TfidfVectorizer
lazy from sklearn.neighbors import NearestNeighbors
lazy from sklearn.preprocessing import normalize

from fairseq_ext.modules.embedding import Lookup
from fairseq_ext.modules.network import Network
from fairseq_ext.modules.sde import SpeltWords
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.pipeline import Side

_NEIGHBOURS = 4
_MEANING = 1.5  # its weight against spelling


@torch.no_grad()
def inherit(
    network: Network, codec: Codec, parent: Network, known: Codec, associations: Callable[[], Any]
) -> int:
    """`known` is the parent's codec. Returns how many tensors were taken.

    `associations` gives, for each source unit, the target units that it goes with.
    """
    if codec.fingerprint == known.fingerprint:
        return network.start_from(parent)
    taken = network.start_from(parent, leave_out=("fingerprint", "spellings"))
    theirs = dict(parent.named_modules(remove_duplicate=False))
    for name, table in network.named_modules():
        old = theirs.get(name)
        side: Side = "source" if name.startswith("source") else "target"
        if isinstance(table, SpeltWords) and isinstance(old, SpeltWords):
            _inherit_ngrams(table, old)
            if table.encoding.specific is not None and old.encoding.specific is not None:
                _inherit_languages(
                    table.encoding.specific, codec, old.encoding.specific, known, side
                )
        elif not (isinstance(table, Lookup) and isinstance(old, Lookup)):
            continue
        elif name.endswith("languages"):
            _inherit_languages(table.weight, codec, old.weight, known, side)
        elif not name.endswith("positions"):
            names, old_names = (each.vocabularies[side].symbols for each in (codec, known))
            if new := _copy(table.weight, names, old.weight, old_names):
                meanings = associations() if side == "source" else None
                _start_from_alike(table.weight, new, names, meanings)
    return taken


def _copy(rows: Tensor, names: Sequence[str], old: Tensor, old_names: Sequence[str]) -> list[int]:
    """Returns the rows that the parent lacks."""
    if rows.shape[1:] != old.shape[1:]:
        return []
    places = {name: row for row, name in enumerate(old_names)}
    found = [row for row, name in enumerate(names) if name in places]
    rows[found] = old[[places[names[row]] for row in found]]
    return [row for row, name in enumerate(names) if name not in places]


def _start_from_alike(table: Tensor, new: list[int], names: Sequence[str], meanings: Any) -> None:
    """Each new row becomes a mean of the old ones that are spelt, and translated, most like it."""
    features = TfidfVectorizer(analyzer="char", ngram_range=(1, 4)).fit_transform(names)
    if meanings is not None:
        features = sparse.hstack([features, _MEANING * normalize(meanings)], "csr")
    old = torch.tensor(sorted(set(range(len(names))) - set(new)))
    search = NearestNeighbors(n_neighbors=_NEIGHBOURS, metric="cosine").fit(features[old.numpy()])
    distances, rows = map(torch.from_numpy, search.kneighbors(features[new]))
    weights = nn.functional.normalize((1 - distances).float() ** 2 + 1e-6, p=1)
    table[new] = (weights[..., None] * table[old[rows]]).sum(1)


def _inherit_languages(rows: Tensor, codec: Codec, old: Tensor, known: Codec, side: Side) -> None:
    """A language that is new on this side starts as the mean of those that were there."""
    codes = [code for own, code in known.pipelines if own == side]
    trained = old[list(map(known.languages.index, codes))]
    if new := _copy(rows, codec.languages, trained, codes):
        rows[new] = trained.mean(0)


def _inherit_ngrams(table: SpeltWords, old: SpeltWords) -> None:
    """A new n-gram starts as what the parent read it as: the unknown one."""
    old_names, rows = old.row_names(), table.encoding.ngrams
    if new := _copy(rows, table.row_names(), old.encoding.ngrams, old_names):
        rows[new] = old.encoding.ngrams[old_names.index(SpeltWords.UNKNOWN)]
