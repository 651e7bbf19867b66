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
_UNMET = -3
_CHUNK = 1 << 20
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
                end = joined.rfind("\n") + 1
                if not end:
                    boundary = _LAST_BOUNDARY.match(joined)
                    end = boundary.end() if boundary else len(joined)
                yield joined[:end]
                waiting, size = [joined[end:]], len(joined) - end
    yield "".join(waiting)


class WordIds:
    """Numbers the words of a stream of cut texts as they first appear."""

    def __init__(self, segmenter: Segmenter) -> None:
        self.words: list[str] = []
        self._keeps, self._by_key = segmenter.keeps, dict[int, int]()

    def of(self, cut: Cut) -> np.ndarray:
        """The id of each distinct token. One that is no word gets `GAP` or `BREAK`."""
        ids = np.fromiter(map(self._by_key.get, cut.keys.tolist(), repeat(_UNMET)), np.int32)
        new = np.flatnonzero(ids == _UNMET)
        ids[new] = given = list(map(self._new_id, cut.spelled(new)))
        self._by_key.update(zip(cut.keys[new].tolist(), given, strict=True))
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
    ends = (cut.ends - cut.starts)[cut.numbers].cumsum()
    firsts = np.searchsorted(ends, spans[:, 0], "right")
    lasts = np.searchsorted(ends, spans[:, 1], "left")
    inside = np.unique(np.concatenate(list(map(np.arange, firsts, lasts + 1))))
    return Chunk(cut, cut.numbers[inside])


_worker: dict[str, Segmenter] = {}


def _exit_with(parent: int) -> None:
    """A killed parent cannot stop its workers, so they watch it."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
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
    waiting = chunks(texts, _CHUNK)
    first = list(islice(waiting, 2))
    if threads == 1 or len(first) == 1:
        yield from (_cut_chunk(segmenter, chunk) for chunk in chain(first, waiting))
        return
    # Unlike multiprocessing, loky neither forks threads nor runs the caller's script again.
    from loky import ProcessPoolExecutor

    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    pool = ProcessPoolExecutor(
        threads, initializer=_start_worker, initargs=(segmenter, os.getpid()), env=one_thread
    )
    pending: deque[Any] = deque()
    try:
        for chunk in chain(first, waiting):
            with _interrupts_held():  # workers start here, and keep the mask
                pending.append(pool.submit(_cut_in_worker, chunk))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown()
