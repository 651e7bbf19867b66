"""Cutting a stream of text into tokens, on every core.

The compiled cutters run on threads. The others hold the interpreter's lock, so they get processes.
"""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from glyph_hf.compiled.keys import Tokens
from glyph_hf.compiled.segmenter import CompiledSegmenter
from glyph_hf.io.identifiers import identifier_spans
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.support.processes import in_order, in_processes

_CHUNK = 1 << 18  # characters that a worker cuts at once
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


def cut_texts(texts: Iterable[str], plain: Segmenter, threads: int) -> Iterator[Chunk]:
    """A chunk at a time, in order."""
    segmenter = CompiledSegmenter(plain)
    later_chunks = chunks(texts, _CHUNK)
    first_chunks = list(islice(later_chunks, 2))
    all_chunks = chain(first_chunks, later_chunks)
    cut = partial(_cut_chunk, segmenter)
    if threads == 1 or len(first_chunks) == 1:
        yield from map(cut, all_chunks)
    elif segmenter.frees_the_interpreter:
        segmenter.cut("")  # makes its tables, once for all the threads
        with ThreadPoolExecutor(threads) as pool:
            yield from in_order(pool, cut, all_chunks, threads)
    else:
        yield from in_processes(cut, all_chunks, threads)
