"""The symbols of one side of a model, and how each language's words map to them."""

import functools
import itertools
import string
from collections.abc import Iterable, Mapping, Sequence

from fairseq_ext.text.marks import WORD_START
from fairseq_ext.text.subwords import ALL_BYTES, Bpe, byte_pieces, join_pieces
from fairseq_ext.text.word_cache import WordCache

# In fairseq's order.
SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
BOS, PAD, EOS, UNK = range(len(SPECIALS))
NULL = "<null>"  # the source of a sentence that has none
_MOST_NEW_WORDS = 500_000


def language_tag(code: str) -> str:
    return f"<2{code}>"


def _cut(bpe: Bpe, spellings: Sequence[Sequence[int]], word: str) -> tuple[int, ...]:
    return tuple(n for piece in bpe.encode(word) for n in spellings[piece])


class Vocabulary:
    """A language with a BPE model in `models` is cut into subwords; any other into whole words.

    A subword that is not among the symbols is spelt out in letters or bytes. A word that is
    not gets an id past theirs, which holds only for this object, until it forgets its new words.
    """

    def __init__(self, symbols: Sequence[str], models: Mapping[str, Bpe]) -> None:
        self.symbols = list(symbols)
        self.models = dict(models)
        self.index = {symbol: number for number, symbol in enumerate(self.symbols)}
        self.first_word = next((n for n, s in enumerate(symbols) if s.startswith(WORD_START)), 0)
        self.new_words: list[str] = []
        cutters = {
            bpe: WordCache(functools.partial(_cut, bpe, list(map(self._spell, bpe.pieces()))))
            for bpe in set(models.values())
        }
        self._cutters = {code: cutters[bpe] for code, bpe in models.items()}

    def _spell(self, piece: str) -> list[int]:
        if piece in self.index:
            return [self.index[piece]]
        parts = list(piece) if len(piece) > 1 else byte_pieces(piece)
        return [number for part in parts for number in self._spell(part)]

    @classmethod
    def build(
        cls,
        models: Mapping[str, Bpe],
        words: Iterable[str],
        targets: Iterable[str],
        first: Sequence[str] = SPECIALS,
    ) -> Vocabulary:
        symbols = [*first, NULL, *map(language_tag, targets)]
        for bpe in dict.fromkeys(models.values()):
            symbols += bpe.pieces()
        # The prefix keeps a user's own "</s>" apart from ours.
        symbols += [WORD_START + word for word in words]
        return cls(list(dict.fromkeys(symbols)), models)

    @classmethod
    def for_writing(cls, bpe: Bpe, codes: Iterable[str], words: Iterable[str]) -> Vocabulary:
        """The part of a BPE that `words` need, as the output layer is a model's largest cost."""
        pieces, used = bpe.pieces(), set(bpe.encode(" ".join(words)))
        basic = {WORD_START, *string.printable, *ALL_BYTES}
        kept = [piece for number, piece in enumerate(pieces) if number in used or piece in basic]
        return cls(list(dict.fromkeys([*SPECIALS, *kept])), dict.fromkeys(codes, bpe))

    def encode(self, words: str, code: str) -> list[int]:
        """Ids, ending in EOS."""
        if code in self.models:
            cut = map(self._cutters[code].__getitem__, words.split())
            return [*itertools.chain.from_iterable(cut), EOS]
        return [*map(self.handle, words.split()), EOS]

    def handle(self, word: str) -> int:
        if WORD_START + word not in self.index:
            self.index[WORD_START + word] = len(self.symbols) + len(self.new_words)
            self.new_words.append(word)
        return self.index[WORD_START + word]

    def word(self, handle: int) -> str:
        past = handle - len(self.symbols)
        return self.new_words[past] if past >= 0 else self.symbols[handle].removeprefix(WORD_START)

    def forget_new_words(self) -> None:
        """Between jobs, so that a long-lived translator does not grow without end."""
        if len(self.new_words) > _MOST_NEW_WORDS:
            self.index = {symbol: number for number, symbol in enumerate(self.symbols)}
            self.new_words = []

    def decode(self, ids: Iterable[int]) -> str:
        size = len(self.symbols)
        pieces = (
            self.symbols[i] if i < size else WORD_START + self.word(i)
            for i in ids
            if i >= len(SPECIALS)
        )
        return join_pieces(list(pieces))
