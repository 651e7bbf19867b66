"""`index` from start to end."""

import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.io.file_patterns import expand
from glyph_hf.io.language_check import check_documents
from glyph_hf.io.reading_options import ReadingOptions
from glyph_hf.io.sources import FileReader, report_skipped
from glyph_hf.io.text_columns import Document, find_column, no_column
from glyph_hf.io.text_files import plain_suffix
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.search.entries import Id, Metadata
from glyph_hf.search.following import index_of_files, synced_index
from glyph_hf.search.open_index import OpenIndex
from glyph_hf.search.storage import check_index_output, is_index
from glyph_hf.support.options import PathName, Paths, option, paths
from glyph_hf.support.progress import logger
from glyph_hf.support.writing import exclusive
from glyph_hf.vectors.loading import ModelName

_MEDIA_TYPES = ("image/", "audio/", "video/", "font/")
_MARKUP_SUFFIXES = (".md", ".html")  # of files that are better indexed by passage


class Rows(NamedTuple):
    texts: list[str]
    ids: list[Id] | None
    metadata: list[Metadata]


@dataclass(kw_only=True)
class RowOptions(ReadingOptions):
    id_column: str = option("the column that names each document (default: its position, from 0)")

    def reader(self) -> FileReader:
        return replace(super().reader(), id_column=self.id_column)

    @lazy
    def corpus_files(self) -> list[Path]:
        """Listed once, since a folder may be large."""
        return expand(paths(self.corpus))

    def rows(self, with_metadata: bool = True) -> Rows:
        """Each line or row with its id, and as its metadata its other columns and its place."""
        source = self._without_media().source()
        texts = []
        ids = []
        metadata = []
        for document in source.documents():
            texts.append(document.text.strip())
            if self.id_column:
                ids.append(self._id(document, source.name))
            if with_metadata:
                metadata.append(self._metadata(document))
        report_skipped(source.skipped)
        check_documents(source, texts)
        return Rows(texts, ids if self.id_column else None, metadata)

    def _without_media(self) -> ReadingOptions:
        if self.corpus is None:
            return self
        text_files = [file for file in self.corpus_files if not _is_media(file)]
        if not text_files:
            raise GlyphError("`corpus` holds only pictures, sound or video, and no text")
        media_count = len(self.corpus_files) - len(text_files)
        if media_count:
            report_skipped({"pictures and other media files": media_count})
        return replace(self, corpus=text_files)

    def _id(self, document: Document, origin: str) -> Id:
        if not document.row:
            raise GlyphError("`id_column` needs columns, as in CSV, JSON Lines or parquet")
        column = find_column(document.row, self.id_column)
        if column is None:
            raise no_column(origin, self.id_column, document.row, "id_column")
        id = document.row[column]
        if id is None or not str(id).strip():
            raise GlyphError(f"the row of {document.text[:20]!r} has no id; fill in `id_column`")
        return id if isinstance(id, int) else str(id).strip()

    def _metadata(self, document: Document) -> Metadata:
        """A column named `source` or `line` keeps its name, and the place gets a `_` before it."""
        used_names = filter(None, [*self.text_columns, self.id_column])
        used_columns = {find_column(document.row, name) for name in used_names}
        cells = {}
        for column, cell in document.row.items():
            # A column with no name goes by its number, and is often just a trailing separator.
            is_named = bool(column) and not column.isdecimal()
            if column not in used_columns and (is_named or cell):
                cells[column] = _as_metadata(cell)
        if document.path:
            place = {"source": document.path.as_posix(), "line": document.line}
            for name, value in place.items():
                cells[f"_{name}" if name in cells else name] = value
        return cells


def _is_media(file: Path) -> bool:
    media_type, _ = mimetypes.guess_type(file.name)
    return media_type is not None and media_type.startswith(_MEDIA_TYPES)


def _as_metadata(cell: Any) -> Any:
    if isinstance(cell, bytes) or (isinstance(cell, dict) and "bytes" in cell):
        return "(binary)"  # a picture or a recording in a dataset
    return cell.strip() if isinstance(cell, str) else cell


