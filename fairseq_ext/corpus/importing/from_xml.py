"""Pairs from TMX, and from XLIFF 1.2 and 2."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from fairseq_ext.corpus.importing.found import Found, Options
from fairseq_ext.corpus.lines import open_bytes
from fairseq_ext.corpus.tables.headings import Undecided
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair, recognise

SUFFIXES = (".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".xml")
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NATIVE_CODE = ("bpt", "ept", "ph", "it", "ut")  # their text is the document's own markup
_MARKERS = ("mrk", "hi", "sub", "sm", "em")  # notes of the translator's tool
_UNTRANSLATED = ("new", "needs-translation")
_UNNAMED = "?"

Unit = dict[str, str]  # text by language


def read_xml(path: Path, pair: Pair, options: Options) -> Found:
    seen: set[str] = set()
    units = _units(path, options.encoding)
    for unit in units:
        seen.update(unit)
        if _row(unit, pair):
            rest = (_row(each, pair) for each in itertools.chain([unit], units))
            return Found(str(path), filter(None, rest), guessed=_UNNAMED in unit)
    raise Undecided(
        f"{path} has no TMX or XLIFF unit in both {pair.source} and {pair.target} (its languages: "
        f"{', '.join(sorted(seen)) or 'none'}). Check --pair, and the file's language attributes."
    )


def _row(unit: Unit, pair: Pair) -> list[str] | None:
    """XLIFF need not name its target language."""
    missing = [code for code in pair if code not in unit]
    if len(missing) > (_UNNAMED in unit):
        return None
    return [unit[code if code in unit else _UNNAMED] for code in pair]


def _units(path: Path, encoding: str) -> Iterator[Unit]:
    with open_bytes(path) as stream:
        try:
            for _, element in etree.iterparse(
                stream,
                tag=["{*}tu", "{*}trans-unit", "{*}segment"],
                encoding=None if encoding == "utf-8" else encoding,  # XML declares its own
                resolve_entities="internal",
                no_network=True,
                remove_comments=True,
                remove_pis=True,
            ):
                yield _memory_unit(element) if _name(element) == "tu" else _xliff_unit(element)
                element.clear()
                for done in (element, element.getparent()):
                    while done is not None and done.getprevious() is not None:
                        del done.getparent()[0]
        except (etree.XMLSyntaxError, LookupError) as error:
            raise UserError(
                f"{path}, line {getattr(error, 'lineno', 1) or 1}: not well-formed XML "
                f"({getattr(error, 'msg', error)}). Export it again, or name its encoding with "
                "--encoding. External entities are never read."
            ) from None


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _code(spelling: str | None) -> str:
    found = recognise(spelling or "")
    return found.code if found else spelling or _UNNAMED


def _memory_unit(element: Any) -> Unit:
    unit: Unit = {}
    for variant in element.iterfind("{*}tuv"):
        code = _code(variant.get(_LANG) or variant.get("lang") or "und")
        unit.setdefault(code, _text(variant.find("{*}seg")))
    return unit


def _xliff_unit(element: Any) -> Unit:
    unit = {}
    for side, attributes in (
        ("target", ("target-language", "trgLang")),
        ("source", ("source-language", "srcLang")),
    ):
        node = element.find("{*}" + side)
        declared = (above.get(name) for above in element.iterancestors() for name in attributes)
        own = None if node is None else node.get(_LANG)
        code = _code(own or next(filter(None, declared), None))
        unit[code] = "" if node is None or node.get("state") in _UNTRANSLATED else _text(node)
    return unit


def _text(element: Any) -> str:
    if element is None:
        return ""
    return str(element.text or "") + "".join(_inline(each) + (each.tail or "") for each in element)


def _inline(element: Any) -> str:
    """An inline element as text that the pipeline will protect as a tag or placeholder."""
    name, inner = _name(element), _text(element)
    if name in _MARKERS or (name in _NATIVE_CODE and inner):
        return inner
    if equivalent := element.get("equiv-text") or element.get("equiv"):
        return str(equivalent)
    opening = name + (f' id="{element.get("id")}"' if element.get("id") else "")
    return f"<{opening}>{inner}</{name}>" if inner else f"<{opening}/>"
