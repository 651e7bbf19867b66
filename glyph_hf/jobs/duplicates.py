"""`duplicates` from start to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from glyph_hf.duplicates.describing import describe
from glyph_hf.duplicates.groups import LOWEST_THRESHOLD, find_duplicates
from glyph_hf.duplicates.judging import Judge
from glyph_hf.duplicates.labels import labels_of, sort_copies
from glyph_hf.io.file_patterns import expand
from glyph_hf.io.rewriting import add_column, check_new_column, check_rewritable, rewrite
from glyph_hf.io.rows import has_columns
from glyph_hf.io.table_writer import check_table_target
from glyph_hf.io.text_columns import find_column
from glyph_hf.models.errors import GlyphError
from glyph_hf.search.entries import Id
from glyph_hf.support.options import PathName, option, paths
from glyph_hf.support.progress import logger

from .index import RowOptions

_MOST_EXAMPLES = 5  # in the warning about copies that were kept


class Member(NamedTuple):
    id: Id
    text: str
    difference: str  # from the group's first text


@dataclass(kw_only=True)
class DuplicateOptions(RowOptions):
    threshold: float = option(
        "also group the texts that share this much of their text, unless a figure differs",
        float,
        range=(LOWEST_THRESHOLD, 1),
    )
    output_file: PathName = option("write the corpus file again, without the copies", Path)
    group_column: str = option(
        "drop nothing from `output_file`, and add a column of this name with each row's group",
        metavar="NAME",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.group_column and not self.output_file:
            raise GlyphError("`group_column` goes with `output_file`")


def duplicates(options: DuplicateOptions, explain: bool) -> list[list[Member]]:
    """The groups of copies. Without `explain`, their differences are left empty."""
    target = Path(options.output_file).expanduser() if options.output_file else None
    source = _rewritable_source(options, target) if target else None  # refused before any work

    texts, ids, _ = options.rows(with_metadata=False)
    groups = find_duplicates(texts, options.threshold)
    grouped_count = sum(map(len, groups))
    logger.info("groups of copies: %s, with %s texts", f"{len(groups):,}", f"{grouped_count:,}")

    if source and target and options.group_column:
        numbers = {text: number for number, group in enumerate(groups, 1) for text in group}
        add_column(options.reader(), source, target, options.group_column, numbers)
        logger.info("saved %s", target)
    elif source and target:
        redundant = _redundant_rows(options, source, groups)
        rewrite(options.reader(), source, target, redundant)
        logger.info("saved %s, with %s texts", target, f"{len(texts) - len(redundant):,}")

    judge = Judge()

    def member(position: int, first: int) -> Member:
        difference = ""
        if explain and position != first:
            difference = describe(texts[first], texts[position], judge)
        return Member(ids[position] if ids else position, texts[position], difference)

    return [[member(position, first=group[0]) for position in group] for group in groups]


def _rewritable_source(options: DuplicateOptions, target: Path) -> Path:
    """The corpus's one file, if it can be written again as `target`."""
    files = expand(paths(options.corpus))
    check_rewritable(files, target)
    if options.group_column:
        check_new_column(options.reader(), files[0], options.group_column)
        if has_columns(files[0]):
            check_table_target(target, "output_file")
    return files[0]


def _redundant_rows(
    options: DuplicateOptions, source: Path, groups: Sequence[Sequence[int]]
) -> list[int]:
    """The copies that can go, since an earlier row has their labels and answers too."""
    grouped = {position for group in groups for position in group}
    text_and_id_names = [name for name in [*options.text_columns, options.id_column] if name]
    labels = {}
    lines = {}
    for position, document in enumerate(options.reader().documents([source])):
        if position not in grouped:
            continue
        row = document.row
        text_and_id = {find_column(row, name) for name in text_and_id_names}
        other_cells = {column: cell for column, cell in row.items() if column not in text_and_id}
        labels[position] = labels_of(other_cells)
        lines[position] = document.line

    copies = sort_copies(groups, labels)
    if copies.kept:
        examples = [
            f"line {lines[copy.position]} in {copy.column!r}"
            for copy in copies.kept[:_MOST_EXAMPLES]
        ]
        logger.warning(
            "kept %s of the copies, since they disagree with their group's first row: %s",
            f"{len(copies.kept):,}",
            ", ".join(examples),
        )
    return copies.redundant
