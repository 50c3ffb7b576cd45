"""The language table: one canonical code a language, and what each library calls it."""

import functools
import re
from dataclasses import dataclass
from typing import NamedTuple

import langcodes
lazy from langcodes.data_dicts import LIKELY_SUBTAGS
lazy from qq import Database

from fairseq_ext.errors import UserError

# Latin-script languages in which I and İ are the capitals of ı and i.
_DOTTED_I = frozenset({"tr", "az", "crh", "gag", "tt", "kk"})


@dataclass(frozen=True)
class Language:
    """`code` is the shortest ISO 639 code, which is also the name that sacremoses uses."""

    code: str

    @property
    def _tag(self) -> langcodes.Language:
        return langcodes.Language.get(self.code, normalize=False)

    @property
    def alpha3(self) -> str:
        """The ISO 639-3 code. uroman ignores any other without a word."""
        return self._tag.to_alpha3()

    @property
    def name(self) -> str:
        name = self._tag.language_name("en")
        return self.code if name.startswith("Unknown language") else name

    @property
    def script(self) -> str | None:
        """The ISO 15924 code of the usual script, where CLDR knows it."""
        return self._tag.maximize().script if self.code in LIKELY_SUBTAGS else None

    @property
    def dotted_i(self) -> bool:
        return self.code in _DOTTED_I

    @property
    def family(self) -> list[str]:
        """Glottolog's groups, widest first. Takes seconds to load: keep it out of translation."""
        try:
            languoid = Database.load().guess(self.alpha3)
        except KeyError:
            return []
        return [group.name for group in reversed(languoid.family_tree) if group.name]


class Pair(NamedTuple):
    """A direction of translation, as two canonical codes."""

    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


@functools.lru_cache(maxsize=1024)
def recognise(spelling: str) -> Language | None:
    """The language meant by `kk`, `KAZ`, `kaz_Cyrl`, `kk-KZ`, `Kazakh` or `қазақ тілі`."""
    spelling = spelling.strip()
    if not spelling:
        return None
    if langcodes.tag_is_valid(spelling):
        tag = langcodes.Language.get(spelling)
    else:
        try:
            tag = langcodes.find(spelling)
        except LookupError:
            return None
        # `find` also accepts anything that merely starts with a name.
        if spelling.casefold() not in (tag.language_name().casefold(), tag.autonym().casefold()):
            return None
    code = tag.prefer_macrolanguage().language
    return Language(code) if code and code.isalpha() else None


def stated_script(spelling: str) -> str | None:
    """The Beng of `mni_Beng`."""
    return langcodes.Language.get(spelling).script if langcodes.tag_is_valid(spelling) else None


def mentioned(label: str) -> set[str]:
    """The languages in a heading or file name, such as `text_kk` or `Kazakh (Cyrillic)`."""
    found = map(recognise, [label, *re.split(r"[\s\d_.,:;/()\[\]-]+", label)])
    return {each.code for each in found if each}


def language(spelling: str) -> Language:
    found = recognise(spelling)
    if found is None:
        raise UserError(
            f"unknown language {spelling!r}. Give an ISO 639 code such as kk or kaz; "
            "for a language without one, pick a code from qaa to qtz."
        )
    return found


def parse_pair(spelling: str) -> Pair:
    halves = spelling.split("-")
    if len(halves) != 2:
        raise UserError(f"{spelling!r} is not a pair. Write it as SOURCE-TARGET, such as kk-en.")
    pair = Pair(language(halves[0]).code, language(halves[1]).code)
    if pair.source == pair.target:
        raise UserError(f"the pair {spelling!r} names one language twice. Give two languages.")
    return pair


def parse_pairs(spelling: str) -> list[Pair]:
    """Comma-separated pairs, in order, each once."""
    return list(dict.fromkeys(parse_pair(part) for part in spelling.strip(", ").split(",")))
