"""A corpus as a stream of text, and the reader that makes one from files of any format."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import logger

from .file_patterns import describe, digest_files, expand
from .records import parquet_rows
from .row_reader import read_rows
from .rows import JSON_SUFFIXES, Row, TableKind, has_columns, has_encoding, twice_named
from .text_columns import Document, Record, column_documents, column_texts, find_column, no_column
from .text_files import (
    SkippedBytes,
    check_not_misread,
    open_text,
    plain_suffix,
    refuse_archive,
    text_blocks,
)
from .wikipedia import extracted_pages

_ROWS_ABOVE_HEADER = 20
# WikiExtractor's files have no suffix, and start in one of two ways.
_EXTRACTED_XML = '<doc id="'
_EXTRACTED_JSON = '{"id": "'

NumberedRecords = Iterator[tuple[int, Record]]


@dataclass
class Source:
    """A corpus that can be read any number of times, wherever it is from."""

    name: str
    # Blocks that join to the corpus, with a newline after each paragraph.
    texts: Callable[[], Iterator[str]]
    fingerprint: Callable[[], str]  # names the content, so that a cache is never stale
    documents: Callable[[], Iterator[Document]]  # the same text, by row or line
    # Filled in while reading: what was left out, and how much of it.
    skipped: dict[str, int] = field(default_factory=dict)
    segmented: bool = False  # it came as word lists
    reported: bool = False  # what was skipped has been logged
    any_text: bool = False  # the user insists, even if it does not look like Chinese


def report_skipped(skipped: Mapping[str, int]) -> None:
    for reason, amount in skipped.items():
        logger.warning("skipped %s: %s", reason, f"{amount:,}")


def lines_of(blocks: Iterable[str]) -> Iterator[str]:
    """The lines of a stream of text, without their endings. The last block must end a line."""
    unfinished: list[str] = []
    for block in blocks:
        *lines, rest = block.split("\n")
        for line in lines:
            yield "".join([*unfinished, line])
            unfinished = []
        unfinished.append(rest)


@dataclass
class FileReader:
    """Reads text, JSON, CSV, parquet and Excel by suffix, and WikiExtractor's output."""

    columns: Sequence[str] = ("text",)
    encoding: str = "utf-8"
    skip_bad_bytes: bool = False
    any_text: bool = False  # the user insists, even if a file does not look like Chinese
    id_column: str | None = None
    sheet: str | None = None
    skipped: dict[str, int] = field(default_factory=dict)

    def source(self, patterns: Sequence[str | Path]) -> Source:
        files = expand(patterns)
        for path in files:
            self._check_start(path)
        settings = (*self.columns, self.encoding, self.skip_bad_bytes, self.sheet)
        return Source(
            name=describe(files),
            texts=lambda: self._texts(files),
            fingerprint=lambda: digest_files(files, *settings),
            documents=lambda: self.documents(files),
            skipped=self.skipped,
        )

    def documents(self, files: Sequence[Path]) -> Iterator[Document]:
        """Each row that has text, and each filled line of a plain file."""
        with self._counting_bad_bytes():
            for path in files:
                rows = self.rows(path, whole=True)
                if rows is None:
                    yield from self._plain_documents(path)
                else:
                    yield from column_documents(rows, self.columns, path, self.skipped)

    def rows(self, path: Path, whole: bool) -> NumberedRecords | None:
        """With their lines; None for plain text. Without `whole`, only the text has to be read."""
        suffix = plain_suffix(path)
        if suffix == ".parquet":
            rows = parquet_rows(path) if whole else parquet_rows(path, self._text_columns_among)
            return self._records(rows, path)
        if suffix not in JSON_SUFFIXES and not has_columns(path):
            refuse_archive(path)
            with open_text(path, self.encoding, "replace") as file:
                start = file.read(16).lstrip()
            if start.startswith(_EXTRACTED_XML):
                return self._extracted_records(path)
            if not start.startswith(_EXTRACTED_JSON):
                return None
        return self._records(self.cells(path), path)

    def cells(self, path: Path) -> Iterator[Row]:
        """The rows of a table, as they are."""
        return read_rows(path, self._kind, self.encoding, self.skip_bad_bytes)

    @property
    def _kind(self) -> TableKind:
        return TableKind(self._find_header, arrays_are_rows=False, sheet=self.sheet)

    def _check_start(self, path: Path) -> None:
        """Find a wrong encoding or column before the long work."""
        if not self.any_text and has_encoding(path):
            refuse_archive(path)
            check_not_misread(path, self.encoding, ". If it is right, pass `any_text=True`")
        trial = replace(self, skipped={})
        next(trial._file_texts(path), None)

    def _texts(self, files: Sequence[Path]) -> Iterator[str]:
        self.skipped.clear()  # a job may read its corpus more than once
        with self._counting_bad_bytes():
            for path in files:
                is_empty = True
                for text in self._file_texts(path):
                    is_empty = is_empty and not text.strip()
                    yield text
                if is_empty and len(files) == 1:
                    raise GlyphError(f"{path} is empty: it holds no text")
                if is_empty:
                    self.skipped["empty files"] = self.skipped.get("empty files", 0) + 1

    @contextmanager
    def _counting_bad_bytes(self) -> Iterator[None]:
        before = SkippedBytes.total
        yield
        if SkippedBytes.total > before:
            self.skipped["undecodable bytes"] = SkippedBytes.total - before

    def _file_texts(self, path: Path) -> Iterator[str]:
        rows = self.rows(path, whole=False)
        if rows is None:
            return self._plain_blocks(path)
        return column_texts((row for _, row in rows), self.columns, path, self.skipped)

    def _plain_blocks(self, path: Path) -> Iterator[str]:
        yield from text_blocks(path, self.encoding, self.skip_bad_bytes)
        yield "\n"

    def _plain_documents(self, path: Path) -> Iterator[Document]:
        for number, line in enumerate(lines_of(self._plain_blocks(path)), 1):
            if text := line.strip():
                yield Document(text, {}, path, number)

    def _extracted_records(self, path: Path) -> NumberedRecords:
        pages = extracted_pages(path, self.encoding, self.skip_bad_bytes)
        for number, (page_id, text) in enumerate(pages, 1):
            yield number, {"id": page_id, self.columns[0]: text}

    def _text_columns_among(self, names: list[str]) -> list[str]:
        """All of the names if one is missing, so that the error can list them."""
        spellings = [find_column(names, column) for column in self.columns]
        present = [name for name in spellings if name]
        return present if len(present) == len(self.columns) else names

    def _find_header(self, rows: Sequence[list[str]]) -> int | None:
        """The first row that names the column of text, under any title."""
        for position, cells in enumerate(rows[:_ROWS_ABOVE_HEADER]):
            if find_column(cells, self.columns[0]):
                return position
        return None

    def _records(self, rows: Iterable[Row], path: Path) -> NumberedRecords:
        for row in rows:
            if row.names is None:
                yield row.line, self._unnamed_record(row, path)
                continue
            record = dict(zip(row.names, row.cells, strict=True))
            if len(record) < len(row.cells):
                record = dict(zip(self._told_apart(row.names, path), row.cells, strict=True))
            yield row.line, record

    def _unnamed_record(self, row: Row, path: Path) -> Record:
        """A JSON string, or an array of words, is the text itself. CSV needs a header."""
        if has_columns(path):
            rows = read_rows(path, self._kind, self.encoding, skip_bad_bytes=True)
            likely_header = max((first.cells for first in islice(rows, 3)), key=len)
            raise no_column(path, self.columns[0], likely_header)
        if len(row.cells) > 1:
            return {self.columns[0]: row.cells}
        return {self.columns[0]: row.cells[0] if row.cells else None}

    def _told_apart(self, names: Sequence[str], path: Path) -> list[str]:
        """A column with an earlier one's name gets its number, unless it is to be read."""
        wanted = {name.casefold() for name in [*self.columns, self.id_column] if name}
        distinct: dict[str, None] = {}
        for number, name in enumerate(names, 1):
            if name in distinct and name.casefold() in wanted:
                raise twice_named(path, name)
            while name in distinct:
                name = f"{name} {number}".strip()
            distinct[name] = None
        return list(distinct)
