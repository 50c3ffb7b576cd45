"""JSON Lines, as a table whose headings are the keys."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.tables.table import Row, Table
from fairseq_ext.errors import UserError

_MOST_KEYS = 1000


def read_json_lines(path: Path, encoding: str) -> Table:
    keys: dict[str, None] = {}
    for line, record in _records(path, encoding):
        keys.update(dict.fromkeys(record))
        if len(keys) > _MOST_KEYS:
            raise UserError(
                f"{path}, line {line}: over {_MOST_KEYS:,} different keys. "
                "Give each line the same keys, one a language."
            )

    def read() -> Iterator[Row]:
        yield 0, list(keys)
        for line, record in _records(path, encoding):
            yield line, [record.get(key, "") for key in keys]

    return Table(str(path), read)


def _records(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, str]]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            try:
                # Numbers stay as they are spelt.
                record = json.loads(line, parse_int=str, parse_float=str, strict=False)
                cells = dict(_leaves(record, "")) if isinstance(record, dict) else None
            except ValueError, RecursionError:
                cells = None
            if cells is None:
                is_array = line.lstrip().startswith("[")
                raise UserError(
                    f"{path}, line {number}: not a JSON object. Write one a line, "
                    'such as {"kk": "Сәлем", "en": "Hello"}.'
                    + is_array
                    * " `jq -c '.[]'` does that to an array."
                )
            yield number, cells


def _leaves(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    """{"translation": {"kk": ...}} has the column translation.kk."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key.strip().lower()}.")
        elif isinstance(value, str):
            yield prefix + key.strip().lower(), value
