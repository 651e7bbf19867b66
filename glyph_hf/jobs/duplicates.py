"""`duplicates` from start to end."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from glyph_hf.corpus.rewriting import check_rewritable, rewrite
from glyph_hf.corpus.sources import expand
from glyph_hf.search.duplicates.groups import Copies
from glyph_hf.search.entries import Id
from glyph_hf.support.options import PathName, option, paths
from glyph_hf.support.progress import logger

from .search import RowOptions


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
    unwanted = [number for group in copies.groups for number in group[1:]]
    counts = len(copies.groups), len(unwanted) + len(copies.groups)
    logger.info("groups of copies: %s, with %s texts", *(f"{count:,}" for count in counts))
    if target:
        rewrite(options.reader(), files[0], target, unwanted)
        logger.info("saved %s, with %s texts", target, f"{len(texts) - len(unwanted):,}")

    def member(number: int, first: int) -> Member:
        difference = copies.difference(first, number) if explain and number != first else ""
        return Member(ids[number] if ids else number, texts[number], difference)

    return [[member(number, group[0]) for number in group] for group in copies.groups]
