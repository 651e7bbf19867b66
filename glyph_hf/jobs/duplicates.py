"""`duplicates` from start to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from glyph_hf.duplicates.groups import Copies
from glyph_hf.duplicates.labels import labels_of, redundant_rows
from glyph_hf.io.rewriting import check_rewritable, rewrite
from glyph_hf.io.sources import expand, find_column
from glyph_hf.search.entries import Id
from glyph_hf.support.options import PathName, option, paths
from glyph_hf.support.progress import logger

from .index import RowOptions


class Member(NamedTuple):
    id: Id
    text: str
    difference: str  # from the group's first text


@dataclass(kw_only=True)
class DuplicateOptions(RowOptions):
    threshold: float = option(
        "also group texts with this share of their characters in common, whatever they mean",
        float,
        range=(0.5, 1),
    )
    output_file: PathName = option("write the corpus file again, without the copies", Path)


def duplicates(options: DuplicateOptions, explain: bool) -> list[list[Member]]:
    """Without `explain`, the differences are left empty."""
    target = Path(options.output_file).expanduser() if options.output_file else None
    files = expand(paths(options.corpus)) if target else []
    if target:
        check_rewritable(files, target)
    texts, ids, _ = options.rows(with_metadata=False)
    copies = Copies(texts, options.threshold)
    counts = len(copies.groups), sum(map(len, copies.groups))
    logger.info("groups of copies: %s, with %s texts", *(f"{count:,}" for count in counts))
    if target:
        unwanted = _redundant(options, files, copies.groups)
        rewrite(options.reader(), files[0], target, unwanted)
        logger.info("saved %s, with %s texts", target, f"{len(texts) - len(unwanted):,}")

    def member(number: int, first: int) -> Member:
        difference = copies.difference(first, number) if explain and number != first else ""
        return Member(ids[number] if ids else number, texts[number], difference)

    return [[member(number, group[0]) for number in group] for group in copies.groups]


def _redundant(
    options: DuplicateOptions, files: list[Path], groups: Sequence[Sequence[int]]
) -> list[int]:
    """The copies that can go, since an earlier row has their labels and answers too."""
    grouped = {number for group in groups for number in group}
    compared = list(filter(None, [*options.text_columns, options.id_column]))
    labels, lines = {}, {}
    for number, document in enumerate(options.reader().documents(files)):
        if number in grouped:
            read = {find_column(document.row, name) for name in compared}
            labels[number] = labels_of({k: v for k, v in document.row.items() if k not in read})
            lines[number] = document.line
    redundant, kept = redundant_rows(groups, labels)
    if kept:
        examples = (f"line {lines[number]} in {column!r}" for number, column in kept[:5])
        logger.warning(
            "kept %s of the copies, since they disagree with their group's first row: %s",
            f"{len(kept):,}",
            ", ".join(examples),
        )
    return redundant
