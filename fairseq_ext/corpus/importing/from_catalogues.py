"""Pairs from gettext's PO and MO files."""

import codecs
import contextlib
import io
import struct
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

from fairseq_ext.corpus.importing.found import Found, Options
from fairseq_ext.corpus.lines import open_bytes, read_raw_lines, suffix_of
from fairseq_ext.corpus.tables.headings import Undecided
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair, recognise

SUFFIXES = (".po", ".mo", ".gmo")
_FIELDS = ["msgid", "msgstr"]


def read_catalogue(path: Path, pair: Pair, options: Options) -> Found:
    catalogue = _read_po(path, options.encoding) if suffix_of(path) == ".po" else _read_mo(path)
    stated = recognise((catalogue.locale_identifier or "").partition("@")[0])
    if options.columns and sorted(options.columns) == _FIELDS:
        reverse = options.columns[0] == "msgstr"
    elif "en" in pair and (stated is None or stated.code in set(pair) - {"en"}):
        reverse = pair.target == "en"
    else:
        raise Undecided(
            f"{path} translates English into {stated.name if stated else 'an unnamed language'}, "
            f"which is not {pair}. Check --pair; if the file is {pair} after all, add --columns "
            "msgid,msgstr or --columns msgstr,msgid."
        )
    rows = (row[::-1] if reverse else row for row in _messages(catalogue))
    return Found(str(path), rows, guessed=stated is None)


def _messages(catalogue: Catalog) -> Iterator[tuple[str, str]]:
    for message in catalogue:
        if not message.id:
            continue  # the header
        ids, strings = (
            [each] if isinstance(each, str) else list(each or [""])
            for each in (message.id, "" if message.fuzzy else message.string)
        )
        yield ids[0], strings[0]
        if len(ids) > 1 and len(strings) > 1:
            yield ids[1], strings[-1]


def _read_po(path: Path, encoding: str) -> Catalog:
    try:
        if encoding == "utf-8":  # Babel decodes by the charset in the file's header
            with open_bytes(path) as stream, contextlib.suppress(UnicodeError, LookupError):
                lines = stream.read().removeprefix(codecs.BOM_UTF8).splitlines()
                return pofile.read_po(lines, abort_invalid=True)
        return pofile.read_po(read_raw_lines(path, encoding), abort_invalid=True)
    except (pofile.PoFileError, ValueError, LookupError) as error:
        raise UserError(
            f"{path}, line {getattr(error, 'lineno', 0) + 1}: not a valid PO file ({error}). "
            "`msgfmt --check` shows what to mend."
        ) from None


def _read_mo(path: Path) -> Catalog:
    with open_bytes(path) as stream:
        content = io.BytesIO(stream.read())
    try:
        return mofile.read_mo(content)
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise UserError(
            f"{path} is not a whole MO file ({error}). Compile it again, or import its PO file."
        ) from None
