"""Lines in batches: large ones from a file, and what there is so far from a slow writer."""

import queue
import threading
from collections.abc import Iterator
from pathlib import Path

from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.parallel import chunks

_MOST_LINES = 10_000
_MOST_CHARACTERS = 2_000_000
_PAUSE = 0.05  # seconds without a line, after which the writer is waiting for us


def read_batches(path: Path | None, encoding: str) -> Iterator[list[str]]:
    if path is not None:
        yield from chunks(read_lines(path, encoding), len, _MOST_LINES)
        return
    waiting: queue.Queue[str | Exception | None] = queue.Queue(_MOST_LINES)

    def read() -> None:
        try:
            for line in read_lines(None, encoding):
                waiting.put(line)
            waiting.put(None)
        except Exception as error:  # raised again below, in the caller's thread
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    batch: list[str] = []
    characters = 0
    while True:
        try:
            item = waiting.get(timeout=_PAUSE if batch else None)
        except queue.Empty:
            characters = _MOST_CHARACTERS
        else:
            if isinstance(item, Exception):
                raise item
            if item is None:
                break
            batch.append(item)
            characters += len(item)
        if len(batch) == _MOST_LINES or characters >= _MOST_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
