"""A search's hits as a person at a terminal wants them."""

import os
import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .printing import one_line

if TYPE_CHECKING:
    from glyph_hf.search.entries import Hit

_SHOWN, _BEFORE_A_MATCH = 200, 30  # characters of a passage
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")  # a document must not steer the terminal
_BOLD, _DIM, _MATCH = "1", "2", "1;31"


def _styled(text: object, style: str = "") -> str:
    plain = _CONTROLS.sub(" ", one_line(text))
    if not (style and plain) or os.environ.get("TERM") == "dumb":
        return plain
    style = style[0] if os.environ.get("NO_COLOR") else style
    return f"\x1b[{style}m{plain}\x1b[0m"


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
            parts += [_styled(passage[done:start]), _styled(passage[start:end], _MATCH)]
            done = end
    return "".join([*parts, _styled(passage[done:last]), "…" * (max(done, last) < len(passage))])


def show_query(query: str, found: bool) -> None:
    if query:
        print(_styled(query, _BOLD), end="\n\n")
    if not found:
        print(_styled("nothing found", _DIM))


def show_hit(hit: "Hit", spans: Sequence[tuple[int, int]]) -> None:
    others = dict(hit.metadata)
    source, line = (others.pop(f"_{n}" if f"_{n}" in others else n, "") for n in ("source", "line"))
    named = not (source and str(hit.id).startswith(f"{source}#"))  # a file's passages need no id
    place = ":".join(str(part) for part in (source, line) if part)
    head = [_styled(f"{hit.score:.2f}", _DIM), _styled(hit.id, _BOLD) * named]
    head += [_styled(place, _DIM if named else _BOLD), _styled(others.pop("heading", ""))]
    print("  ".join(filter(None, head)))
    print("      " + re.sub(" {2,}", " ", _excerpt(hit.passage, spans)))
    for name, value in others.items():
        if value not in (None, ""):
            print(f"      {_styled(f'{name}:', _DIM)} {_styled(value)}")
    print()
