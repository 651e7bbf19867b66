"""The public search index."""

import copy
import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, Self, overload

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.checks import checked_count, checked_number, checked_string
from glyph_hf.support.options import Paths, listed
from glyph_hf.vectors.loading import ModelName
from glyph_hf.vectors.stored import StoredModel

from .entries import Hit, Id, IndexedDocument, checked_ids, checked_texts
from .filters import Filter
from .following import index_of_files
from .open_index import OpenIndex
from .subfolders import sources_in

Where = Mapping[str, Any] | Filter | None

_LONGEST_QUERY = 100_000  # characters


class SearchIndex:
    """Documents, searched by their characters and by their meaning.

    Make one with `from_texts`, `from_documents` or `load`. `len` counts its documents, and `in`
    looks for an id. Threads may share it: a search sees the index before an edit or after it.
    """

    def __init__(self, index: OpenIndex) -> None:
        self._index = index

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Even a shallow copy is an index of its own."""
        return type(self), (copy.copy(self._index),)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        model: ModelName | None = None,
        ids: Iterable[Id] | None = None,
        metadata: Iterable[Mapping[str, Any] | None] | None = None,
        encoder: Any = None,
    ) -> Self:
        """Index some texts. Those over 1,000 characters are searched by passage.

        Args:
            texts: Strings, from any iterable.
            model: A name, a folder or a `WordVectors`; by default the bundled model.
            ids: A distinct string or integer for each text; by default its position.
            metadata: A dict for each text, which its hits carry and `where` can test.
            encoder: A sentence-transformers model, or its name or folder, to give the texts'
                vectors in place of `model`.

        Returns:
            The index.

        Raises:
            GlyphError: A model, a text, an id or some metadata is not usable.
        """
        index = cls(OpenIndex.empty(model, encoder))
        index.add(texts, ids, metadata)
        return index

    @classmethod
    def from_documents(
        cls,
        paths: Paths,
        model: ModelName | None = None,
        encoder: Any = None,
        encoding: str = "utf-8",
        exclude: str | Iterable[str] = (),
    ) -> Self:
        """Index files by passage: text, Markdown, HTML, PDF and Word.

        The last three need the `documents` extra. Other files, and those that cannot be read, are
        skipped with a warning. Each hit's `metadata` has its `source`, `heading` and `line`.

        Args:
            paths: Files, folders or globs; or one of them.
            model: A name, a folder or a `WordVectors`; by default the bundled model.
            encoder: A sentence-transformers model, as for `from_texts`.
            encoding: That of the text and Markdown files.
            exclude: Globs of files and folders to leave out, as in a `.gitignore`. `sync` leaves
                them out too.

        Returns:
            The index.

        Raises:
            GlyphError: A path does not exist, no file has any text, or a model is not usable.
        """
        encoding = checked_string(encoding, "encoding")
        globs = checked_texts(listed(exclude), "exclude")
        index = index_of_files(
            paths, encoding=encoding, exclude=globs, model=model, encoder=encoder
        )
        return cls(index)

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
        return cls(OpenIndex.load(_checked_folder(folder)))

    def save(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write the index and a copy of its model, whole or not at all.

        Args:
            folder: A new or empty folder, or the one that this index was opened from or saved to.
            overwrite: Replace another index, or one that another writer has changed meanwhile.

        Raises:
            GlyphError: The folder holds something else or cannot be written, or another writer is
                at work on it or has changed it.
        """
        self._index.save(_checked_folder(folder), overwrite)

    def __len__(self) -> int:
        return len(self._index)

    def __contains__(self, id: object) -> bool:
        return id in self._index

    def __repr__(self) -> str:
        return f"<SearchIndex: {len(self):,} documents>"

    @property
    def ids(self) -> list[Id]:
        """The id of every document, in the order that they were added."""
        return [document.id for document in self._index.all_documents()]

    @property
    def model(self) -> StoredModel:
        """The word model that the index holds. `WordVectors(index.model)` gives its vectors."""
        return self._index.encoders.model

    def get(self, ids: Id | Iterable[Id]) -> list[IndexedDocument]:
        """Look documents up by their ids.

        Args:
            ids: Theirs, or one id. An id that the index lacks is passed over.

        Returns:
            The documents, each with its `id`, `text` and `metadata`, in the order of `ids`.

        Raises:
            GlyphError: An id is neither a string nor an integer.
        """
        return [
            document._replace(metadata=copy.deepcopy(document.metadata or {}))
            for document in self._index.documents(_one_or_many_ids(ids))
        ]

    def add(
        self,
        texts: Iterable[str],
        ids: Iterable[Id] | None = None,
        metadata: Iterable[Mapping[str, Any] | None] | None = None,
        replace: bool = False,
    ) -> None:
        """Add documents, or update them.

        Args:
            texts: Strings, from any iterable.
            ids: A string or integer for each; by default the positions go on. 1 and "1" are one id.
            metadata: A dict for each.
            replace: Let a document take the place of one with its id, text and metadata alike.

        Raises:
            GlyphError: A text, an id or some metadata is not usable. Nothing is added then.
        """
        self._index.add(texts, ids=ids, metadata=metadata, replace=replace)

    def remove(self, ids: Id | Iterable[Id], missing_ok: bool = False) -> None:
        """Remove documents.

        Args:
            ids: Theirs, or one id.
            missing_ok: Pass over an id that the index lacks.

        Raises:
            GlyphError: An id is not in the index. Nothing is removed then.
        """
        self._index.remove(_one_or_many_ids(ids), missing_ok)

    def sync(self, allow_empty: bool = False) -> dict[str, int]:
        """Read the files that are new or changed since `from_documents`, and drop the deleted ones.

        Only those are indexed again. Texts that were added with `add` stay.

        Args:
            allow_empty: Go on even if all the documents of a folder, glob or list are gone.

        Returns:
            How many files were `new`, `changed` and `deleted`.

        Raises:
            GlyphError: The index was not made from files, or a path has lost all its documents.
        """
        return self._index.sync(allow_empty).counts

    @overload
    def search(  # type: ignore[overload-overlap]
        self,
        query: str,
        topn: int = 10,
        where: Where = None,
        threshold: float | None = None,
        folder: Paths | None = None,
    ) -> list[Hit]: ...

    @overload
    def search(
        self,
        query: Iterable[str],
        topn: int = 10,
        where: Where = None,
        threshold: float | None = None,
        folder: Paths | None = None,
    ) -> list[list[Hit]]: ...

    def search(
        self,
        query: str | Iterable[str],
        topn: int = 10,
        where: Where = None,
        threshold: float | None = None,
        folder: Paths | None = None,
    ) -> list[Hit] | list[list[Hit]]:
        """Find the documents that best match a query, in either script, in pinyin or misspelt.

        Args:
            query: A string of at most 100,000 characters, or several.
            topn: How many documents to give.
            where: Search only documents whose metadata has each of these keys with that value, or
                with any of a list of values. A value may be a test, such as `{"$gte": 2020}`, and
                `$and`, `$or` and `$not` join conditions.
            threshold: Leave out hits that score less. Below 0.5, a hit is probably no answer.
            folder: Search only the files under this folder, or under any of several. Write it as
                hits show it, from the folder that was indexed, or from the current one.

        Returns:
            Hits with `id`, `score` (from 0 to 1), `text`, the `passage` that matched and
            `metadata`, best first; for several queries, a list each. A query with no word or
            character finds nothing.

        Raises:
            GlyphError: A query is not a string or is too long, `topn` or `threshold` is out of
                range, no document has a key of `where`, or none is in `folder`.
        """
        topn = checked_count(topn, "topn")
        least_score = 0 if threshold is None else checked_number(threshold, "threshold")
        queries = [query] if isinstance(query, str) else checked_texts(query, "query")
        for text in queries:
            _check_length(text)

        ranker = self._index.ranker()
        condition = _as_filter(where)
        if folders := [_checked_folder(name) for name in listed(folder)]:
            sources = sources_in(folders, ranker.snapshot.sources, self._index.sources)
            condition = condition.narrowed({"source": sources})
        allowed_rows = ranker.snapshot.allowed_rows(condition)
        hits = []
        for text in queries:
            best = ranker.hits(text, topn, allowed_rows)
            hits.append([hit for hit in best if hit.score >= least_score])
        return hits[0] if isinstance(query, str) else hits

    def count(self, where: Where = None) -> int:
        """Count the documents whose metadata meets a condition.

        Args:
            where: As for `search`.

        Returns:
            How many there are.

        Raises:
            GlyphError: `where` is not a condition, or no document has one of its keys.
        """
        return self._index.ranker().snapshot.count_documents(_as_filter(where))

    def spans(self, query: str, hit: Hit) -> list[tuple[int, int]]:
        """Find the words of a hit that met the query's, to highlight them.

        Args:
            query: What was searched for.
            hit: One of its hits.

        Returns:
            The start and the end of each word in `hit.passage`, in order.

        Raises:
            GlyphError: `query` is not a string or is too long, or `hit` is not a `Hit`.
        """
        _check_length(checked_string(query, "query"))
        if not isinstance(hit, Hit):
            raise GlyphError(f"`hit` takes a Hit from `search`, not {type(hit).__name__}")
        return self._index.ranker().matched_spans(query, hit.passage)

    def duplicates(self, threshold: float | None = None) -> list[list[Id]]:
        """Group the documents that are copies of an earlier one.

        A copy differs from its group's first text only in script, spacing, punctuation, the way
        that a number is written, a probable typo or a filler word. A long one may also have another
        header or footer.

        Args:
            threshold: For looser groups, also take the texts that have this share of their
                characters in common, from 0.5 to 1. Those may differ in meaning.

        Returns:
            The ids of each group of two or more, in the order that they were added.

        Raises:
            GlyphError: `threshold` is out of range.
        """
        from glyph_hf.duplicates.groups import find_duplicates

        documents = self._index.all_documents()
        groups = find_duplicates([document.text for document in documents], threshold)
        return [[documents[number].id for number in group] for group in groups]


def _checked_folder(folder: Any) -> Path:
    if not isinstance(folder, str | os.PathLike):
        raise GlyphError(f"`folder` takes a path, not {type(folder).__name__}")
    return Path(folder).expanduser()


def _one_or_many_ids(ids: Any) -> list[Id]:
    return checked_ids([ids] if isinstance(ids, str | Integral) else ids)


def _check_length(query: str) -> None:
    if len(query) > _LONGEST_QUERY:
        raise GlyphError(f"`query` has {len(query):,} characters, of at most {_LONGEST_QUERY:,}")


def _as_filter(where: Where) -> Filter:
    return where if isinstance(where, Filter) else Filter(where)
