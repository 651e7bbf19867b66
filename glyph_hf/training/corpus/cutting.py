"""Cutting a stream of text into numbered words, on every core."""

import os
import re
import signal
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

import numpy as np
import psutil

from glyph_hf.io.identifiers import identifier_spans
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.vectors.numbering import Cut, cut_text

BREAK = -1  # between paragraphs
GAP = -2  # where punctuation or a blank was dropped
_UNMET = -3  # a token that has no id yet
_CHUNK = 1 << 20  # characters that a worker cuts at once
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


class WordIds:
    """Numbers the words of a stream of cut texts as they first appear."""

    def __init__(self, segmenter: Segmenter) -> None:
        self.words: list[str] = []
        self._keeps = segmenter.keeps
        self._by_key: dict[int, int] = {}

    def of(self, cut: Cut) -> np.ndarray:
        """The id of each distinct token. One that is no word gets `GAP` or `BREAK`."""
        ids = np.fromiter(map(self._by_key.get, cut.keys.tolist(), repeat(_UNMET)), np.int32)
        unmet = np.flatnonzero(ids == _UNMET)
        new_ids = list(map(self._new_id, cut.spelled(unmet)))
        ids[unmet] = new_ids
        self._by_key.update(zip(cut.keys[unmet].tolist(), new_ids, strict=True))
        return ids

    def _new_id(self, token: str) -> int:
        if not self._keeps(token):
            return BREAK if "\n" in token else GAP
        self.words.append(token)
        return len(self.words) - 1


class Chunk(NamedTuple):
    cut: Cut
    private: np.ndarray  # the tokens that lie in an identifier, as numbers among the distinct ones


def _cut_chunk(segmenter: Segmenter, text: str) -> Chunk:
    cut = cut_text(segmenter, text)
    spans = np.array(list(identifier_spans(cut.text)), np.intp).reshape(-1, 2)
    if not len(spans):
        return Chunk(cut, cut.numbers[:0])
    distinct_lengths = cut.ends - cut.starts
    token_ends = distinct_lengths[cut.numbers].cumsum()
    first_tokens = np.searchsorted(token_ends, spans[:, 0], "right")
    last_tokens = np.searchsorted(token_ends, spans[:, 1], "left")
    tokens_of_spans = list(map(np.arange, first_tokens, last_tokens + 1))
    inside = np.unique(np.concatenate(tokens_of_spans))
    return Chunk(cut, cut.numbers[inside])


_worker: dict[str, Segmenter] = {}  # in a worker process, the segmenter that it was started with


def _exit_with(parent: int) -> None:
    """A killed parent cannot stop its workers, so they watch it."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_CHECKS)
    os._exit(1)


def _start_worker(segmenter: Segmenter, parent: int) -> None:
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


def cut_texts(texts: Iterable[str], segmenter: Segmenter, threads: int) -> Iterator[Chunk]:
    """A chunk at a time, in order."""
    later_chunks = chunks(texts, _CHUNK)
    first_chunks = list(islice(later_chunks, 2))
    all_chunks = chain(first_chunks, later_chunks)
    if threads == 1 or len(first_chunks) == 1:
        yield from (_cut_chunk(segmenter, chunk) for chunk in all_chunks)
    else:
        yield from _cut_in_workers(all_chunks, segmenter, threads)


def _cut_in_workers(texts: Iterable[str], segmenter: Segmenter, threads: int) -> Iterator[Chunk]:
    # Unlike multiprocessing, loky neither forks threads nor runs the caller's script again.
    from loky import ProcessPoolExecutor

    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    pool = ProcessPoolExecutor(
        threads, initializer=_start_worker, initargs=(segmenter, os.getpid()), env=one_thread
    )
    pending: deque[Any] = deque()
    try:
        for text in texts:
            with _interrupts_held():  # workers start here, and keep the mask
                pending.append(pool.submit(_cut_in_worker, text))
            if len(pending) > _CHUNKS_PER_WORKER * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown()
