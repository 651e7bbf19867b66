"""Which words of a text, or of a pair, go into each row. The rules are a fast tokenizer's."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple


class Truncation(NamedTuple):
    strategy: str  # longest_first, only_first, only_second or do_not_truncate
    max_length: int | None
    side: str  # where words are cut off
    overflows: bool  # what is cut off makes more rows
    stride: int  # how many words such a row shares with the one before

    def rows(self, lengths: Sequence[int]) -> list[tuple[range, ...]]:
        """The numbers of the words in each row, given how many the one or two texts have."""
        has_limit = self.max_length is not None and self.strategy != "do_not_truncate"
        excess = sum(lengths) - (self.max_length or 0)
        if not has_limit or excess <= 0:
            return [tuple(map(range, lengths))]
        sizes = self._sizes(lengths, excess)
        return list(product(*map(self._windows, lengths, sizes)))

    def _sizes(self, lengths: Sequence[int], excess: int) -> list[int]:
        """How many words of each text fit in a row."""
        sizes = list(lengths)
        if self.strategy == "longest_first" and len(lengths) == 2:
            room = sum(lengths) - excess
            shorter = int(lengths[1] < lengths[0])
            sizes[shorter] = min(lengths[shorter], room // 2)
            sizes[1 - shorter] = room - sizes[shorter]
            return sizes
        cut = int(self.strategy == "only_second")
        if cut >= len(lengths) or lengths[cut] <= excess:
            raise ValueError(
                f"truncation={self.strategy!r} cannot shorten this to {self.max_length} words; "
                "raise `max_length`, or pass `truncation=True`"
            )
        sizes[cut] -= excess
        return sizes

    def _windows(self, length: int, size: int) -> list[range]:
        starts = [0]
        if self.overflows and size < length:
            if self.stride >= size:
                raise ValueError(f"`stride` must be less than the {size} words that fit in a row")
            starts = list(range(0, length - self.stride, size - self.stride))
        if self.side == "left":
            return [range(max(length - start - size, 0), length - start) for start in starts]
        return [range(start, min(start + size, length)) for start in starts]
