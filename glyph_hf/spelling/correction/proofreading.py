"""Takes texts through the corrector's steps, a batch at a time."""

import numbers
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from glyph_hf.hanzi.confusions import error_model
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.support.machine import usable_cores

from .batch import Batch
from .choosing import chosen, preferring
from .conversion_slips import Forms
from .edits import Correction, Edit, Proposal, applied
from .judging import judged
from .ocr_digits import digit_edits
from .odds import weighed
from .prose import Piece, Prose, batches
from .terms import Idioms, Terms, with_opinions

if TYPE_CHECKING:
    from .masked_lm import MaskedLanguageModel

Found = list[tuple[int, list[Edit]]]  # for each piece, the number of its text and its edits
_BATCHES_AT_ONCE, _MOST_THREADS = 64, 4


class Proposers:
    """All that a corrector has to propose edits with."""

    def __init__(self, model: LanguageModel, judge: "MaskedLanguageModel | None") -> None:
        self.model, self.judge = model, judge

    @lazy
    def _forms(self) -> Forms | None:
        return Forms(self.model.forms) if self.model.forms else None

    @lazy
    def _idioms(self) -> Terms | None:
        return Idioms(self.model) if self.model.idioms else None

    def proposals(self, batch: Batch, terms: Terms | None) -> list[Proposal]:
        """The order matters: terms and idioms lock their places, and `judged` narrows the rest."""
        listed = terms.evidence(batch) if terms else []
        found = weighed(self._forms.evidence(batch), "conversion") if self._forms else []
        found += weighed(self._idioms.evidence(batch), "idioms") if self._idioms else []
        by_models = judged(batch, self.judge)
        return preferring(weighed(with_opinions(listed, by_models), "terms"), found + by_models)


class Proofreader:
    """One job's settings. It remembers where a document that comes in parts has got to."""

    def __init__(
        self, proposers: Proposers, errors: str, terms: Terms | None, threshold: float
    ) -> None:
        error_model(errors)
        if not isinstance(threshold, numbers.Real | float) or not 0 <= float(threshold) <= 1:
            raise GlyphError(f"`threshold` must be a number from 0 to 1, not {threshold!r}")
        self._proposers, self._errors, self._terms = proposers, errors.lower(), terms
        self._threshold = float(threshold)
        self._document = Prose(proposers.model.script, self._errors)

    def correct(self, texts: list[str], one_document: bool) -> list[Correction]:
        edits: list[list[Edit]] = [[] for _ in texts]
        waiting = batches(self._pieces(texts, one_document), bool(self._proposers.judge))
        while some := list(islice(waiting, _BATCHES_AT_ONCE)):
            for number, own in chain.from_iterable(self._side_by_side(some)):
                edits[number] += own
        return list(map(applied, texts, edits))

    def _pieces(self, texts: list[str], one_document: bool) -> Iterator[tuple[int, Piece]]:
        for number, text in enumerate(texts):
            if not one_document:
                self._document = Prose(self._proposers.model.script, self._errors)
            yield from ((number, piece) for piece in self._document.pieces(text))

    def _side_by_side(self, some: list[list[tuple[int, Piece]]]) -> list[Found]:
        """Most of the work is in NumPy, which frees other threads. Torch has threads of its own."""
        threads = min(len(some), usable_cores(), _MOST_THREADS)
        if threads == 1 or self._proposers.judge:
            return list(map(self._edits, some))
        first = self._edits(some[0])  # alone, so that tables are not built twice
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
            return [first, *pool.map(self._edits, some[1:])]

    def _edits(self, numbered: list[tuple[int, Piece]]) -> Found:
        batch = Batch([piece for _, piece in numbered], self._proposers.model, self._errors)
        found = chosen(batch, self._proposers.proposals(batch, self._terms), self._threshold)
        return [
            (number, sorted([*edits, *self._digits(piece)]) if self._errors == "ocr" else edits)
            for (number, piece), edits in zip(numbered, found, strict=True)
        ]

    def _digits(self, piece: Piece) -> Iterator[Edit]:
        for edit in digit_edits(piece):
            listed = self._terms and self._terms.cover(piece.text, edit.start - piece.start)
            if edit.confidence >= self._threshold and not listed:
                yield edit
