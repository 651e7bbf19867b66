"""A search's hits as a person at a terminal wants them."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .printing import BOLD, DIM, RED, styled

if TYPE_CHECKING:
    from glyph_hf.search.entries import Hit

_SHOWN, _BEFORE_A_MATCH = 200, 30  # characters of a passage


def _excerpt(passage: str, spans: Sequence[tuple[int, int]]) -> str:
    """The part with the most matches, which are picked out."""
    starts = [start for start, _ in spans]
    reach = _SHOWN - _BEFORE_A_MATCH
    best = max(
        starts, key=lambda s: bisect_left(starts, s + reach) - bisect_left(starts, s), default=0
    )
    done = max(min(best - _BEFORE_A_MATCH, len(passage) - _SHOWN), 0)
    parts, last = ["…" * (done > 0)], done + _SHOWN
    for start, end in spans:
        if done <= start < last:
            parts += [styled(passage[done:start]), styled(passage[start:end], RED)]
            done = end
    return "".join([*parts, styled(passage[done:last]), "…" * (max(done, last) < len(passage))])


def show_query(query: str, found: bool) -> None:
    if query:
        print(styled(query, BOLD), end="\n\n")
    if not found:
        print(styled("nothing found", DIM))


def show_hit(hit: "Hit", spans: Sequence[tuple[int, int]]) -> None:
    others = dict(hit.metadata)
    source, line = (others.pop(f"_{n}" if f"_{n}" in others else n, "") for n in ("source", "line"))
    named = not (source and str(hit.id).startswith(f"{source}#"))  # a file's passages need no id
    place = ":".join(str(part) for part in (source, line) if part)
    head = [styled(f"{hit.score:.2f}", DIM), styled(hit.id, BOLD) * named]
    head += [styled(place, DIM if named else BOLD), styled(others.pop("heading", ""))]
    print("  ".join(filter(None, head)))
    print("      " + re.sub(" {2,}", " ", _excerpt(hit.passage, spans)))
    for name, value in others.items():
        if value not in (None, ""):
            print(f"      {styled(f'{name}:', DIM)} {styled(value)}")
    print()
