"""The errors of careless conversion to traditional characters, such as 頭發 and 皇後.

發 and 髮 are two *forms* of one symbol, so the language model cannot tell them apart. A small
n-gram model of text that was written in traditional characters does.
"""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.names import SURNAMES
from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, convert, count_exclusive
from glyph_hf.hanzi.spellings import NOT_INTERCHANGEABLE
from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.ngrams import CONTEXT, NgramModel
from glyph_hf.spelling.language.symbols import PAUSE, as_characters, read_symbols, symbol_by_symbol
from glyph_hf.spelling.language.word_paths import NAME_TAGS

from .batch import Batch
from .edits import Case

USUAL_FORMS = str.maketrans("臺裏", "台裡")  # either is right, so the model knows only the second
_SURE_GAIN = 10.0  # what a rule counts as
# Converters write these where they match a word across two, as in 臉色髮白. The n-grams know that
# match too, so the word that the dictionary finds there adds to the gain.
_OVERCONVERTED = "髮麵鬆鬚隻瞭"
_WORD_GAIN = 2.0
_NEARBY = 3  # symbols on either side, whose surprise says how strange the text is
_LEAST_GAIN = -1.0
_LEAST_FREQUENCY = 2e-5  # of a form that may be proposed
# A piece with simplified characters is checked only if it has over this many traditional for each.
_TRADITIONAL_PER_SIMPLIFIED = 4
_WINDOW = CONTEXT + 1 + CONTEXT  # a symbol, and all that shares an n-gram with it


@cache
def _ambiguous_symbols() -> str:
    """Those that have several forms, of which only one is right in a word."""
    # Hong Kong writes 着 where Taiwan writes 著.
    return symbol_by_symbol("".join(sorted(NOT_INTERCHANGEABLE - {"着"})))


def _with_forms(symbols: str, text: str, offsets: np.ndarray) -> str:
    """The symbols, but with the ambiguous ones as they are written."""
    ambiguous = re.compile(f"[{_ambiguous_symbols()}]")
    forms = ambiguous.sub(lambda match: text[offsets[match.start()]], symbols)
    return forms.translate(USUAL_FORMS)


def training_text(traditional: str) -> str:
    """What the model learns from: the stretches of a text around its ambiguous symbols."""
    symbols, offsets = read_symbols(traditional)
    is_ambiguous = np.isin(code_points(symbols), code_points(_ambiguous_symbols()))
    is_near = np.convolve(is_ambiguous, np.ones(_WINDOW))[CONTEXT:-CONTEXT] > 0
    stretches = np.flatnonzero(np.diff(is_near, prepend=False, append=False)).reshape(-1, 2)
    forms = _with_forms(symbols, traditional, offsets)
    return PAUSE + "".join(forms[start:end] + PAUSE for start, end in stretches.tolist())


class _Swap(NamedTuple):
    position: int  # among the symbols of its piece
    form: str


def _case(batch: Batch, place: int, form: str, gain: float) -> Case:
    """OpenCC is given the place's word alone, since in running text it may match across two."""
    path = batch.words_with(place, place, "")
    converted = convert(as_characters(path.word), TRADITIONAL).translate(USUAL_FORMS)
    is_usual = converted.startswith(form, path.offset)
    in_word = is_usual and len(path.word) > 1
    if in_word and batch.written(place) in _OVERCONVERTED:
        gain += _WORD_GAIN
    written = batch.written(place).translate(USUAL_FORMS)
    span = batch.span_of_piece(place)
    nearby = slice(max(place - _NEARBY, span.start), min(place + _NEARBY + 1, span.stop))
    evidence = {
        "always": 1.0,
        "ngrams": math.asinh(gain),  # past a few nats, more says little
        "opencc": is_usual,
        "opencc_in_word": in_word,
        "opencc_keeps_word": len(path.word) > 1 and converted.startswith(written, path.offset),
        "alone": len(path.word) == 1,
        "in_name": path.tag in NAME_TAGS,
        "surname": written in SURNAMES,
        "strangeness": float(batch.surprises[nearby].mean()),
    }
    return Case(place, batch.symbols[place], form, evidence)


def _lone_liao(batch: Batch, editable: np.ndarray) -> Iterator[Case]:
    """瞭 is right inside a word, as in 瞭解. After a verb it is the particle 了."""
    for place in np.flatnonzero(editable & (batch.written_points == ord("瞭"))).tolist():
        before = batch.words_with(place - 1, place - 1, "")
        if len(batch.word_as_written(place)) == 1 and before.tag.startswith("v"):
            yield _case(batch, place, "了", _SURE_GAIN)


class Forms:
    """Proposes another form for a character, by an n-gram model of `training_text`."""

    def __init__(self, ngrams: NgramModel) -> None:
        self._ngrams = ngrams
        self._forms_of = dict.fromkeys(_ambiguous_symbols(), "")
        frequencies = ngrams.frequencies(code_points(ngrams.symbols))
        for form, is_common in zip(ngrams.symbols, frequencies > _LEAST_FREQUENCY, strict=True):
            symbol = symbol_by_symbol(form)
            if is_common and symbol in self._forms_of and not count_exclusive(SIMPLIFIED, form):
                self._forms_of[symbol] += form

    def cases(self, batch: Batch, editable: np.ndarray) -> Iterator[Case]:
        """A case for each other form that an `editable` place could have."""
        yield from _lone_liao(batch, editable)
        for span in batch.spans_of_pieces():
            yield from self._cases_in_piece(batch, span, editable)

    def _cases_in_piece(self, batch: Batch, span: range, editable: np.ndarray) -> Iterator[Case]:
        text = batch.piece_at(span.start).text
        traditional_count = count_exclusive(TRADITIONAL, text)
        simplified_count = count_exclusive(SIMPLIFIED, text)
        if simplified_count and traditional_count <= _TRADITIONAL_PER_SIMPLIFIED * simplified_count:
            return

        piece = slice(span.start, span.stop)
        symbols = batch.symbols[piece]
        forms = _with_forms(symbols, text, batch.offsets[piece])
        swaps = []
        for position in np.flatnonzero(editable[piece]).tolist():
            symbol = symbols[position]
            written = forms[position]
            # Where nothing tells the script, 以后 may be simplified, but 皇後 cannot be.
            is_traditional = traditional_count > 0 or written != symbol
            if symbol in self._forms_of and is_traditional:
                swaps += [_Swap(position, form) for form in self._other_forms(symbol, written)]
        if not swaps:
            return

        gains = self._gains(forms, swaps).tolist()
        for (position, form), gain in zip(swaps, gains, strict=True):
            if gain > _LEAST_GAIN:
                place = span.start + position
                yield _case(batch, place, form, gain)

    def _other_forms(self, symbol: str, written: str) -> list[str]:
        if count_exclusive(SIMPLIFIED, written):  # a writer may mix the scripts on purpose
            return []
        others = self._forms_of[symbol].replace(written, "")
        return [form for form in others if {form, written} & NOT_INTERCHANGEABLE]

    def _gains(self, forms: str, swaps: list[_Swap]) -> np.ndarray:
        """The log of how much likelier each swap makes the text."""
        padded = np.pad(code_points(forms), CONTEXT)
        positions = np.array([swap.position for swap in swaps])
        written = padded[positions[:, None] + np.arange(_WINDOW)]
        swapped = written.copy()
        swapped[:, CONTEXT] = code_points("".join(swap.form for swap in swaps))

        before, after = np.log(self._ngrams.chances(np.stack([written, swapped])))
        in_piece = written[:, CONTEXT:] > 0
        return ((after - before) * in_piece).sum(1)
