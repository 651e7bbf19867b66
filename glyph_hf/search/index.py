"""The public search index."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, Self, overload

import numpy as np

from glyph_hf.corpus.in_memory import each_text
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.growing_array import GrowingArray
from glyph_hf.support.linear_algebra import row_blocks, unit
from glyph_hf.support.progress import Progress, logger
from glyph_hf.vectors.loading import ModelName, open_model
from glyph_hf.vectors.text_encoder import TextEncoder

from .bm25 import Shard
from .duplicates import DEFAULT_THRESHOLD, near_copies
from .passages import passage_spans
from .ranking import MAX_QUERY_LENGTH, PassageRanker, SignBits
from .storage import Contents, Id, read_index, write_index
from .terms import terms

# A last shard below the first size is built again with what is added, to keep the shards few.
_SMALL_SHARD, _LARGEST_SHARD = 4096, 32_768


class Hit(NamedTuple):
    """A document that was found, and the part of it that matched best."""

    id: Id
    score: float
    text: str
    passage: str


class SearchIndex:
    """Documents, searched by their characters and by their meaning.

    Make one with `from_texts` or `load`. `len` counts its documents, and `in` looks for an id.
    """

    def __init__(self, contents: Contents) -> None:
        self._encoder = TextEncoder(contents.model)
        self._known, self._fold = set(contents.ids), contents.model.lexicon.segmenter.plain
        self._hold(replace(contents, ids=list(contents.ids), texts=list(contents.texts)))

    def _hold(self, contents: Contents) -> None:
        self._contents, self._signs = contents, SignBits()
        self._passages, self._vectors = map(GrowingArray, (contents.passages, contents.vectors))
        self._ranker: PassageRanker | None = None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self._contents,)  # without the arrays' spare room

    @classmethod
    def from_texts(
        cls, texts: Iterable[str], model: ModelName | None = None, ids: Iterable[Id] | None = None
    ) -> Self:
        """Index some documents. Those over 1,000 characters are searched by passage.

        Args:
            texts: Strings, from any iterable.
            model: A name, a folder or a `WordVectors`; by default the bundled model.
            ids: A distinct string or integer for each text; by default its position.

        Returns:
            The index.

        Raises:
            GlyphError: The model, a text or an id is not usable.
        """
        stored = open_model(model)
        empty = np.zeros((0, 3), np.int64), np.zeros((0, stored.dim), np.float32)
        index = cls(Contents(stored, [], [], 0, *empty, []))
        index.add(texts, ids)
        return index

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open a saved index, with the model that it holds.

        Args:
            folder: What `save` or `glyph-hf index` wrote.

        Returns:
            The index.

        Raises:
            GlyphError: The folder is not an index, is damaged, or is from a later release.
        """
        return cls(read_index(Path(folder).expanduser()))

    def save(self, folder: str | Path) -> None:
        """Write the index and a copy of its model, whole or not at all.

        Args:
            folder: A new or empty folder, or an earlier index to replace.

        Raises:
            GlyphError: The folder holds something else, or cannot be written.
        """
        self._ranking()
        write_index(self._contents, Path(folder).expanduser())

    def __len__(self) -> int:
        return len(self._contents.ids)

    def __contains__(self, id: object) -> bool:
        return id in self._known

    def __repr__(self) -> str:
        return f"<SearchIndex: {len(self):,} documents>"

    def add(self, texts: Iterable[str], ids: Iterable[Id] | None = None) -> None:
        """Add documents. To replace one, remove it first.

        Args:
            texts: Strings, from any iterable.
            ids: A new string or integer for each; by default the positions go on.

        Raises:
            GlyphError: A text or an id is not usable. Nothing is added then.
        """
        contents, added = self._contents, _strings(texts, "texts")
        positions = range(contents.next_position, contents.next_position + len(added))
        names = _ids(positions if ids is None else ids)
        if len(names) != len(added):
            raise GlyphError(f"there are {len(added):,} texts and {len(names):,} `ids`")
        if taken := [id for id, times in Counter(names).items() if times > 1 or id in self]:
            raise GlyphError(f"the id {taken[0]!r} is used twice; each document needs its own")
        spans = [(n, *span) for n, text in enumerate(added) for span in passage_spans(text)]
        passages = np.array(spans, np.int64).reshape(-1, 3)
        vectors = self._vectors.room_for(len(spans))
        with Progress("encoding", len(spans), "passages") as progress:
            for rows in row_blocks(len(spans)):
                vectors[rows] = unit(self._encoder.encode(_cut(added, passages[rows])))
                progress.advance(rows.stop - rows.start)
        passages[:, 0] += len(self)
        contents.passages = self._passages.extend(passages)
        contents.vectors = self._vectors.take_in(len(spans))
        contents.ids += names
        contents.texts += added
        contents.next_position = positions.stop
        self._known.update(names)
        self._changed()

    def remove(self, ids: Id | Iterable[Id]) -> None:
        """Remove documents.

        Args:
            ids: Theirs, or one id.

        Raises:
            GlyphError: An id is not in the index. Nothing is removed then.
        """
        listed: Any = [ids] if isinstance(ids, str | Integral) else ids
        old, gone = self._contents, set(_ids(listed))
        if unknown := gone - self._known:
            raise GlyphError(f"the index has no document with the id {unknown.pop()!r}")
        staying = np.array([id not in gone for id in old.ids], bool)
        kept = staying[old.passages[:, 0]]
        passages = old.passages[kept]
        passages[:, 0] = (staying.cumsum() - 1)[passages[:, 0]]
        parts = np.split(kept, np.cumsum(list(map(len, old.shards)), dtype=int))
        shards = [
            shard if part.all() else shard.keeping(part)
            for shard, part in zip(old.shards, parts, strict=False)
            if part.any()
        ]
        names, texts = list(compress(old.ids, staying)), list(compress(old.texts, staying))
        changes: Any = {"passages": passages, "vectors": old.vectors[kept], "shards": shards}
        self._hold(replace(old, ids=names, texts=texts, **changes))
        self._known -= gone
        self._changed()

    def _changed(self) -> None:
        contents, self._ranker = self._contents, None
        if contents.shards and len(contents.shards[-1]) < _SMALL_SHARD:
            contents.shards = contents.shards[:-1]

    def _ranking(self) -> PassageRanker:
        """Shards are built only when they are needed, so that many small additions are cheap."""
        if self._ranker is None:
            contents, shards = self._contents, list(self._contents.shards)
            waiting = contents.passages[sum(map(len, shards)) :]
            for start in range(0, len(waiting), _LARGEST_SHARD):
                texts = _cut(contents.texts, waiting[start : start + _LARGEST_SHARD])
                shards.append(Shard.of(terms(texts, self._fold)))
                logger.info(
                    "indexed %s of %s passages", f"{start + len(texts):,}", f"{len(waiting):,}"
                )
            contents.shards = shards
            self._ranker = PassageRanker(shards, contents.vectors, self._signs, self._fold)
        return self._ranker

    @overload
    def search(self, query: str, topn: int = 10) -> list[Hit]: ...  # type: ignore[overload-overlap]

    @overload
    def search(self, query: Iterable[str], topn: int = 10) -> list[list[Hit]]: ...

    def search(self, query: str | Iterable[str], topn: int = 10) -> list[Hit] | list[list[Hit]]:
        """Find the documents that best match a query, in either script and through typos.

        Args:
            query: A string of at most 100,000 characters, or several.
            topn: How many documents to give.

        Returns:
            Hits with `id`, `score` (at most 1), `text` and the `passage` that matched, best first;
            for several queries, a list each. A query with no word or character finds nothing.

        Raises:
            GlyphError: A query is not a string or is too long, or `topn` is not a count.
        """
        if not isinstance(topn, Integral) or topn < 0:
            raise GlyphError(f"`topn` must be a whole number from 0, not {topn!r}")
        queries = [query] if isinstance(query, str) else _strings(query, "query")
        if (longest := max(map(len, queries), default=0)) > MAX_QUERY_LENGTH:
            raise GlyphError(f"`query` has {longest:,} characters, of at most {MAX_QUERY_LENGTH:,}")
        vectors = unit(self._encoder.encode(queries))
        hits = [self._hits(*asked, int(topn)) for asked in zip(queries, vectors, strict=True)]
        return hits[0] if isinstance(query, str) else hits

    def _hits(self, query: str, vector: np.ndarray, topn: int) -> list[Hit]:
        contents, wanted, hits = self._contents, topn, dict[int, Hit]()
        while len(hits) < min(topn, len(self)):  # a document may have many of the best passages
            rows, scores = self._ranking().best(query, vector, wanted)
            if not len(rows):
                break
            hits, wanted = {}, 8 * wanted
            passages = contents.passages[rows].tolist()
            for (n, start, end), score in zip(passages, scores, strict=True):
                if n not in hits and len(hits) < topn:
                    text = contents.texts[n]
                    hits[n] = Hit(contents.ids[n], float(score), text, text[start:end])
        return list(hits.values())

    def duplicates(self, threshold: float = DEFAULT_THRESHOLD) -> list[list[Id]]:
        """Group the documents that are near-copies, across scripts, punctuation and typos.

        Texts that differ in a number or a name are kept apart.

        Args:
            threshold: The share of their characters that two texts must have in common, from 0.5
                to 1. A look-alike or sound-alike counts as mostly the same.

        Returns:
            The ids of each group of two or more, in the order that they were added.

        Raises:
            GlyphError: `threshold` is out of range.
        """
        groups = near_copies(self._contents.texts, self._fold, threshold)
        return [[self._contents.ids[number] for number in group] for group in groups]


def _cut(texts: Sequence[str], passages: np.ndarray) -> list[str]:
    return [texts[number][start:end] for number, start, end in passages.tolist()]


def _strings(texts: Iterable[str], name: str) -> list[str]:
    listed: list[Any] = list(each_text(texts, name))
    for position, text in enumerate(listed):
        if not isinstance(text, str):
            raise GlyphError(f"`{name}` holds {text!r:.40} at position {position}, not a string")
    return listed


def _ids(ids: Iterable[Any]) -> list[Id]:
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        raise GlyphError(f"`ids` takes a list, not one {type(ids).__name__}")
    listed = list(ids)
    if odd := [id for id in listed if not isinstance(id, str | Integral)]:
        raise GlyphError(f"`ids` holds {odd[0]!r:.40}, and an id is a string or an integer")
    return [str(id) if isinstance(id, str) else int(id) for id in listed]
