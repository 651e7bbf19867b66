"""Two long texts may be one body under different headers or footers."""

from rapidfuzz.distance import Postfix, Prefix

from . import edits
from .boilerplate import days_named, is_boilerplate
from .content import Content
from .punctuation import without_breaks
from .typos import CHARACTERS_PER_TYPO, differ_only_in_typos

SHORTEST_BODY = 120  # characters that two texts must share, to differ by a header or a footer
_LONGEST_EDGE = 200  # characters of a header or a footer
_LONGEST_EDGE_SHARE = 0.5  # of its body's length
_EDGES_OF_A_PAIR = 4  # a header and a footer each
_SHORTEST_ANCHOR = 12  # shared characters in a row, which show that the body has begun


def differences_around_a_body(
    first: Content, second: Content, *, allow_typos: bool
) -> list[str] | None:
    """Which of "typo", "header" and "footer" set them apart; None if anything else does."""
    bodies = _find_bodies(first.text, second.text)
    if bodies is None:
        return None
    first_span, second_span = bodies
    first_body = first.text[first_span]
    second_body = second.text[second_span]
    if len(first_body) < SHORTEST_BODY:
        return None

    kinds = []
    if first_body != second_body:
        if not (allow_typos and differ_only_in_typos(first_body, second_body)):
            return None
        kinds.append("typo")

    headers = [first.clauses_before(first_span.start), second.clauses_before(second_span.start)]
    footers = [first.clauses_after(first_span.stop), second.clauses_after(second_span.stop)]
    if not all(_is_harmless(edge, len(first_body)) for edge in headers + footers if edge):
        return None
    first_days, second_days = map(days_named, headers, footers)
    if first_days and second_days and first_days != second_days:
        return None  # one notice on two days may be two events

    if any(headers):
        kinds.append("header")
    if any(footers):
        kinds.append("footer")
    return kinds


def _find_bodies(first: str, second: str) -> tuple[slice, slice] | None:
    """In each text, all from the first long stretch that they share to the end of the last."""
    most = _EDGES_OF_A_PAIR * _LONGEST_EDGE + len(first) // CHARACTERS_PER_TYPO
    distance = edits.distance(first, second, most)
    if distance > most:
        return None
    blocks = edits.shared_blocks(first, second, expected=distance)
    anchors = [block for block in blocks if block.size >= _SHORTEST_ANCHOR]
    if not anchors:
        return None

    # The alignment may pair the body's first or last characters with like ones outside it,
    # so the body reaches as far beyond the anchors as the texts agree.
    opening = anchors[0]
    closing = anchors[-1]
    first_end = closing.a + closing.size
    second_end = closing.b + closing.size
    before = Postfix.similarity(first[: opening.a], second[: opening.b])
    after = Prefix.similarity(first[first_end:], second[second_end:])
    return (
        slice(opening.a - before, first_end + after),
        slice(opening.b - before, second_end + after),
    )


def _is_harmless(edge: str, body_length: int) -> bool:
    longest = min(_LONGEST_EDGE_SHARE * body_length, _LONGEST_EDGE)
    return len(without_breaks(edge)) <= longest and is_boilerplate(edge)
