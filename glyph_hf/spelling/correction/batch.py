"""Some pieces of text as one row of symbols, with what the models make of it as it is written."""

from collections.abc import Iterator, Sequence

import numpy as np

from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.language_model import LanguageModel, LogChances
from glyph_hf.spelling.language.ngrams import CONTEXT
from glyph_hf.spelling.language.symbols import is_han, read_symbols
from glyph_hf.spelling.language.word_paths import WordPath, best_path

from .prose import Piece

_WORD_REACH = 5  # symbols on either side of an edit, that are read as words with it


class Batch:
    """Each piece is followed by a zero, which no model looks past. A batch never changes.

    A *place* is a position in the row of symbols, and an *offset* is one in a piece's text.

    Attributes:
        symbols: The row.
        points: Its code points.
        written_points: The same for the characters as they are written, or 0 where none is.
        bounds: The place where each piece starts, and then the row's length.
        piece_numbers: For each place, the piece that holds it.
        offsets: For each place, where its character is in that piece; -1 if it is in none.
        editable: For each place, whether it holds a Han character that is not locked.
    """

    def __init__(self, pieces: Sequence[Piece], model: LanguageModel, errors: str) -> None:
        self.pieces = pieces
        self.model = model
        self.errors = errors

        readings = [read_symbols(piece.text, piece.whole) for piece in pieces]
        self.symbols = "".join(reading.text + "\0" for reading in readings)
        self.points = code_points(self.symbols)

        sizes = np.array([len(reading.text) + 1 for reading in readings])
        self.bounds = np.append(0, sizes.cumsum())
        self.piece_numbers = np.repeat(np.arange(len(pieces), dtype=np.int32), sizes)
        self.offsets = np.full(len(self.points), -1, np.int32)
        self.offsets[self.points > 0] = np.concatenate([reading.offsets for reading in readings])

        # What stands between the texts answers for the offsets just outside one.
        text_starts = np.cumsum([1, *(len(piece.text) + 1 for piece in pieces)])
        positions = text_starts[self.piece_numbers] + self.offsets
        texts = "\0".join(["", *(piece.text for piece in pieces), ""])
        locked = b"\1".join([b"", *(piece.locked for piece in pieces), b""])
        self.written_points = code_points(texts)[positions]
        self.editable = is_han(self.points) & ~np.frombuffer(locked, bool)[positions]
        self.editable.flags.writeable = False

    @lazy
    def _log_chances(self) -> LogChances:
        return self.model.log_chances(np.pad(self.points, (CONTEXT, 0)))

    @lazy
    def surprises(self) -> np.ndarray:
        """For each place, the negative log chance that the n-grams give its symbol."""
        return -self._log_chances.mixture * (self.points > 0)

    @property
    def base_surprises(self) -> np.ndarray:
        """The same without the n-grams of a user's training text."""
        return -self._log_chances.base * (self.points > 0)

    def text_numbers(self, places: np.ndarray) -> np.ndarray:
        return np.array([piece.text_number for piece in self.pieces])[self.piece_numbers[places]]

    def piece_at(self, place: int) -> Piece:
        return self.pieces[self.piece_numbers[place]]

    def written(self, place: int) -> str:
        """The character at a place, or "" if its symbol stands for none."""
        return chr(self.written_points[place]).strip("\0")

    def text(self, start: int, end: int) -> str:
        """What some places of one piece stand for."""
        text = self.piece_at(start).text
        first = max(self.offsets[start], 0)
        stop = self.offsets[end]
        return text[first:] if stop < 0 else text[first:stop]

    def words_with(self, start: int, end: int, symbols: str) -> WordPath:
        """The likeliest words around some places, if these symbols stood there."""
        before = self.symbols[max(start - _WORD_REACH, 0) : start].rpartition("\0")[2]
        after = self.symbols[end : end + _WORD_REACH].partition("\0")[0]
        return best_path(before + symbols + after, len(before))

    def word_as_written(self, place: int) -> str:
        """The likeliest word that holds a place, if nothing is changed."""
        return self.words_with(place, place, "").word

    def span_of_piece(self, place: int) -> range:
        """The places of the piece that holds a place, without its zero."""
        number = self.piece_numbers[place]
        return range(self.bounds[number], self.bounds[number + 1] - 1)

    def spans_of_pieces(self) -> Iterator[range]:
        return map(self.span_of_piece, self.bounds[:-1])