@dataclass(kw_only=True)
class IndexOptions(RowOptions):
    output_dir: PathName = option("the index folder to write", Path, required=True)
    documents: Paths = option(
        "files and folders to index by passage: text, Markdown, HTML, PDF and Word", Path, many=True
    )
    exclude: Sequence[str] = option(
        "leave out these files or folders, now and in every sync",
        default=(),
        many=True,
        repeated=True,
        metavar="GLOB",
    )
    encoding: str = option(
        "of the files: cp950 or big5hkscs for Big5, gb18030, utf-16 "
        "(default: the one that the index has for them, or utf-8)"
    )
    model: ModelName = option("the model that gives the vectors (default: bundled)", object)
    encoder: str = option("a sentence-transformers model to give the texts' vectors")
    sync: bool = option("bring the index up to date with its documents", bool, False)
    allow_empty: bool = option("sync even if all of a path's documents are gone", bool, False)
    append: bool = option("add to the index in the output folder", bool, False)
    replace: bool = option("add, and update the rows whose ids the index has", bool, False)
    overwrite: bool = option("replace the index in the output folder", bool, False)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_one_way_to_write()
        self._check_one_kind_of_text()
        if self.allow_empty and not (self.sync or self.append):
            raise GlyphError("`allow_empty` goes with `sync`")
        if self.replace and not self.id_column:
            raise GlyphError("`replace` needs `id_column`, to know which rows to update")
        if self.names_text:
            self.encoding = self.encoding or ReadingOptions.encoding

    def _check_one_way_to_write(self) -> None:
        ways = [name for name in ("sync", "append", "replace", "overwrite") if getattr(self, name)]
        if len(ways) > 1 and ways != ["append", "replace"]:
            raise GlyphError(f"pass `{ways[0]}` or `{ways[-1]}`, not both")

    def _check_one_kind_of_text(self) -> None:
        by_row = self.names_text or self.text_column or self.id_column or self.replace
        by_file = self.documents or self.sync
        if by_row and by_file:
            name = "documents" if self.documents else "sync"
            raise GlyphError(
                f"`{name}` is for whole files; a table takes `corpus`, and `replace` to update it"
            )
        if by_row and self.exclude:
            raise GlyphError("`exclude` goes with `documents` or `sync`")
        if not self.names_text and not by_file:
            raise GlyphError("there is no text to read; pass `documents`, `corpus` or `dataset`")

    @property
    def edits(self) -> bool:
        """Whether an index that is in the output folder is to be kept and changed."""
        return self.sync or self.append or self.replace


def build_index(options: IndexOptions) -> None:
    folder = Path(options.output_dir).expanduser()
    with exclusive(folder):
        _check_output_folder(folder, options)
        if options.edits and is_index(folder):
            index = _edited_index(folder, options)
        else:
            index = _new_index(options)
        if index is None:
            logger.info("%s is up to date", folder)
            return
        index.save_in_locked_folder(folder)
    logger.info("saved %s, with %s documents", folder, f"{len(index):,}")


def _check_output_folder(folder: Path, options: IndexOptions) -> None:
    holds_index = is_index(folder)
    holds_anything = folder.is_dir() and any(folder.glob("[!.]*"))
    if options.edits and holds_anything and not holds_index:
        raise GlyphError(f"{folder} is not an index; name the folder that `index` wrote")
    check_index_output(folder)
    if holds_index and not (options.edits or options.overwrite):
        way = "sync" if options.documents else "append"
        raise GlyphError(f"{folder} holds an index; pass `{way}` or `overwrite`")
    if options.edits and not holds_index:
        if not (options.documents or options.names_text):
            raise GlyphError(f"{folder} is not an index; pass `documents` to make one")
        logger.warning("%s is not an index, so a new one is made there", folder)


def _new_index(options: IndexOptions) -> OpenIndex:
    if not options.names_text:
        return index_of_files(
            paths(options.documents),
            encoding=options.encoding,
            skip_bad_bytes=options.skip_bad_bytes,
            exclude=options.exclude,
            model=options.model,
            encoder=options.encoder,
        )
    rows = _read_rows(options)
    index = OpenIndex.empty(options.model, options.encoder)
    index.add(rows.texts, ids=rows.ids, metadata=rows.metadata, replace=options.replace)
    return index


def _edited_index(folder: Path, options: IndexOptions) -> OpenIndex | None:
    """None if there is nothing to save."""
    for name in ("model", "encoder"):
        if getattr(options, name):
            logger.warning("`%s` is not used, since an index keeps the one that it holds", name)
    if not options.names_text:
        return synced_index(
            folder,
            paths(options.documents),
            encoding=options.encoding,
            skip_bad_bytes=options.skip_bad_bytes,
            exclude=options.exclude,
            append=options.append,
            allow_empty=options.allow_empty,
        )
    rows = _read_rows(options)
    index = OpenIndex.load(folder)
    index.add(rows.texts, ids=rows.ids, metadata=rows.metadata, replace=options.replace)
    return index


def _read_rows(options: IndexOptions) -> Rows:
    if any(plain_suffix(file) in _MARKUP_SUFFIXES for file in options.corpus_files):
        logger.warning("`corpus` is read a line at a time; `documents` indexes files by passage")
    return options.rows()
