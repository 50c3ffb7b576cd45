"""What a model of a prepared folder is built for, and what its search may write."""

import torch
from torch import Tensor

from fairseq_ext.corpus.manifest import Manifest
from fairseq_ext.modules.shape import Symbols
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.vocabulary import PAD, UNK, language_tag


def symbols_of(codec: Codec) -> Symbols:
    source, target = codec.vocabularies["source"], codec.vocabularies["target"]
    tags = [source.index.get(language_tag(code), UNK) for code in codec.languages]
    return Symbols(
        len(source.symbols),
        len(target.symbols),
        codec.shares_vocabulary,
        PAD,
        tags,
        codec.fingerprint,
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
