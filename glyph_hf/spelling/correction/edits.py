"""An edit at each stage: as a case to weigh, as a proposal, and as `correct` returns it."""

from dataclasses import dataclass
from typing import NamedTuple


class Edit(NamedTuple):
    """One change to a text.

    Attributes:
        start: Where it starts in the text as given, in characters from 0.
        end: Where it ends, so that `text[start:end]` is `original`.
        original: What was written. It is empty where a character is missing.
        replacement: What was meant. It is empty where one is too many.
        confidence: The chance that this change is right, from 0 to 1.
    """

    start: int
    end: int
    original: str
    replacement: str
    confidence: float

    @property
    def change(self) -> tuple[int, int, str]:
        """Its start, its end and its replacement."""
        return self.start, self.end, self.replacement


@dataclass(frozen=True)
class Correction:
    """A corrected text.

    Attributes:
        text: The text with the edits made, and all else as it was.
        edits: The edits, in the text's order.
    """

    text: str
    edits: list[Edit]


def apply_edits(text: str, edits: list[Edit]) -> Correction:
    """`edits` are in the text's order, and do not overlap."""
    parts = []
    copied_to = 0
    for edit in edits:
        parts.append(text[copied_to : edit.start])
        parts.append(edit.replacement)
        copied_to = edit.end
    parts.append(text[copied_to:])
    return Correction("".join(parts), edits)


class Case(NamedTuple):
    """The case for an edit at a place of a batch. Weighing its evidence makes it a `Proposal`."""

    start: int
    symbols: str
    spelling: str  # as in a `Proposal`
    evidence: dict[str, float]

    @property
    def end(self) -> int:
        return self.start + len(self.symbols)


class Proposal(NamedTuple):
    """An edit at a place of a batch, which has yet to compete with the others."""

    start: int
    end: int
    symbols: str
    log_odds: float
    spelling: str = ""  # the characters for the symbols, if its source knows them
