"""`index` from start to end."""

import mimetypes
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from glyph_hf.io.language_check import check_documents
from glyph_hf.io.reading_options import ReadingOptions
from glyph_hf.io.sources import (
    Document,
    FileReader,
    expand,
    find_column,
    no_column,
    report_skipped,
)
from glyph_hf.io.text_files import plain_suffix
from glyph_hf.models.errors import GlyphError
from glyph_hf.search.entries import Id, Metadata
from glyph_hf.search.index import SearchIndex
from glyph_hf.search.source_files import SourceFiles
from glyph_hf.search.storage import check_index_output, is_index, is_outdated, read_sources
from glyph_hf.support.options import PathName, Paths, option, paths
from glyph_hf.support.progress import logger
from glyph_hf.support.writing import exclusive
from glyph_hf.vectors.loading import ModelName


class Rows(NamedTuple):
    texts: list[str]
    ids: list[Id] | None
    metadata: list[Metadata]


@dataclass(kw_only=True)
class RowOptions(ReadingOptions):
    id_column: str = option("the column that names each document (default: its position, from 0)")

    def reader(self) -> FileReader:
        return replace(super().reader(), id_column=self.id_column)

    def rows(self, with_metadata: bool = True) -> Rows:
        """Each line or row with its id, and as its metadata its other columns and its place."""
        source, texts, ids, metadata = self._without_media().source(), [], [], []
        for document in source.documents():
            texts.append(document.text.strip())
            if self.id_column:
                ids.append(self._id(document, source.name))
            if with_metadata:
                metadata.append(dict(self._other_cells(document)))
        report_skipped(source.skipped)
        check_documents(source, texts)
        return Rows(texts, ids if self.id_column else None, metadata)

    def _without_media(self) -> ReadingOptions:
        if self.corpus is None:
            return self
        files = expand(paths(self.corpus))
        kinds = (mimetypes.guess_type(file.name)[0] or "" for file in files)
        media = (kind.startswith(("image/", "audio/", "video/", "font/")) for kind in kinds)
        kept = [file for file, is_media in zip(files, media, strict=True) if not is_media]
        if not kept:
            raise GlyphError("`corpus` holds only pictures, sound or video, and no text")
        if len(kept) < len(files):
            report_skipped({"pictures and other media files": len(files) - len(kept)})
        return replace(self, corpus=kept)

    def _id(self, document: Document, origin: str) -> Id:
        if not document.row:
            raise GlyphError("`id_column` needs columns, as in CSV, JSON Lines or parquet")
        if (column := find_column(document.row, self.id_column)) is None:
            raise no_column(origin, self.id_column, document.row, "id_column")
        if (id := document.row[column]) is None or not str(id).strip():
            raise GlyphError(f"the row of {document.text[:20]!r} has no id; fill in `id_column`")
        return id if isinstance(id, int) else str(id).strip()

    def _other_cells(self, document: Document) -> Iterator[tuple[str, object]]:
        """A column named `source` or `line` keeps its name, and the place gets a `_` before it."""
        _, row, path, line = document
        used = {find_column(row, name) for name in [*self.text_columns, self.id_column] if name}
        # A column with no name goes by its number, and is often just a trailing separator.
        cells = {
            name: cell
            for name, cell in row.items()
            if name not in used and (cell or (name and not name.isdecimal()))
        }
        for name, cell in cells.items():
            if isinstance(cell, bytes) or (isinstance(cell, dict) and "bytes" in cell):
                cell = "(binary)"  # a picture or a recording in a dataset
            yield name, cell.strip() if isinstance(cell, str) else cell
        for name, value in (("source", path.as_posix()), ("line", line)) if path else ():
            yield f"_{name}" if name in cells else name, value


