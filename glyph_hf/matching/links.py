"""What is reported for each name of a column: its match, the runner-up, and how sure it is."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from glyph_hf.hanzi.confusions import ErrorModel
from glyph_hf.io.in_memory import is_null
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import logger

from .linking import Asked, Found, Group, Linker

THRESHOLD = 0.5  # a score is a chance, so below this the entry is more likely wrong than right
LINKED = "linked"
DOUBTFUL = "doubtful"
ABSENT = "absent"
UNUSABLE = "unusable"

# A runner-up is worth a look only if it scores this much, and this share of the match's score.
_LEAST_SCORE = 0.05
_LEAST_SHARE = 0.25
_DOUBTFUL_SCORE = 0.2  # of the nearest entry, where there is no match
_CLOSE_SHARE = 0.9  # of the match's score. A runner-up with so much puts it in doubt
_MOST_REPORTED = 20  # unusable names


class NameCell(NamedTuple):
    line: int
    name: Any
    group: Group = ()


class Link(NamedTuple):
    status: str  # "" for a blank name
    match: Found | None = None
    runner_up: Found | None = None  # with no match, the nearest entry


def links_of(
    linker: Linker,
    cells: Sequence[NameCell],
    errors: ErrorModel,
    threshold: float,
    context: str = "",
) -> list[Link]:
    """It reports each name that it cannot use, and at the end how many rows have each status."""
    column = []
    unusable = []
    for number, (line, name, group) in enumerate(cells):
        try:
            column.append(Asked(linker.checked(_as_name(name), "the name"), group))
        except GlyphError as error:
            column.append(Asked(""))
            unusable.append(number)
            if len(unusable) <= _MOST_REPORTED:
                logger.warning("line %d is not matched: %s", line, str(error).replace("`", ""))

    candidates = linker.best_two(column, errors, context, shows_progress=True)
    pairs = zip(column, candidates, strict=True)
    links = [_link(found, threshold) if asked.name else Link("") for asked, found in pairs]
    for number in unusable:
        links[number] = Link(UNUSABLE)
    _report(link.status for link in links)
    return links


def _as_name(cell: Any) -> str:
    if isinstance(cell, list | dict | bytes):
        raise GlyphError(f"{cell!r:.40} is not text")
    return "" if is_null(cell) else str(cell)


def _link(candidates: list[Found], threshold: float) -> Link:
    if not candidates:
        return Link(ABSENT)
    best, *others = candidates
    if best.score < threshold:
        status = DOUBTFUL if best.score >= _DOUBTFUL_SCORE else ABSENT
        return Link(status, runner_up=best if best.score >= _LEAST_SCORE else None)
    if not others or others[0].score < max(_LEAST_SHARE * best.score, _LEAST_SCORE):
        return Link(LINKED, best)
    is_close = best.score < 1 and others[0].score >= _CLOSE_SHARE * best.score
    return Link(DOUBTFUL if is_close or others[0].score == 1 else LINKED, best, others[0])


def _report(statuses: Iterable[str]) -> None:
    counts = Counter(statuses)
    parts = [f"{counts[status]:,} {status}" for status in (LINKED, DOUBTFUL, ABSENT)]
    others = {"blank": counts[""], UNUSABLE: counts[UNUSABLE]}
    parts += [f"{count:,} {status}" for status, count in others.items() if count]
    logger.info("rows: %s", ", ".join(parts))
