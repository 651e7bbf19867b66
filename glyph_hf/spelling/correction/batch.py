"""Some pieces of text as one row of symbols, with what the models make of it as it is written."""

from collections.abc import Iterator, Sequence

import numpy as np

from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.spelling.language.ngrams import CONTEXT, ORDER
from glyph_hf.spelling.language.symbols import is_han, read_symbols
from glyph_hf.spelling.language.word_paths import WordPaths

from .prose import Piece


class Batch:
    """Each piece is followed by a zero, which no model looks past. A batch never changes.

    A *place* is a position in the row of symbols, and an *offset* is one in a piece's text.

    Attributes:
        symbols: The row.
        points: Its code points.
        padded: The same with `CONTEXT` zeros before and `ORDER` after, to cut windows from.
        bounds: The place where each piece starts, and then the row's length.
        piece_numbers: For each place, the piece that holds it.
        offsets: For each place, where its character is in that piece; -1 if it is in none.
        editable: For each place, whether it holds a Han character that is not locked.
        surprises: For each place, the negative log chance that the n-grams give its symbol.
        base_surprises: The same without the n-grams of a user's text.
        paths: The ways to read the row as words.
    """

    def __init__(self, pieces: Sequence[Piece], model: LanguageModel, errors: str) -> None:
        self.pieces = pieces
        self.model = model
        self.errors = errors

        readings = [read_symbols(piece.text, piece.whole) for piece in pieces]
        self.symbols = "".join(reading.text + "\0" for reading in readings)
        self.points = code_points(self.symbols)
        self.padded = np.pad(self.points, (CONTEXT, ORDER))

        sizes = np.array([len(reading.text) + 1 for reading in readings])
        self.bounds = np.append(0, sizes.cumsum())
        self.piece_numbers = np.repeat(np.arange(len(pieces)), sizes)

        offsets = [np.append(reading.offsets, -1) for reading in readings]
        self.offsets = np.concatenate(offsets)
        locked = np.concatenate(list(map(_locked_places, pieces, offsets)))
        self.editable = is_han(self.points) & ~locked
        self.editable.flags.writeable = False

        log_chances = model.log_chances(self.padded[:-ORDER])
        in_a_piece = self.points > 0
        self.surprises = -log_chances.mixture * in_a_piece
        self.base_surprises = -log_chances.base * in_a_piece
        self.paths = WordPaths(self.symbols)

    def piece_at(self, place: int) -> Piece:
        return self.pieces[self.piece_numbers[place]]

    def written(self, place: int) -> str:
        """The character at a place, or "" if its symbol stands for none."""
        offset = self.offsets[place]
        return self.piece_at(place).text[offset : offset + 1]

    def text(self, start: int, end: int) -> str:
        """What some places of one piece stand for."""
        text = self.piece_at(start).text
        first = max(self.offsets[start], 0)
        stop = self.offsets[end]
        return text[first:] if stop < 0 else text[first:stop]

    def word_as_written(self, place: int) -> str:
        """The likeliest word that holds a place, if nothing is changed."""
        return self.paths.through(place, self.symbols[place]).word

    def span_of_piece(self, place: int) -> range:
        """The places of the piece that holds a place, without its zero."""
        number = self.piece_numbers[place]
        return range(self.bounds[number], self.bounds[number + 1] - 1)

    def spans_of_pieces(self) -> Iterator[range]:
        return map(self.span_of_piece, self.bounds[:-1])


def _locked_places(piece: Piece, offsets: np.ndarray) -> np.ndarray:
    # The extra byte answers for the offsets just outside the text: its length, and -1.
    return np.frombuffer(piece.locked + b"\1", bool)[offsets]
