"""Cutting a stream of text into tokens, on every core.

The compiled cutters run on threads. The others hold the interpreter's lock, so they get processes.
"""

import os
import re
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import psutil

from glyph_hf.compiled.keys import Tokens
from glyph_hf.compiled.segmenter import CompiledSegmenter
from glyph_hf.io.identifiers import identifier_spans
from glyph_hf.models.segmentation import Segmenter

_CHUNK = 1 << 18  # characters that a worker cuts at once
_CHUNKS_PER_WORKER = 2  # in flight, so that none waits and memory is bounded
_SECONDS_BETWEEN_CHECKS = 0.2  # of whether the parent is alive
_LAST_BOUNDARY = re.compile(r".*[\s。，！？；、]", re.DOTALL)


def chunks(texts: Iterable[str], limit: int) -> Iterator[str]:
    """About `limit` characters at a time, ending where no word can go on."""
    waiting: list[str] = []
    size = 0
    for text in texts:
        for start in range(0, len(text), limit):
            waiting.append(text[start : start + limit])
            size += len(waiting[-1])
            if size >= limit:
                joined = "".join(waiting)
                end = _last_boundary(joined)
                yield joined[:end]
                waiting = [joined[end:]]
                size = len(joined) - end
    yield "".join(waiting)


def _last_boundary(text: str) -> int:
    """After its last newline, or else its last space or punctuation, or else at its end."""
    if "\n" in text:
        return text.rindex("\n") + 1
    boundary = _LAST_BOUNDARY.match(text)
    return boundary.end() if boundary else len(text)


class Chunk(NamedTuple):
    text: str  # normalised
    tokens: Tokens
    keys: np.ndarray  # of each token
    private: np.ndarray  # the numbers of the tokens that lie in an identifier


def _cut_chunk(segmenter: CompiledSegmenter, raw_text: str) -> Chunk:
    text = segmenter.normalize(raw_text)
    tokens = segmenter.cut(text)
    spans = np.array(list(identifier_spans(text)), np.intp).reshape(-1, 2)
    first_tokens = np.searchsorted(tokens.edges, spans[:, 0], "right") - 1
    token_stops = np.searchsorted(tokens.edges, spans[:, 1], "left")
    inside = np.concatenate([first_tokens[:0], *map(np.arange, first_tokens, token_stops)])
    return Chunk(text, tokens, tokens.keys(), private=np.unique(inside))


# In a worker process, the segmenter that it was started with.
_worker: dict[str, CompiledSegmenter] = {}


def _exit_with(parent: int) -> None:
    """A killed parent cannot stop its workers, so they watch it."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_CHECKS)
    os._exit(1)


def _start_worker(segmenter: CompiledSegmenter, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    _worker["segmenter"] = segmenter


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal, and is the parent's to handle."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _cut_in_worker(text: str) -> Chunk:
    return _cut_chunk(_worker["segmenter"], text)


def cut_texts(texts: Iterable[str], plain: Segmenter, threads: int) -> Iterator[Chunk]:
    """A chunk at a time, in order."""
    segmenter = CompiledSegmenter(plain)
    later_chunks = chunks(texts, _CHUNK)
    first_chunks = list(islice(later_chunks, 2))
    all_chunks = chain(first_chunks, later_chunks)
    if threads == 1 or len(first_chunks) == 1:
        yield from map(partial(_cut_chunk, segmenter), all_chunks)
    elif segmenter.frees_the_interpreter:
        segmenter.cut("")  # makes its tables, once for all the threads
        with ThreadPoolExecutor(threads) as pool:
            yield from _in_order(pool, partial(_cut_chunk, segmenter), all_chunks, threads)
    else:
        with _process_pool(segmenter, threads) as pool:
            yield from _in_order(pool, _cut_in_worker, all_chunks, threads)


def _process_pool(segmenter: CompiledSegmenter, workers: int) -> Any:
    # Unlike multiprocessing, loky neither forks threads nor runs the caller's script again.
    from loky import ProcessPoolExecutor

    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    return ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(segmenter, os.getpid()), env=one_thread
    )


def _in_order(
    pool: Executor, cut: Callable[[str], Chunk], texts: Iterable[str], workers: int
) -> Iterator[Chunk]:
    pending: deque[Future[Chunk]] = deque()
    for text in texts:
        with _interrupts_held():  # workers start here, and keep the mask
            pending.append(pool.submit(cut, text))
        if len(pending) > _CHUNKS_PER_WORKER * workers:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
