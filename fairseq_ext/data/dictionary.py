"""Our vocabularies and text pipeline, in the forms that fairseq's commands call."""

import re
from typing import Any

from fairseq.data import Dictionary

from fairseq_ext.text import marks
from fairseq_ext.text.pipeline import Pipeline
from fairseq_ext.text.subwords import join_pieces
from fairseq_ext.text.vocabulary import SPECIALS, Vocabulary


class TargetDictionary(Dictionary):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        for symbol in vocabulary.symbols[len(SPECIALS) :]:
            self.add_symbol(symbol)


class _AsRead(str):
    """A source. fairseq passes it through the target's decoder, which must leave it alone."""


class SourceDictionary(TargetDictionary):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self._vocabulary = vocabulary

    def __getitem__(self, index: int) -> str:
        if index < len(self):
            return super().__getitem__(index)
        return marks.WORD_START + self._vocabulary.word(int(index))

    def string(self, *args: Any, **kwargs: Any) -> str:
        return _AsRead(super().string(*args, **kwargs))


class Detokeniser:
    """Stands where fairseq expects a tokeniser, and turns its H- lines into D- lines."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def encode(self, line: str) -> str:
        return line

    def decode(self, line: str) -> str:
        if isinstance(line, _AsRead):
            return line
        # Without a word's start, --remove-bpe has joined all the pieces but the bytes.
        pieces = line.split(" ") if marks.WORD_START in line else re.split("(<0x..>)", line)
        line = join_pieces(pieces)
        return marks.unescape(self._pipeline.decode(line))
