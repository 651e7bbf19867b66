"""`index` and `duplicates` from start to end."""

from dataclasses import dataclass
from pathlib import Path

from glyph_hf.corpus.language_check import check_documents
from glyph_hf.corpus.reading_options import ReadingOptions
from glyph_hf.corpus.sources import find_column, no_column, report_skipped
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.models.errors import GlyphError
from glyph_hf.search.duplicates import DEFAULT_THRESHOLD, near_copies
from glyph_hf.search.index import SearchIndex
from glyph_hf.search.storage import Id, check_index_output, is_index
from glyph_hf.support.files import exclusive
from glyph_hf.support.options import PathName, option
from glyph_hf.support.progress import logger
from glyph_hf.vectors.loading import ModelName


@dataclass(kw_only=True)
class DocumentOptions(ReadingOptions):
    id_column: str = option("the column that names each document (default: its position, from 0)")

    def documents(self) -> tuple[list[str], list[Id] | None]:
        """Each line or row, and its id."""
        source, texts, ids = self.source(), [], []
        for text, row in source.documents():
            texts.append(text.strip())
            if self.id_column and not row:
                raise GlyphError("`id_column` needs columns, as in CSV, JSON Lines or parquet")
            if self.id_column:
                if (column := find_column(row, self.id_column)) is None:
                    raise no_column(source.name, self.id_column, row, "id_column")
                if (id := row[column]) is None or not str(id).strip():
                    raise GlyphError(f"the row of {text[:20]!r} has no id; fill in `id_column`")
                ids.append(id if isinstance(id, int) else str(id).strip())
        report_skipped(source.skipped)
        check_documents(source, texts)
        return texts, ids if self.id_column else None


@dataclass(kw_only=True)
class IndexOptions(DocumentOptions):
    output_dir: PathName = option("the index folder to write", Path, required=True)
    model: ModelName = option("the model that gives the vectors (default: bundled)", object)
    append: bool = option("add to the index in the output folder", bool, False)
    overwrite: bool = option("replace the index in the output folder", bool, False)


@dataclass(kw_only=True)
class DuplicateOptions(DocumentOptions):
    threshold: float = option(
        f"the share of their characters that copies have in common (default {DEFAULT_THRESHOLD})",
        float,
        DEFAULT_THRESHOLD,
        range=(0.5, 1),
    )


def write_index(options: IndexOptions) -> None:
    folder = Path(options.output_dir).expanduser()
    if options.append and options.overwrite:
        raise GlyphError("pass `append` or `overwrite`, not both")
    check_index_output(folder)
    with exclusive(folder):
        if is_index(folder) and not (options.append or options.overwrite):
            raise GlyphError(f"{folder} holds an index; pass `append` or `overwrite`")
        texts, ids = options.documents()
        if options.append and is_index(folder):
            index = SearchIndex.load(folder)
            if options.model:
                logger.warning("`model` is not used, since an index keeps the model that it holds")
            index.add(texts, ids)
        else:
            index = SearchIndex.from_texts(texts, options.model, ids)
        index.save(folder)
    logger.info("saved %s, with %s documents", folder, f"{len(index):,}")


def duplicates(options: DuplicateOptions) -> list[list[tuple[Id, str]]]:
    """Each group's ids and texts."""
    texts, ids = options.documents()
    groups = near_copies(texts, default_segmenter().plain, options.threshold)
    return [[(ids[n] if ids else n, texts[n]) for n in group] for group in groups]
