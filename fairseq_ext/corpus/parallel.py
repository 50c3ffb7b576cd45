"""An ordered map over every core that holds only a few chunks in memory."""

import itertools
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any

lazy import joblib

_CHUNK_ITEMS = 2000
_CHUNK_CHARACTERS = 2_000_000
_worker: Callable[[Any], Any]


def usable_cores() -> int:
    return min(joblib.cpu_count(), int(os.environ.get("FAIRSEQ_EXT_WORKERS", 16)))


def chunks[Item](
    items: Iterable[Item], size: Callable[[Item], int], most: int = _CHUNK_ITEMS
) -> Iterator[list[Item]]:
    chunk: list[Item] = []
    characters = 0
    for item in items:
        chunk.append(item)
        characters += size(item)
        if len(chunk) == most or characters > _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _end_with_the_parent() -> None:
    """A killed parent's workers would wait for ever, and keep its output open."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start(make_worker: Callable[[], Callable[[Any], Any]]) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    _worker = make_worker()


def _work(job: object) -> object:
    return _worker(job)


def parallel_map[Item, Result](
    make_worker: Callable[[], Callable[[Item], Result]], jobs: Iterable[Item]
) -> Iterator[tuple[Item, Result]]:
    """Each job with its result. A process makes its worker once, so its caches last."""
    jobs = iter(jobs)
    cores = usable_cores()
    first = list(itertools.islice(jobs, 2 * cores))
    if len(first) < 4 or cores == 1:  # not worth starting processes for
        worker = make_worker()
        yield from ((job, worker(job)) for job in itertools.chain(first, jobs))
        return
    with ProcessPoolExecutor(cores, initializer=_start, initargs=(make_worker,)) as pool:
        pending: deque[tuple[Item, Future[Any]]] = deque()
        for job in itertools.chain(first, jobs):
            pending.append((job, pool.submit(_work, job)))
            if len(pending) > 2 * cores:
                done, future = pending.popleft()
                yield done, future.result()
        yield from ((job, future.result()) for job, future in pending)
