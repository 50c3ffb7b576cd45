"""What a model of a prepared folder is built for, and what its search may write."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from fairseq_ext.corpus.manifest import Manifest
from fairseq_ext.modules.shape import Symbols, Words
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.vocabulary import UNK, language_tag


def symbols_of(codec: Codec, word_counts: Callable[[], Mapping[str, int]] = dict) -> Symbols:
    """`word_counts` is called only by a network that has yet to choose its n-grams."""
    source, target = codec.vocabularies["source"], codec.vocabularies["target"]
    return Symbols(
        source=len(source.symbols),
        target=len(target.symbols),
        shared=codec.shares_vocabulary,
        tags=[source.index.get(language_tag(code), UNK) for code in codec.languages],
        fingerprint=codec.fingerprint,
        words=None if source.models else Words(source.first_word, source.word, word_counts),
    )


def forbidden_symbols(codec: Codec) -> Tensor:
    """Languages x V. A language is written only in the symbols of its own training text.

    That keeps out <unk>, tags, and the letters of the other languages of a shared vocabulary.
    """
    size = len(codec.vocabularies["target"].symbols)
    forbidden = torch.full((len(codec.languages), size), -torch.inf)
    for code, ids in codec.written.items():
        forbidden[codec.languages.index(code), ids] = 0
    return forbidden


def length_bound(manifest: Manifest) -> tuple[float, int]:
    """(a, b): a translation has at most a * source + b tokens. Only loops reach it."""
    return 2 * max(1.0, *(facts.length_ratio for facts in manifest.pairs.values())), 10