@dataclass(kw_only=True)
class IndexOptions(RowOptions):
    output_dir: PathName = option("the index folder to write", Path, required=True)
    documents: Paths = option(
        "files and folders to index by passage: text, Markdown, HTML, PDF and Word", Path, many=True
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
        ways = [name for name in ("sync", "append", "replace", "overwrite") if getattr(self, name)]
        if ways[1:] and ways != ["append", "replace"]:
            raise GlyphError(f"pass `{ways[0]}` or `{ways[-1]}`, not both")
        by_row = self.names_text or self.text_column or self.id_column or self.replace
        if by_row and (self.documents or self.sync):
            name = "documents" if self.documents else "sync"
            raise GlyphError(
                f"`{name}` is for whole files; a table takes `corpus`, and `replace` to update it"
            )
        if not (self.names_text or self.documents or self.sync):
            raise GlyphError("there is no text to read; pass `documents`, `corpus` or `dataset`")
        if self.allow_empty and not (self.sync or self.append):
            raise GlyphError("`allow_empty` goes with `sync`")
        if self.names_text:
            self.encoding = self.encoding or ReadingOptions.encoding
        if self.replace and not self.id_column:
            raise GlyphError("`replace` needs `id_column`, to know which rows to update")

    @property
    def edits(self) -> bool:
        return self.sync or self.append or self.replace


def build_index(options: IndexOptions) -> None:
    folder = Path(options.output_dir).expanduser()
    with exclusive(folder):
        exists = is_index(folder)
        if options.edits and not exists and folder.is_dir() and any(folder.glob("[!.]*")):
            raise GlyphError(f"{folder} is not an index; name the folder that `index` wrote")
        check_index_output(folder)
        if exists and not (options.edits or options.overwrite):
            way = "sync" if options.documents else "append"
            raise GlyphError(f"{folder} holds an index; pass `{way}` or `overwrite`")
        if options.edits and not exists:
            if not (options.documents or options.names_text):
                raise GlyphError(f"{folder} is not an index; pass `documents` to make one")
            logger.warning("%s is not an index, so a new one is made there", folder)
        earlier = folder if exists and options.edits else None
        for name in ("model", "encoder") if earlier else ():
            if getattr(options, name):
                logger.warning("`%s` is not used, since an index keeps the one that it holds", name)
        index = (_with_rows if options.names_text else _with_files)(options, earlier)
        if index is None:
            logger.info("%s is up to date", folder)
            return
        index._write(folder)
    logger.info("saved %s, with %s documents", folder, f"{len(index):,}")


def _opened(options: IndexOptions, earlier: Path | None) -> SearchIndex:
    if earlier:
        return SearchIndex.load(earlier)
    return SearchIndex.from_texts([], options.model, encoder=options.encoder)


def _with_rows(options: IndexOptions, earlier: Path | None) -> SearchIndex:
    if any(plain_suffix(file) in (".md", ".html") for file in expand(paths(options.corpus))):
        logger.warning("`corpus` is read a line at a time; `documents` indexes files by passage")
    rows, index = options.rows(), _opened(options, earlier)
    index.add(*rows, replace=options.replace)
    return index


def _with_files(options: IndexOptions, earlier: Path | None) -> SearchIndex | None:
    """None if there is nothing to save. The index is opened only when there is."""
    saved = read_sources(earlier) if earlier else None
    if earlier and not (saved or options.documents):
        if is_outdated(earlier):
            return SearchIndex.load(earlier)
        raise GlyphError(f"{earlier} follows no files; name them with `documents`")
    sources = (saved or SourceFiles()).following(
        paths(options.documents), options.encoding, options.skip_bad_bytes, more=options.append
    )
    changes = sources.changes(options.allow_empty) if earlier else sources.first_changes()
    logger.info("files: %s", ", ".join(f"{n:,} {kind}" for kind, n in changes.counts.items()))
    same_rules = saved and not saved.doubt and saved.rules == sources.rules
    if same_rules and not any(changes.counts.values()):
        return None
    index = _opened(options, earlier)
    index._apply(changes)
    return index
