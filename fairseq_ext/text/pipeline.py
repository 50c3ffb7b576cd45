"""One language on one side of a model: from masked text to words, and back."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from fairseq_ext.text.casing import Truecaser
from fairseq_ext.text.devanagari import Devanagari
from fairseq_ext.text.languages import Language
from fairseq_ext.text.marks import KEEP_CASE
from fairseq_ext.text.roman import Romaniser, Table
from fairseq_ext.text.tokenising import Tokeniser, detokenise

Side = Literal["source", "target"]
SIDES: tuple[Side, Side] = ("source", "target")


@dataclass(frozen=True)
class PipelineSettings:
    """All that is saved of a pipeline."""

    language: str
    side: Side
    script: str
    conversion: str = "original"
    names: list[str] | None = field(default=None, repr=False)
    roman_table: Table = field(default_factory=dict, repr=False)


class Pipeline:
    def __init__(self, settings: PipelineSettings) -> None:
        self.settings = settings
        self._language = Language(settings.language)
        self.tokenise = Tokeniser(settings.language, settings.script)
        names = settings.names
        self._caser = None if names is None else Truecaser(names, self._language.dotted_i)

    @functools.cached_property
    def _devanagari(self) -> Devanagari:
        return Devanagari(self.settings.script)

    @functools.cached_property
    def convert(self) -> Callable[[str], str]:
        """The change of script. A target's is reversible."""
        if self.settings.conversion == "roman":
            return Romaniser(self._language.alpha3, dict(self.settings.roman_table))
        if self.settings.conversion == "devanagari":
            is_source = self.settings.side == "source"
            return self._devanagari.fold if is_source else self._devanagari.convert
        return str

    def respell(self, tokenised: str) -> str:
        """Truecase and convert: the steps that come after learning from tokenised text."""
        return self.convert(self._caser.truecase(tokenised) if self._caser else tokenised)

    def encode(self, masked: str) -> str:
        return self.respell(self.tokenise(masked))

    def decode(self, words: str) -> str:
        if self.settings.conversion == "devanagari":
            words = self._devanagari.revert(words)
        if self._caser:
            words = self._caser.recase(words)
        return detokenise(" ".join(words.replace(KEEP_CASE, "").split()))
