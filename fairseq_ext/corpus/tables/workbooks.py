"""Excel's xlsx."""

import functools
import io
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from fairseq_ext.corpus.lines import open_bytes
from fairseq_ext.corpus.tables.table import Row, Table
from fairseq_ext.errors import UserError

LARGEST = 2 << 30  # bytes, unzipped


def _damaged(name: object, error: Exception) -> UserError:
    return UserError(
        f"{name} is not a whole xlsx workbook ({error}). Save it again as xlsx or CSV."
    )


def open_workbook(path: Path, **options: bool) -> Any:
    with open_bytes(path) as stream:
        content = io.BytesIO(stream.read(LARGEST))
    try:
        if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) <= LARGEST:
            with warnings.catch_warnings():  # of styles and extensions, which hold no text
                warnings.simplefilter("ignore")
                return openpyxl.load_workbook(content, **options)
    except Exception as error:  # zip, XML and openpyxl each have their own
        raise _damaged(path, error) from None
    raise UserError(
        f"{path} unzips to over {LARGEST >> 30} GB. Save it as CSV, which has no limit."
    )


def read_sheets(path: Path) -> list[Table]:
    """A formula gives its last value."""
    sheets = open_workbook(path, read_only=True, data_only=True).worksheets
    names = [f"{path}, sheet {sheet.title!r}" for sheet in sheets]
    return [
        Table(name, functools.partial(_rows, sheet, name))
        for sheet, name in zip(sheets, names, strict=True)
    ]


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs declare a size that cuts rows off
    try:
        for line, cells in enumerate(sheet.iter_rows(), 1):
            yield line, list(map(_text, cells))
    except (SyntaxError, ValueError, LookupError, zipfile.BadZipFile) as error:
        raise _damaged(name, error) from None


def _text(cell: Any) -> str:
    if cell.value is None or cell.data_type == "e":  # such as #N/A
        return ""
    text = str(cell.value)
    return text.removesuffix(" 00:00:00") if cell.data_type == "d" else str(unescape(text))
