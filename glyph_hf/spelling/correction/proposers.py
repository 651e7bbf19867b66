"""All that a corrector has to propose edits with."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glyph_hf.io.word_lists import LastList
from glyph_hf.models.lazy import lazy
from glyph_hf.spelling.language.language_model import LanguageModel

from .batch import Batch
from .conversion_slips import Forms
from .edits import Case
from .terms import Terms

if TYPE_CHECKING:
    from .masked_lm import MaskedLanguageModel


class Listed(NamedTuple):
    """The edits that come from lists, and the places that those leave to the judges."""

    terms: list[Case]
    forms: list[Case]
    idioms: list[Case]
    editable: np.ndarray


class Proposers:
    def __init__(self, model: LanguageModel, masked_lm: "MaskedLanguageModel | None") -> None:
        self.model = model
        self.masked_lm = masked_lm
        self.terms_of = LastList(Terms)  # indexes a caller's `words`

    @lazy
    def forms(self) -> Forms | None:
        return Forms(self.model.forms) if self.model.forms else None

    @lazy
    def idioms(self) -> Terms | None:
        return Terms.idioms_of(self.model) if self.model.idioms else None

    def listed(self, batch: Batch, terms: Terms | None) -> Listed:
        """No other source may edit a user's term, and the judges may not edit an idiom."""
        listed = Listed(terms=[], forms=[], idioms=[], editable=batch.editable)
        if terms:
            cases, editable = terms.find(batch, listed.editable)
            listed = listed._replace(terms=cases, editable=editable)
        if forms := self.forms:
            listed = listed._replace(forms=list(forms.cases(batch, listed.editable)))
        if idioms := self.idioms:
            cases, editable = idioms.find(batch, listed.editable)
            listed = listed._replace(idioms=cases, editable=editable)
        return listed
