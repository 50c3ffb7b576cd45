"""Which target units each source unit is translated by, as far as counting can tell."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
lazy from scipy import sparse

from fairseq_ext.corpus.binary import Sentences
from fairseq_ext.corpus.manifest import ids_path
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.pipeline import SIDES

_MOST_TOKENS = 500_000  # of a pair


def associations(folder: Path, pairs: Iterable[Pair], codec: Codec) -> Any:
    """Sparse, source units x target units: the squared cosine of the lines that they occur in."""
    sides: list[list[Any]] = [[], []]
    for pair in pairs:
        both = [Sentences.read(ids_path(folder, "train", pair, code)) for code in pair]
        step = -(-len(both[0].ids) // _MOST_TOKENS)
        for own, side, text in zip(sides, SIDES, both, strict=True):
            lines = np.arange(0, len(text), step)
            ids = text.padded(lines, int(text.lengths[lines].max()), -1)
            rows, columns = np.nonzero(ids >= 0)
            shape = len(lines), len(codec.vocabularies[side].symbols)
            own.append(sparse.csr_matrix((np.ones(len(rows)), (rows, ids[rows, columns])), shape))
    source, target = (sparse.vstack(own).sign() for own in sides)
    scales = (sparse.diags(1 / np.maximum(each.sum(0).A1, 1)) for each in (source, target))
    return next(scales) @ (source.T @ target).power(2) @ next(scales)
