"""A search's hits as a person at a terminal wants them."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .printing import BOLD, DIM, RED, styled

if TYPE_CHECKING:
    from glyph_hf.search.entries import Hit

Spans = Sequence[tuple[int, int]]  # where a passage matches the query, in order

_EXCERPT_LENGTH = 200  # characters
_LEAD_IN = 30  # of those, before the first match
_INDENT = " " * 6  # the width of a score and the gap after it


def show_query(query: str) -> None:
    print(styled(query, BOLD), end="\n\n")


def show_nothing_found() -> None:
    print(styled("nothing found", DIM))


def show_hit(hit: "Hit", spans: Spans) -> None:
    metadata = dict(hit.metadata)
    source = _pop_place(metadata, "source")
    line = _pop_place(metadata, "line")
    heading = metadata.pop("heading", "")
    place = ":".join(str(part) for part in (source, line) if part)

    title = [styled(f"{hit.score:.2f}", DIM)]
    if source and str(hit.id).startswith(f"{source}#"):  # a file's passages need no id
        title += [styled(place, BOLD)]
    else:
        title += [styled(hit.id, BOLD), styled(place, DIM)]
    title.append(styled(heading))

    print("  ".join(part for part in title if part))
    print(_INDENT + re.sub(" {2,}", " ", _excerpt(hit.passage, spans)))
    for name, value in metadata.items():
        if value not in (None, ""):
            print(f"{_INDENT}{styled(f'{name}:', DIM)} {styled(value)}")
    print()


def _pop_place(metadata: dict[str, Any], name: str) -> Any:
    """Where a table has a column of this name, the index puts `_` before its own."""
    key = f"_{name}" if f"_{name}" in metadata else name
    return metadata.pop(key, "")


def _excerpt_start(passage: str, spans: Spans) -> int:
    """Where the excerpt with the most matches starts."""
    starts = [start for start, _ in spans]

    def matches_from(start: int) -> int:
        end = start + _EXCERPT_LENGTH - _LEAD_IN
        return bisect_left(starts, end) - bisect_left(starts, start)

    first_match = max(starts, key=matches_from, default=0)
    latest = len(passage) - _EXCERPT_LENGTH
    return max(min(first_match - _LEAD_IN, latest), 0)


def _excerpt(passage: str, spans: Spans) -> str:
    """Part of the passage, with its matches picked out."""
    position = _excerpt_start(passage, spans)
    excerpt_end = position + _EXCERPT_LENGTH
    parts = ["…"] if position > 0 else []
    for start, end in spans:
        if position <= start < excerpt_end:
            parts += [styled(passage[position:start]), styled(passage[start:end], RED)]
            position = end
    parts.append(styled(passage[position:excerpt_end]))
    if max(position, excerpt_end) < len(passage):
        parts.append("…")
    return "".join(parts)
