"""The errors of careless conversion to traditional characters, such as 頭發 and 皇後.

發 and 髮 are one symbol to the language model, so a small n-gram model of text that was written in
traditional characters tells such forms apart.
"""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from glyph_hf.hanzi.scripts import SCRIPTS, SIMPLIFIED, TRADITIONAL, convert, marks_of
from glyph_hf.hanzi.spellings import NOT_INTERCHANGEABLE
from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.ngrams import ORDER, NgramModel
from glyph_hf.spelling.language.symbols import PAUSE, read_symbols, symbol_by_symbol

from .batch import Batch
from .edits import Proposal

_SAME_FORM = str.maketrans("臺裏", "台裡")
_LEAST_FREQUENCY = 2e-5  # of a form that may be proposed
_CONTEXT = ORDER - 1


@cache
def _ambiguous_symbols() -> str:
    # Hong Kong writes 着 where Taiwan writes 著.
    return symbol_by_symbol("".join(sorted(NOT_INTERCHANGEABLE - {"着"})))


def _with_forms(symbols: str, text: str, offsets: np.ndarray) -> str:
    """The symbols, but with the ambiguous ones as they are written."""
    ambiguous = re.compile(f"[{_ambiguous_symbols()}]")
    return ambiguous.sub(lambda found: text[offsets[found.start()]], symbols).translate(_SAME_FORM)


def training_text(traditional: str) -> str:
    """What the model learns from: the stretches of a text around its ambiguous symbols."""
    symbols, offsets = read_symbols(traditional)
    near = np.isin(code_points(symbols), code_points(_ambiguous_symbols()))
    near = np.convolve(near, np.ones(2 * _CONTEXT + 1))[_CONTEXT:-_CONTEXT] > 0
    edges = np.flatnonzero(np.diff(near, prepend=False, append=False)).reshape(-1, 2)
    forms = _with_forms(symbols, traditional, offsets)
    return PAUSE + "".join(forms[start:end] + PAUSE for start, end in edges.tolist())


class Forms:
    def __init__(self, ngrams: NgramModel) -> None:
        self.ngrams = ngrams
        self._of_symbol = dict.fromkeys(_ambiguous_symbols(), "")
        common = ngrams.frequencies(code_points(ngrams.symbols)) > _LEAST_FREQUENCY
        for form, symbol, kept in zip(
            ngrams.symbols, symbol_by_symbol(ngrams.symbols), common, strict=True
        ):
            if kept and symbol in self._of_symbol and not marks_of(SIMPLIFIED, form):
                self._of_symbol[symbol] += form

    def _others(self, symbol: str, written: str) -> list[str]:
        if marks_of(SIMPLIFIED, written):  # a writer may mix the scripts on purpose
            return []
        forms = self._of_symbol.get(symbol, "").replace(written, "")
        return [form for form in forms if {form, written} & NOT_INTERCHANGEABLE]

    def evidence(self, batch: Batch) -> Iterator[tuple[Proposal, dict[str, float]]]:
        """Each other form that a place could have, without odds, and what speaks for it."""
        for piece, first in zip(batch.pieces, batch.bounds.tolist(), strict=False):
            traditional, simplified = (marks_of(script, piece.text) for script in SCRIPTS)
            if simplified and traditional <= 4 * simplified:
                continue
            span = slice(*batch.span_of_piece(first))
            symbols = batch.symbols[span]
            forms = _with_forms(symbols, piece.text, batch.offsets[span])
            found = [
                (at, form)
                for at in np.flatnonzero(batch.free[span]).tolist()
                # Where nothing tells the script, 以后 may be simplified, but 皇後 cannot be.
                if symbols[at] in self._of_symbol and (traditional or forms[at] != symbols[at])
                for form in self._others(symbols[at], forms[at])
            ]
            if not found:
                continue
            gains = self._gains(forms, *zip(*found, strict=True))
            converted = convert(symbols, TRADITIONAL).translate(_SAME_FORM)
            for (at, form), gain in zip(found, gains.tolist(), strict=True):
                opencc = converted[at : at + 1] == form
                edit = Proposal(first + at, symbols[at], 0.0, form)
                yield edit, {"always": 1, "ngrams": gain, "opencc": opencc}

    def _gains(self, forms: str, places: tuple[int, ...], others: tuple[str, ...]) -> np.ndarray:
        padded = np.pad(code_points(forms), _CONTEXT)
        old = padded[np.array(places)[:, None] + np.arange(2 * _CONTEXT + 1)]
        new = old.copy()
        new[:, _CONTEXT] = code_points("".join(others))
        before, after = np.log(self.ngrams.chances(np.stack([old, new])))
        return ((after - before) * (old[:, _CONTEXT:] > 0)).sum(1)
