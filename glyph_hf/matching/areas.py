"""A list of districts, against which only the start of an address counts."""

from collections.abc import Sequence

from .name_parts import smallest_area

_LEAST_SHARE = 0.8  # of the entries, that name nothing but areas
_SAMPLE = 500  # entries that show whether they do
_LONGEST_AREA = 16


class Areas:
    def __init__(self, folded: Sequence[str]) -> None:
        sample = folded[:: len(folded) // _SAMPLE + 1]
        share = sum(map(bool, map(smallest_area, sample))) / len(sample)
        self._names = set(map(smallest_area, folded)) - {""} if share >= _LEAST_SHARE else set()

    def end_in(self, folded: str) -> int:
        """Where the first of the areas in a name ends, with any that follow it at once."""
        if not self._names:
            return len(folded)
        for start in range(len(folded)):
            if end := self._end_from(folded, start):
                while later := self._end_from(folded, end):
                    end = later
                return end
        return len(folded)

    def _end_from(self, folded: str, start: int) -> int:
        ends = range(min(start + _LONGEST_AREA, len(folded)), start, -1)
        return next((end for end in ends if folded[start:end] in self._names), 0)
