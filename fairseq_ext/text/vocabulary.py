"""The symbols of one side of a model, and how each language's words map to them."""

from collections.abc import Iterable, Mapping, Sequence

from fairseq_ext.text.marks import WORD_START
from fairseq_ext.text.subwords import Bpe, join_pieces

# In fairseq's order.
SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
BOS, PAD, EOS, UNK = range(len(SPECIALS))


def language_tag(code: str) -> str:
    return f"<2{code}>"


class Vocabulary:
    """A language with a BPE model in `models` is cut into subwords; any other into whole words."""

    def __init__(self, symbols: Sequence[str], models: Mapping[str, Bpe]) -> None:
        self.symbols = list(symbols)
        self.models = dict(models)
        self.index = {symbol: number for number, symbol in enumerate(self.symbols)}
        numbering = {bpe: [self.index[p] for p in bpe.pieces()] for bpe in set(models.values())}
        self._numbering = {code: numbering[bpe] for code, bpe in models.items()}

    @classmethod
    def build(
        cls, models: Mapping[str, Bpe], words: Iterable[str], targets: Iterable[str]
    ) -> "Vocabulary":
        symbols = [*SPECIALS, *map(language_tag, targets)]
        for bpe in dict.fromkeys(models.values()):
            symbols += bpe.pieces()
        # The prefix keeps a user's own "</s>" apart from ours.
        symbols += [WORD_START + word for word in words]
        return cls(list(dict.fromkeys(symbols)), models)

    def encode(self, words: str, code: str) -> list[int]:
        """Ids, ending in EOS."""
        if code in self.models:
            ids = list(map(self._numbering[code].__getitem__, self.models[code].encode(words)))
        else:
            ids = [self.index.get(WORD_START + word, UNK) for word in words.split()]
        ids.append(EOS)
        return ids

    def decode(self, ids: Iterable[int]) -> str:
        return join_pieces([self.symbols[i] for i in ids if i >= len(SPECIALS)])
