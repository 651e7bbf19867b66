"""What `correct` returns."""

from dataclasses import dataclass
from typing import NamedTuple


class Edit(NamedTuple):
    """One change to a text.

    Attributes:
        start: Where it starts in the text as given, in characters from 0.
        end: Where it ends, so that `text[start:end]` is `original`.
        original: What was written.
        replacement: What was meant. It is as long as `original`.
        confidence: The chance that this change is right, from 0 to 1.
    """

    start: int
    end: int
    original: str
    replacement: str
    confidence: float


@dataclass(frozen=True)
class Correction:
    """A corrected text.

    Attributes:
        text: The text with the edits made, and all else as it was.
        edits: The edits, in the text's order.
    """

    text: str
    edits: list[Edit]


def applied(text: str, edits: list[Edit]) -> Correction:
    parts, done = [], 0
    for edit in edits:
        parts += [text[done : edit.start], edit.replacement]
        done = edit.end
    return Correction("".join([*parts, text[done:]]), edits)


class Proposal(NamedTuple):
    """An edit that is still being weighed, at a place of a batch."""

    start: int
    symbols: str
    log_odds: float
    spelling: str = ""  # where its source knows how it is written
