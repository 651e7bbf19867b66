"""Some pieces of text as one row of symbols, with what the models make of it as it is written."""

from collections.abc import Sequence

import numpy as np

from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.spelling.language.ngrams import ORDER
from glyph_hf.spelling.language.symbols import read_symbols
from glyph_hf.spelling.language.word_paths import WordPaths

from .prose import Piece

_LEAST_SURPRISE = 7.5  # of a symbol and the next


class Batch:
    """Each piece has a zero after it, which no model looks past. Arrays are by place in the row."""

    def __init__(self, pieces: Sequence[Piece], model: LanguageModel, errors: str) -> None:
        self.pieces, self.model, self.errors = pieces, model, errors
        read = [read_symbols(piece.text, piece.whole) for piece in pieces]
        self.symbols = "".join(symbols.text + "\0" for symbols in read)
        self.points = code_points(self.symbols)
        sizes = np.array([len(symbols.text) + 1 for symbols in read])
        self.owners = np.repeat(np.arange(len(pieces)), sizes)
        self.bounds = np.append(0, sizes.cumsum())  # where each piece starts
        offsets = [np.append(symbols.offsets, -1) for symbols in read]
        self.offsets = np.concatenate(offsets)
        locked = [
            np.frombuffer(piece.locked + b"\1", bool)[own]
            for piece, own in zip(pieces, offsets, strict=True)
        ]
        self.free = (self.points >= 128) & ~np.concatenate(locked)
        self.padded = np.pad(self.points, (ORDER - 1, ORDER))
        self.surprises = -model.log_chances(self.padded[:-ORDER]) * (self.points > 0)
        self.paths = WordPaths(self.symbols)

    def written(self, at: int) -> str:
        offset = self.offsets[at]
        return self.pieces[self.owners[at]].text[offset : offset + 1]

    def text(self, start: int, end: int) -> str:
        """What some places of one piece stand for."""
        first, last = max(self.offsets[start], 0), self.offsets[end]
        return self.pieces[self.owners[start]].text[first : None if last < 0 else last]

    def span_of_piece(self, at: int) -> tuple[int, int]:
        """That of the piece which holds a place, without its zero."""
        return int(self.bounds[self.owners[at]]), int(self.bounds[self.owners[at] + 1]) - 1

    def keep_to_surprises(self) -> None:
        """Leaves out the places that the n-grams find ordinary, which halves the work."""
        self.free &= self.surprises + np.append(self.surprises[1:], 0) > _LEAST_SURPRISE

    @lazy
    def places(self) -> np.ndarray:
        """Those that may change, so settle `free` first. A table has a row for each."""
        return np.flatnonzero(self.free)

    @lazy
    def costs(self) -> np.ndarray:
        rows = [self.model.channel.costs(self.written(at), self.errors) for at in self.places]
        return np.array(rows, np.float32).reshape(-1, len(self.model.alphabet))

    @lazy
    def network_gains(self) -> np.ndarray | None:
        network = self.model.network
        return (
            network.gains(self.points, self.places, len(self.model.alphabet)) if network else None
        )
