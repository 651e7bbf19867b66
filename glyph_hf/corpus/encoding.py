"""Encodes a corpus once, on every core, into a cached stream of word ids."""

import hashlib
import json
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.files import cache_dir, cache_entry
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.models.storage import read_json, write_json
from glyph_hf.progress import Progress, logger

from .sources import Source, report_skipped

BREAK = -1  # between paragraphs
MAX_WORD_TYPES = 100_000_000
_DROPPED = -2
_CACHE_VERSION = 1
_CHUNK = 1 << 20
_REWRITE_BLOCK = 1 << 22
_LAST_BOUNDARY = re.compile(r".*[\s。，！？；、]", re.DOTALL)
_UNCUT = re.compile(f"[{HAN}]{{8}}|[{HAN}][,。][{HAN}]")


@dataclass
class Corpus:
    """Ids count from the commonest word. Those past `words` are too rare, and are skipped."""

    name: str
    ids: np.ndarray
    words: list[str]
    counts: np.ndarray
    digest: str  # of the words and their order, whatever files held them
    folder: Path

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def blocks(self, size: int = _REWRITE_BLOCK) -> Iterator[np.ndarray]:
        return (self.ids[start : start + size] for start in range(0, len(self.ids), size))


def encode_corpus(source: Source, segmenter: Segmenter, min_count: int, threads: int) -> Corpus:
    key = hashlib.sha256(
        json.dumps([_CACHE_VERSION, source.fingerprint(), asdict(segmenter.rules)]).encode()
    )
    for _, tensor in sorted(segmenter.crf.tensors.items()) if segmenter.crf else ():
        key.update(tensor.tobytes())
    folder = cache_dir("corpora") / key.hexdigest()[:32]
    with cache_entry(folder) as draft:
        if draft is not None:
            draft.mkdir()
            _build(source, segmenter, threads, draft)
    try:
        return _open(folder, source.name, min_count)
    except (OSError, ValueError, KeyError, EOFError) as error:
        if isinstance(error, _NoWordsError):
            raise
        raise GlyphError(f"the cached corpus {folder} is damaged ({error}); delete it") from None


class _NoWordsError(GlyphError):
    pass


def _open(folder: Path, name: str, min_count: int) -> Corpus:
    facts = read_json(folder / "corpus.json")
    counts = np.load(folder / "counts.npy", mmap_mode="r")
    kept = int(np.count_nonzero(counts >= min_count))
    report_skipped(facts["skipped"])
    if facts["uncut"]:
        logger.warning(
            "%s does not look cut into words; leave out `segmenter='whitespace'` to have it cut",
            name,
        )
    if not len(counts):
        raise _NoWordsError(f"{name} holds no words to train on; check `encoding` and `keep`")
    if not kept:
        raise _NoWordsError(
            f"no word of {name} occurs {min_count} times (the most is {counts[0]}); "
            "lower `min_count` or add text"
        )
    ids = np.asarray(np.memmap(folder / "ids.bin", np.int32, "r"))
    with (folder / "words.txt").open(encoding="utf-8", newline="\n") as file:
        words = [line[:-1] for line in islice(file, kept)]
    if len(ids) != facts["length"] or len(words) != kept or np.any(np.diff(counts[:kept]) > 0):
        raise ValueError("its files do not match")
    return Corpus(name, ids, words, np.array(counts[:kept], np.int64), facts["digest"], folder)


def _chunks(texts: Iterable[str]) -> Iterator[str]:
    """About `_CHUNK` characters at a time, ending where no word can go on."""
    waiting: list[str] = []
    size = 0
    for text in texts:
        for start in range(0, len(text), _CHUNK):
            waiting.append(text[start : start + _CHUNK])
            size += len(waiting[-1])
            if size >= _CHUNK:
                joined = "".join(waiting)
                end = joined.rfind("\n") + 1
                if not end:
                    boundary = _LAST_BOUNDARY.match(joined)
                    end = boundary.end() if boundary else len(joined)
                yield joined[:end]
                waiting, size = [joined[end:]], len(joined) - end
    yield "".join(waiting)


