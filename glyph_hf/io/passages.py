"""Cutting a long document into overlapping passages."""

import re

LONGEST_WHOLE = 1000  # characters
_PASSAGE, _OVERLAP = 600, 100
_SENTENCE_END = re.compile(r"[。！？!?；;\n]+|\.\s")


def passage_spans(text: str) -> list[tuple[int, int]]:
    """They start and end with sentences where those are near."""
    if len(text) <= LONGEST_WHOLE:
        return [(0, len(text))]

    def edge(near: int) -> int:
        found = _SENTENCE_END.search(text, near, near + _OVERLAP // 2)
        return found.end() if found else near

    stride = _PASSAGE - _OVERLAP
    starts = [0, *map(edge, range(stride, len(text) - 2 * _OVERLAP, stride))]
    ends = [*(edge(start + _OVERLAP) for start in starts[1:]), len(text)]
    return list(zip(starts, ends, strict=True))
