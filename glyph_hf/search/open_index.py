"""An index in memory: its edits, and the locks that let threads share it."""

import threading
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.writing import exclusive
from glyph_hf.vectors.loading import ModelName, open_model
from glyph_hf.vectors.sentence_encoder import SentenceEncoder

from .encoders import Encoders
from .entries import Id, IndexedDocument, checked_ids, checked_metadata, checked_texts
from .file_changes import Changes, find_changes
from .loading import load_contents
from .ranking import PassageRanker
from .saving import save_contents
from .segments import ready_to_search
from .snapshot import Snapshot
from .source_files import SourceFiles
from .storage import Contents, is_index, revision
from .word_matching import WordMatcher

_LONGEST_NUMERIC_ID = 99  # characters; Python refuses to convert a very long number


class OpenIndex:
    """What stands behind a `SearchIndex`, and what the command `index` works on."""

    def __init__(self, contents: Contents, revisions: Mapping[Path, bytes | None]) -> None:
        """`revisions` are those of the folders that it was opened from or saved to."""
        self.encoders = contents.encoders
        self._contents = _with_own_list(contents)
        self._revisions = dict(revisions)
        self._ids = {document.id for segment in contents.segments for document in segment.documents}
        self._matcher = WordMatcher(contents.encoders)
        self._ranker: PassageRanker | None = None
        # Writers take turns by this lock, and hold it all through their slow work.
        self._writer_lock = threading.RLock()
        # This one is held only while the contents are read or swapped, so readers hardly wait.
        self._contents_lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        with self._contents_lock:
            return type(self), (_with_own_list(self._contents), dict(self._revisions))

    @classmethod
    def empty(cls, model: ModelName | None, encoder: Any) -> Self:
        sentence_encoder = None if encoder is None else SentenceEncoder(encoder)
        encoders = Encoders(open_model(model), sentence_encoder)
        return cls(Contents(encoders, segments=[]), revisions={})

    @classmethod
    def load(cls, folder: Path) -> Self:
        loaded = load_contents(folder)
        return cls(loaded.contents, revisions={folder.resolve(): loaded.revision})

    def save(self, folder: Path, overwrite: bool) -> None:
        with self._writer_lock, exclusive(folder):
            if is_index(folder) and not overwrite:
                self._check_would_lose_nothing(folder)
            self.save_in_locked_folder(folder)

    def save_in_locked_folder(self, folder: Path) -> None:
        """Replace whatever index is there. The caller must hold `exclusive(folder)`."""
        with self._writer_lock:
            segments = list(self.ranker().snapshot.segments)  # each of these has its shard
            place = folder.resolve()
            contents = replace(self._contents, segments=segments)
            self._revisions[place] = save_contents(contents, folder)

    def _check_would_lose_nothing(self, folder: Path) -> None:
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

    def __len__(self) -> int:
        with self._contents_lock:
            return len(self._ids)

    def __contains__(self, id: object) -> bool:
        with self._contents_lock:
            return isinstance(id, Hashable) and self._held_id(id) is not None

    @property
    def sources(self) -> SourceFiles:
        return self._contents.sources or SourceFiles()

    def all_documents(self) -> list[IndexedDocument]:
        """In the order that they were added."""
        with self._contents_lock:
            segments = list(self._contents.segments)
        return [document for segment in segments for document in segment.documents]

    def documents(self, ids: Sequence[Id]) -> list[IndexedDocument]:
        """In the order of `ids`, without those that it lacks."""
        with self._contents_lock:
            held_ids = self._held_ids(ids)
            segments = list(self._contents.segments)
        wanted = set(held_ids)
        by_id = {}
        for segment in segments:
            for id in segment.number_of_id.keys() & wanted:
                by_id[id] = segment.documents[segment.number_of_id[id]]
        return [by_id[id] for id in held_ids]

    def ranker(self) -> PassageRanker:
        """Small segments are joined only here, so that many small additions are cheap."""
        with self._contents_lock:
            if self._ranker is None:
                segments = ready_to_search(self._contents.segments, self.encoders.fold)
                self._contents.segments = segments
                self._ranker = PassageRanker(Snapshot(segments), self.encoders, self._matcher)
            return self._ranker

    def add(
        self,
        texts: Iterable[str],
        ids: Iterable[Id] | None,
        metadata: Iterable[Mapping[str, Any] | None] | None,
        replace: bool,
    ) -> None:
        new_texts = checked_texts(texts, "texts")
        count = len(new_texts)
        chosen_ids = None if ids is None else checked_ids(ids)
        new_metadata = [None] * count if metadata is None else checked_metadata(metadata)
        for name, values in (("ids", chosen_ids), ("metadata", new_metadata)):
            if values is not None and len(values) != count:
                raise GlyphError(f"there are {count:,} texts and {len(values):,} `{name}`")
        if replace and chosen_ids is None:
            raise GlyphError("`replace` needs `ids`, to know which documents to update")

        with self._writer_lock:
            start = self._contents.next_position
            new_ids = range(start, start + count) if chosen_ids is None else chosen_ids
            self._edit(
                added=list(map(IndexedDocument, new_ids, new_texts, new_metadata)),
                removed_ids=self._held_ids(new_ids) if replace else [],
                next_position=start + count,
            )

    def remove(self, ids: Sequence[Id], missing_ok: bool) -> None:
        with self._writer_lock:
            missing = [id for id in ids if self._held_id(id) is None]
            if missing and not missing_ok:
                raise GlyphError(f"the index has no document with the id {missing[0]!r}")
            self._edit(added=[], removed_ids=self._held_ids(ids))

    def sync(self, allow_empty: bool) -> Changes:
        with self._writer_lock:
            if self._contents.sources is None:
                raise GlyphError("this index follows no files; make one with `from_documents`")
            changes = find_changes(self._contents.sources, allow_empty)
            self.apply(changes)
        return changes

    def apply(self, changes: Changes) -> None:
        with self._writer_lock:
            self._edit(changes.documents, removed_ids=changes.stale_ids, sources=changes.sources)

    def _edit(
        self, added: list[IndexedDocument], removed_ids: Collection[Id], **other_contents: Any
    ) -> None:
        """Remove and add documents, and set other fields of the contents, all in one step.

        The caller must hold the writers' lock.
        """
        removed_ids = self._ids.intersection(removed_ids)
        self._check_ids_are_free(added, removed_ids)
        new_segments = self.encoders.segments(added) if added else []

        with self._contents_lock:
            segments = self._contents.segments
            if removed_ids:
                remains = [segment.without(removed_ids) for segment in segments]
                segments = [segment for segment in remains if segment.documents]
            segments.extend(new_segments)  # in place, so that an addition copies nothing
            self._contents = replace(self._contents, segments=segments, **other_contents)
            self._ids -= removed_ids
            self._ids.update(document.id for document in added)
            if removed_ids or new_segments:
                self._ranker = None

    def _check_ids_are_free(self, added: list[IndexedDocument], removed_ids: set[Id]) -> None:
        uses = Counter(str(document.id) for document in added)
        for document in added:
            held_id = self._held_id(document.id)
            is_taken = held_id is not None and held_id not in removed_ids
            if is_taken or uses[str(document.id)] > 1:
                message = f"the id {document.id!r} is used twice; each document needs its own"
                if held_id is not None:
                    message += ", or pass `replace=True` to update it"
                raise GlyphError(message)

    def _held_ids(self, ids: Iterable[Id]) -> list[Id]:
        """Those of the ids that the index has, each in the form that it has it."""
        return [id for id in map(self._held_id, ids) if id is not None]

    def _held_id(self, id: Any) -> Id | None:
        """The id in the form that the index has it. 1 and "1" are the same, as in a CSV file."""
        if id in self._ids:
            return id
        twin = _in_its_other_form(id)
        return twin if twin in self._ids else None


def _in_its_other_form(id: object) -> Id | None:
    """An integer as a string, and such a string as the integer. "01" has no other form."""
    if isinstance(id, Integral):
        return str(id)
    if not isinstance(id, str) or len(id) > _LONGEST_NUMERIC_ID:
        return None
    if id.removeprefix("-").isdecimal() and str(int(id)) == id:
        return int(id)
    return None


def _with_own_list(contents: Contents) -> Contents:
    """Segments never change, so a copy of their list is a copy of the contents."""
    return replace(contents, segments=list(contents.segments))