class _ChunkIds(dict[str, int]):
    """Numbers a chunk's words as they first appear."""

    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter
        self.words: list[str] = []

    def __missing__(self, token: str) -> int:
        if self.segmenter.keeps(token):
            self[token] = len(self.words)
            self.words.append(token)
        else:
            self[token] = BREAK if "\n" in token else _DROPPED
        return self[token]


def encode_chunk(segmenter: Segmenter, text: str) -> tuple[list[str], np.ndarray]:
    numbering = _ChunkIds(segmenter)
    tokens = segmenter.tokens(segmenter.normalize(text))
    ids = np.fromiter(map(numbering.__getitem__, tokens), np.int32, len(tokens))
    return numbering.words, ids[ids != _DROPPED]


_worker: dict[str, Segmenter] = {}


def _start_worker(segmenter: Segmenter) -> None:
    _worker["segmenter"] = segmenter


def _encode_in_worker(text: str) -> tuple[list[str], np.ndarray]:
    return encode_chunk(_worker["segmenter"], text)


def _encode_chunks(
    chunks: Iterator[str], segmenter: Segmenter, threads: int
) -> Iterator[tuple[list[str], np.ndarray]]:
    first = list(islice(chunks, 2))
    if threads == 1 or len(first) == 1:
        yield from (encode_chunk(segmenter, chunk) for chunk in chain(first, chunks))
        return
    # Unlike multiprocessing, loky neither forks threads nor runs the caller's script again.
    from loky import ProcessPoolExecutor

    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    pool = ProcessPoolExecutor(
        threads, initializer=_start_worker, initargs=(segmenter,), env=one_thread
    )
    pending: deque[Any] = deque()
    try:
        for chunk in chain(first, chunks):
            pending.append(pool.submit(_encode_in_worker, chunk))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown()


def _build(source: Source, segmenter: Segmenter, threads: int, folder: Path) -> None:
    index: dict[str, int] = {}
    counts = np.zeros(1024, np.int64)
    previous = BREAK
    with (folder / "ids.bin").open("wb") as stream, Progress("reading", None, "words") as progress:
        for words, ids in _encode_chunks(_chunks(source.texts()), segmenter, threads):
            numbers = np.array(
                [index.setdefault(word, len(index)) for word in words] + [BREAK], np.int32
            )
            if len(index) > MAX_WORD_TYPES:
                raise GlyphError(
                    f"over {MAX_WORD_TYPES:,} different words; is the text cut? See `segmenter`"
                )
            if len(index) > len(counts):
                counts = np.pad(counts, (0, len(index)))
            real = ids != BREAK
            counts[numbers[:-1]] += np.bincount(ids[real], minlength=len(words))
            ids = numbers[ids[real | np.append(previous != BREAK, real[:-1])[: len(ids)]]]
            previous = ids[-1] if len(ids) else previous
            stream.write(ids.tobytes())
            progress.advance(int(real.sum()))

    counts = counts[: len(index)]
    order = np.argsort(-counts, kind="stable")
    spellings = list(index)
    words_file = "".join(spellings[i] + "\n" for i in order.tolist()).encode()
    digest = hashlib.sha256(words_file)
    ranks = np.append(np.argsort(order), BREAK).astype(np.int32)
    length = 0
    with (folder / "ids.bin").open("r+b") as stream:
        while block := stream.read(4 * _REWRITE_BLOCK):
            ranked = ranks[np.frombuffer(block, np.int32)].tobytes()
            stream.seek(-len(block), os.SEEK_CUR)
            stream.write(ranked)
            digest.update(ranked)
            length += len(block) // 4

    uncut = False
    if segmenter.rules.segmenter == "whitespace":
        long = sum(
            n for word, n in zip(spellings, counts.tolist(), strict=True) if _UNCUT.search(word)
        )
        uncut = bool(long > 0.2 * counts.sum())
    (folder / "words.txt").write_bytes(words_file)
    np.save(folder / "counts.npy", counts[order])
    facts = {
        "length": length,
        "digest": digest.hexdigest(),
        "skipped": source.skipped,
        "uncut": uncut,
    }
    write_json(folder / "corpus.json", facts)
