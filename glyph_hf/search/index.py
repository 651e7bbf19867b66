"""The public search index."""

import copy
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self, overload

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import Paths
from glyph_hf.support.writing import exclusive
from glyph_hf.vectors.loading import ModelName, open_model
from glyph_hf.vectors.sentence_encoder import SentenceEncoder

from .entries import Entry, Hit, Id, checked_ids, checked_metadata, checked_texts
from .filters import Filter
from .ranking import MAX_QUERY_LENGTH, PassageRanker
from .segments import Encoders, ready_to_search
from .source_files import Changes, SourceFiles
from .storage import Contents, is_index, read_index, revision, write_index
from .word_matching import WordMatcher

Where = Mapping[str, Any] | Filter | None


class SearchIndex:
    """Documents, searched by their characters and by their meaning.

    Make one with `from_texts`, `from_documents` or `load`. `len` counts its documents, and `in`
    looks for an id. Threads may share it: a search sees the index before an edit or after it.
    """

    def __init__(self, contents: Contents, revisions: Mapping[Path, bytes | None] = {}) -> None:
        self._contents = replace(contents, segments=list(contents.segments))
        self._encoders, self._matcher = contents.encoders, WordMatcher(contents.encoders)
        self._ids = {entry.id for segment in contents.segments for entry in segment.entries}
        self._revisions = dict(revisions)  # of the folders that it was opened from or saved to
        self._ranker: PassageRanker | None = None
        # Writers take turns with the first. The second is held only while the contents change.
        self._writing, self._changing = threading.RLock(), threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        with self._changing:
            contents = replace(self._contents, segments=list(self._contents.segments))
            return type(self), (contents, dict(self._revisions))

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
        sentences = None if encoder is None else SentenceEncoder(encoder)
        index = cls(Contents(Encoders(open_model(model), sentences), []))
        index.add(texts, ids, metadata)
        return index

    @classmethod
    def from_documents(
        cls,
        paths: Paths,
        model: ModelName | None = None,
        encoder: Any = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Index files by passage: text, Markdown, HTML, PDF and Word.

        The last three need the `documents` extra. Other files, and those that cannot be read, are
        skipped with a warning. Each hit's `metadata` has its `source`, `heading` and `line`.

        Args:
            paths: Files, folders or globs; or one of them.
            model: A name, a folder or a `WordVectors`; by default the bundled model.
            encoder: A sentence-transformers model, as for `from_texts`.
            encoding: That of the text and Markdown files.

        Returns:
            The index.

        Raises:
            GlyphError: A path does not exist, no file has any text, or a model is not usable.
        """
        changes = SourceFiles().following(paths, encoding).first_changes()
        index = cls.from_texts([], model, encoder=encoder)
        index._apply(changes)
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
        folder = Path(folder).expanduser()
        contents, read = read_index(folder)
        return cls(contents, {folder.resolve(): read})

    def save(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write the index and a copy of its model, whole or not at all.

        Args:
            folder: A new or empty folder, or the one that this index was opened from or saved to.
            overwrite: Replace another index, or one that another writer has changed meanwhile.

        Raises:
            GlyphError: The folder holds something else or cannot be written, or another writer is
                at work on it or has changed it.
        """
        folder = Path(folder).expanduser()
        with self._writing, exclusive(folder):
            if is_index(folder) and not overwrite:
                self._check_is_own(folder)
            self._write(folder)

    def _check_is_own(self, folder: Path) -> None:
        if revision(folder) in self._revisions.values():
            return
        if folder.resolve() in self._revisions:
            raise GlyphError(
                f"another writer has changed {folder} since this index was opened or saved; "
                "load it and make your changes again, or pass `overwrite=True` to lose theirs"
            )
        raise GlyphError(
            f"{folder} holds another index; choose another folder, or pass `overwrite=True`"
        )

    def _write(self, folder: Path) -> None:
        """For a caller that holds the folder's lock."""
        contents = replace(self._contents, segments=list(self._ranking().segments))
        place = folder.resolve()
        self._revisions[place] = write_index(contents, folder)

    def __len__(self) -> int:
        with self._changing:
            return len(self._ids)

    def __contains__(self, id: object) -> bool:
        with self._changing:
            return self._held(id) is not None

    def __repr__(self) -> str:
        return f"<SearchIndex: {len(self):,} documents>"

    def _held(self, id: Any) -> Id | None:
        """The index's own form of an id. 1 and "1" are the same, as they are in a CSV file."""
        forms = [id, str(id)] if isinstance(id, Integral) else [id]
        if isinstance(id, str) and len(id) < 100 and id.removeprefix("-").isdecimal():
            forms += [int(id)] * (str(int(id)) == id)
        return next((form for form in forms if form in self._ids), None)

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
        added = checked_texts(texts, "texts")
        given = None if ids is None else checked_ids(ids)
        about = [None] * len(added) if metadata is None else checked_metadata(metadata)
        for name, values in (("ids", given), ("metadata", about)):
            if values is not None and len(values) != len(added):
                raise GlyphError(f"there are {len(added):,} texts and {len(values):,} `{name}`")
        if replace and given is None:
            raise GlyphError("`replace` needs `ids`, to know which documents to update")
        with self._writing:
            start = self._contents.next_position
            names = range(start, start + len(added)) if given is None else given
            gone = {self._held(id) for id in names} if replace else set()
            self._edit(
                list(map(Entry, names, added, about)), gone, next_position=start + len(added)
            )

    def remove(self, ids: Id | Iterable[Id]) -> None:
        """Remove documents.

        Args:
            ids: Theirs, or one id.

        Raises:
            GlyphError: An id is not in the index. Nothing is removed then.
        """
        listed: Any = [ids] if isinstance(ids, str | Integral) else ids
        given = checked_ids(listed)
        with self._writing:
            if unknown := [id for id in given if id not in self]:
                raise GlyphError(f"the index has no document with the id {unknown[0]!r}")
            self._edit([], set(map(self._held, given)))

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
        with self._writing:
            if self._contents.sources is None:
                raise GlyphError("this index follows no files; make one with `from_documents`")
            changes = self._contents.sources.changes(allow_empty)
            self._apply(changes)
        return changes.counts

    def _apply(self, changes: Changes) -> None:
        self._edit(changes.entries, changes.stale_ids, sources=changes.sources)

    def _edit(self, entries: list[Entry], gone: Collection[Id | None], **fields: Any) -> None:
        """Remove some documents, add others and set fields of the contents, in one step."""
        removed: set[Any] = self._ids.intersection(gone)
        uses = Counter(str(entry.id) for entry in entries)
        for entry in entries:
            held = self._held(entry.id)
            if uses[str(entry.id)] > 1 or (held is not None and held not in removed):
                advice = ", or pass `replace=True` to update it" * (held is not None)
                raise GlyphError(
                    f"the id {entry.id!r} is used twice; each document needs its own{advice}"
                )
        new = self._encoders.segments(entries) if entries else []
        with self._changing:
            contents = replace(self._contents, **fields)
            if removed:
                rest = (segment.without(removed) for segment in contents.segments)
                contents.segments = [segment for segment in rest if segment.entries]
            if removed or new:
                self._ranker = None
            contents.segments += new
            self._contents = contents
            self._ids -= removed
            self._ids.update(entry.id for entry in entries)

    def _ranking(self) -> PassageRanker:
        """Small segments are joined only now, so that many small additions are cheap."""
        with self._changing:
            if self._ranker is None:
                segments = ready_to_search(self._contents.segments, self._encoders.fold)
                self._contents.segments = segments
                self._ranker = PassageRanker(segments, self._encoders, self._matcher)
            return self._ranker

    def _entries(self, ids: Sequence[Id]) -> list[Entry]:
        """Those of the ids that the index has."""
        with self._changing:
            held, segments = list(map(self._held, ids)), list(self._contents.segments)
        wanted = set(held)
        found = {id: s.entries[s.numbers[id]] for s in segments for id in s.numbers.keys() & wanted}
        return [found[id] for id in held if id is not None]

    @overload
    def search(  # type: ignore[overload-overlap]
        self, query: str, topn: int = 10, where: Where = None, threshold: float | None = None
    ) -> list[Hit]: ...

    @overload
    def search(
        self,
        query: Iterable[str],
        topn: int = 10,
        where: Where = None,
        threshold: float | None = None,
    ) -> list[list[Hit]]: ...

    def search(
        self,
        query: str | Iterable[str],
        topn: int = 10,
        where: Where = None,
        threshold: float | None = None,
    ) -> list[Hit] | list[list[Hit]]:
        """Find the documents that best match a query, in either script, in pinyin or misspelt.

        Args:
            query: A string of at most 100,000 characters, or several.
            topn: How many documents to give.
            where: Search only documents whose metadata has each of these keys with that value, or
                with any of a list of values. A value may be a test, such as `{"$gte": 2020}`, and
                `$and`, `$or` and `$not` join conditions.
            threshold: Leave out hits that score less. Below 0.5, a hit is probably no answer.

        Returns:
            Hits with `id`, `score` (from 0 to 1), `text`, the `passage` that matched and
            `metadata`, best first; for several queries, a list each. A query with no word or
            character finds nothing.

        Raises:
            GlyphError: A query is not a string or is too long, `topn` or `threshold` is out of
                range, or no document has a key of `where`.
        """
        if not isinstance(topn, Integral) or topn < 0:
            raise GlyphError(f"`topn` must be a whole number from 0, not {topn!r}")
        if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise GlyphError(f"`threshold` must be a number from 0 to 1, not {threshold!r}")
        queries = [query] if isinstance(query, str) else checked_texts(query, "query")
        if (longest := max(map(len, queries), default=0)) > MAX_QUERY_LENGTH:
            raise GlyphError(f"`query` has {longest:,} characters, of at most {MAX_QUERY_LENGTH:,}")
        ranker = self._ranking()
        allowed = ranker.allowed(where if isinstance(where, Filter) else Filter(where))
        hits = [
            [
                Hit(entry.id, score, entry.text, passage, copy.deepcopy(entry.metadata or {}))
                for entry, score, passage in ranker.best(text, int(topn), allowed)
                if score >= (threshold or 0)
            ]
            for text in queries
        ]
        return hits[0] if isinstance(query, str) else hits

    def count(self, where: Where = None) -> int:
        """Count the documents whose metadata meets a condition.

        Args:
            where: As for `search`.

        Returns:
            How many there are.
        """
        wanted = where if isinstance(where, Filter) else Filter(where)
        indexes = [segment.metadata for segment in self._ranking().segments]
        return sum(int(passing.sum()) for passing in wanted.passing(indexes)) if indexes else 0

    def spans(self, query: str, hit: Hit) -> list[tuple[int, int]]:
        """Find the words of a hit that met the query's, to highlight them.

        Args:
            query: What was searched for.
            hit: One of its hits.

        Returns:
            The start and the end of each word in `hit.passage`, in order.
        """
        return self._ranking().matched_spans(query, hit.passage)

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

        with self._changing:
            entries = [entry for segment in self._contents.segments for entry in segment.entries]
        groups = find_duplicates([entry.text for entry in entries], threshold)
        return [[entries[number].id for number in group] for group in groups]
