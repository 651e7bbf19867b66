"""Takes texts through the corrector's steps, a batch at a time.

1. `prose.py` cuts a text into pieces, and a `Batch` reads some of them as symbols.
2. `terms.py`, `conversion_slips.py` and `judging.py` each propose edits.
3. `choosing.py` picks the winners and spells them.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from threadpoolctl import threadpool_limits

from glyph_hf.hanzi.confusions import error_model
from glyph_hf.io.word_lists import LastList, WordList
from glyph_hf.models.lazy import lazy
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.support.checks import checked_number, checked_string
from glyph_hf.support.machine import usable_cores

from .batch import Batch
from .choosing import chosen, preferring
from .conversion_slips import Forms
from .edits import Case, Correction, Edit, Proposal, apply_edits
from .judging import judged
from .ocr_digits import digit_edits
from .odds import weighed
from .prose import LARGE_BATCH, SMALL_BATCH, NumberedPiece, Piece, Prose, batches
from .terms import Terms, with_opinions

if TYPE_CHECKING:
    from .masked_lm import MaskedLanguageModel

_BATCHES_AT_ONCE = 64  # so that a long text is not held as pieces all at once
_MOST_THREADS = 4


class Proposers:
    """All that a corrector has to propose edits with."""

    def __init__(self, model: LanguageModel, masked_lm: "MaskedLanguageModel | None") -> None:
        self.model = model
        self.masked_lm = masked_lm
        self.terms_of = LastList(Terms)  # indexes a caller's `words`

    @lazy
    def _forms(self) -> Forms | None:
        return Forms(self.model.forms) if self.model.forms else None

    @lazy
    def _idioms(self) -> Terms | None:
        return Terms.idioms_of(self.model) if self.model.idioms else None

    def proposals(self, batch: Batch, terms: Terms | None) -> list[Proposal]:
        """No other source may edit a user's term, and the models may not edit an idiom."""
        term_cases: list[Case] = []
        outside_terms = batch.editable
        if terms:
            term_cases, outside_terms = terms.find(batch, batch.editable)

        by_forms = []
        if self._forms:
            by_forms = weighed(self._forms.cases(batch, outside_terms), "conversion")

        by_idioms = []
        outside_idioms = outside_terms
        if self._idioms:
            idiom_cases, outside_idioms = self._idioms.find(batch, outside_terms)
            by_idioms = weighed(idiom_cases, "idioms")

        by_models = judged(batch, outside_idioms, self.masked_lm)
        by_terms = weighed(with_opinions(term_cases, by_models), "terms")
        return preferring(by_terms, others=by_forms + by_idioms + by_models)


class _PieceEdits(NamedTuple):
    text_number: int
    edits: list[Edit]


class Proofreader:
    """One job's settings. It remembers where a document that comes in parts has got to."""

    def __init__(
        self, proposers: Proposers, *, errors: str, words: WordList | None, threshold: float
    ) -> None:
        error_model(checked_string(errors, "errors"))  # refuses an unknown kind
        self._proposers = proposers
        self._errors = errors.lower()
        self._threshold = checked_number(threshold, "threshold")
        self._terms = None if words is None else proposers.terms_of(words)
        self._document = self._new_document()

    def correct(self, texts: list[str], one_document: bool) -> list[Correction]:
        """With `one_document`, the texts go on from each other and from those of the last call."""
        edits: list[list[Edit]] = [[] for _ in texts]
        batch_size = LARGE_BATCH if self._proposers.masked_lm else SMALL_BATCH
        waiting = batches(self._pieces(texts, one_document), batch_size)
        while next_batches := list(islice(waiting, _BATCHES_AT_ONCE)):
            for result in chain.from_iterable(self._correct_batches(next_batches)):
                edits[result.text_number] += result.edits
        return list(map(apply_edits, texts, edits))

    def _new_document(self) -> Prose:
        return Prose(self._proposers.model.script, self._errors)

    def _pieces(self, texts: list[str], one_document: bool) -> Iterator[NumberedPiece]:
        for text_number, text in enumerate(texts):
            document = self._document if one_document else self._new_document()
            for piece in document.pieces(text):
                yield NumberedPiece(text_number, piece)

    def _correct_batches(self, groups: list[list[NumberedPiece]]) -> list[list[_PieceEdits]]:
        """Most of the work is in NumPy, which frees other threads. Torch has threads of its own."""
        threads = min(len(groups), usable_cores(), _MOST_THREADS)
        if threads == 1 or self._proposers.masked_lm:
            return list(map(self._correct_batch, groups))
        first = self._correct_batch(groups[0])  # alone, so that tables are not built twice
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
            return [first, *pool.map(self._correct_batch, groups[1:])]

    def _correct_batch(self, group: list[NumberedPiece]) -> list[_PieceEdits]:
        batch = Batch([piece for _, piece in group], self._proposers.model, self._errors)
        proposals = self._proposers.proposals(batch, self._terms)
        edits_by_piece = chosen(batch, proposals, self._threshold)

        results = []
        for (text_number, piece), edits in zip(group, edits_by_piece, strict=True):
            if self._errors == "ocr":
                edits = sorted([*edits, *self._digit_edits(piece)])
            results.append(_PieceEdits(text_number, edits))
        return results

    def _digit_edits(self, piece: Piece) -> Iterator[Edit]:
        for edit in digit_edits(piece):
            in_a_term = self._terms and self._terms.cover(piece.text, edit.start - piece.start)
            if edit.confidence >= self._threshold and not in_a_term:
                yield edit
