"""Plans few passes of a masked language model, that between them mask every doubtful span."""

from collections.abc import Iterator
from typing import NamedTuple

from glyph_hf.spelling.language.symbols import PAUSE

from .batch import Batch

_LONGEST_WINDOW = 60  # symbols that the model reads at once
_SHORTEST_WINDOW = _LONGEST_WINDOW // 3  # that is cut from a longer piece
_SHORTEST_REST = _LONGEST_WINDOW // 4  # so that a piece's last window has some context
_MASKS_APART = 4  # closer ones would hide each other's context, and go in another pass
_REACH = 20  # symbols that it reads on either side of the masks, within the window


class Pass(NamedTuple):
    window: range  # the places that the model reads
    masked: list[range]


def plan_passes(batch: Batch, spans: list[range]) -> list[Pass]:
    """The spans come in the text's order."""
    passes = []
    for window in _windows(batch):
        inside = [span for span in spans if span[0] in window and span[-1] in window]
        for masked in _spaced(inside):
            start = max(masked[0].start - _REACH, window.start)
            stop = min(masked[-1].stop + _REACH, window.stop)
            passes.append(Pass(range(start, stop), masked))
    return passes


def grouped(passes: list[Pass], most_tokens: int, most_padding: float = 1.0) -> list[list[Pass]]:
    """Passes of about the same length, to run together. `most_padding` is a share of the tokens."""

    def fits(group: list[Pass]) -> bool:
        tokens = len(group) * len(group[0].window)
        padding = tokens - sum(len(one_pass.window) for one_pass in group)
        return tokens <= most_tokens and padding <= most_padding * tokens

    groups: list[list[Pass]] = []
    for next_pass in sorted(passes, key=lambda one_pass: -len(one_pass.window)):
        if groups and fits([*groups[-1], next_pass]):
            groups[-1].append(next_pass)
        else:
            groups.append([next_pass])
    return groups


def _windows(batch: Batch) -> Iterator[range]:
    """Each piece in stretches that end at a pause if they can."""
    for piece in batch.spans_of_pieces():
        start = piece.start
        if batch.symbols.startswith(PAUSE, start):
            start += 1
        while start < piece.stop:
            end = _end_of_window(batch.symbols, start, piece.stop)
            yield range(start, end)
            start = end


def _end_of_window(symbols: str, start: int, piece_end: int) -> int:
    if piece_end - start <= _LONGEST_WINDOW:
        return piece_end
    latest = min(start + _LONGEST_WINDOW, piece_end - _SHORTEST_REST)
    pause = symbols.rfind(PAUSE, start + _SHORTEST_WINDOW, latest)
    return pause + 1 if pause >= 0 else latest


def _spaced(spans: list[range]) -> list[list[range]]:
    """Few groups, in each of which the spans are well apart."""
    groups: list[list[range]] = []
    for span in spans:
        for group in groups:
            if span.start - group[-1].stop >= _MASKS_APART:
                group.append(span)
                break
        else:
            groups.append([span])
    return groups
