"""Levenshtein's alignment of two texts that are expected to be nearly the same."""

from rapidfuzz.distance import Levenshtein, MatchingBlock, Opcodes

# Told to expect a small distance, rapidfuzz starts in a narrow band, and is quick on long texts.
_EXPECTED_DISTANCE = 31


def distance(first: str, second: str, most: int | None = None) -> int:
    """Any distance over `most` is given as one more than that."""
    return Levenshtein.distance(first, second, score_cutoff=most, score_hint=_EXPECTED_DISTANCE)


def shared_blocks(
    first: str, second: str, expected: int = _EXPECTED_DISTANCE
) -> list[MatchingBlock]:
    """The stretches that both have. Each starts at `a` in the first and at `b` in the second."""
    return Levenshtein.editops(first, second, score_hint=expected).as_matching_blocks()


def steps(first: str, second: str, expected: int = _EXPECTED_DISTANCE) -> Opcodes:
    """The stretches to keep, replace, delete and insert, which turn the first into the second."""
    return Levenshtein.opcodes(first, second, score_hint=expected)
