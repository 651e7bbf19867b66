"""Terms that are known to be right: a user's own, or a dictionary's idioms.

A text that has one keeps it, and a text that nearly has one may have meant it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, count_exclusive, script_of, written_in
from glyph_hf.hanzi.spellings import NOT_INTERCHANGEABLE
from glyph_hf.models.normalization import from_code_points
from glyph_hf.spelling.language.channel import Channel
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.spelling.language.symbols import read_symbols
from glyph_hf.spelling.language.word_paths import familiarity

from .batch import Batch
from .edits import Case, Proposal
from .term_finder import Occurrence, TermFinder

_MOST_ERRORS = 3  # in one of a user's terms
_EVERYDAY_SLIP_COST = 5.5  # a slip in an idiom must cost less
_TERM_SURPRISE = 5.0  # that any term at all starts at a place
_HOPELESS_MARGIN = 8.0  # an edit whose cost is this far above its gain is not weighed
_NO_OPINION = -8.0  # the models' log odds for an edit that they did not propose
# A wrong form of a listed term's character is as sure an error as a plain slip in a long term.
_OTHER_FORM_EVIDENCE = {
    "always": 1.0,
    "gain": 10.0,
    "cost": 2.0,
    "one_shared": 0.0,
    "in_word": 0.0,
    "familiarity": 0.0,
}
_MARKS_AROUND = re.compile(r"^\W+|(?<=\w)\W+$")  # a text need not have a listed title's 《》
_LATIN = re.compile("[a-z0-9]+")


class TermFindings(NamedTuple):
    cases: list[Case]  # for the edits that would make a term
    editable: np.ndarray  # the places that were editable, less those of the terms that are there


class Terms:
    def __init__(
        self,
        terms: Sequence[str],
        *,
        variants: Sequence[str] = (),
        channel: Channel | None = None,
        most_errors: int = _MOST_ERRORS,
        most_cost: float = math.inf,
    ) -> None:
        """`variants` are kept but never proposed. A `channel` must know the terms' symbols."""
        self._terms = [_MARKS_AROUND.sub("", term) for term in terms]
        self._finder = TermFinder([*self._terms, *variants], most_errors)
        self._channel = channel or _channel_for(self._finder.points)
        self._most_cost = most_cost

    @classmethod
    def idioms_of(cls, model: LanguageModel) -> "Terms":
        """Writers vary idioms on purpose, so only one everyday slip is taken for an error."""
        return cls(
            model.idioms,
            variants=model.idiom_variants,
            channel=model.channel,
            most_errors=1,
            most_cost=_EVERYDAY_SLIP_COST,
        )

    def cover(self, text: str, offset: int) -> bool:
        """Whether a character of a text is inside a term, letter for letter."""
        character = text[offset]
        for term in self._terms:
            if character in term:
                within_reach = text[max(offset - len(term) + 1, 0) : offset + len(term)]
                if term in within_reach:
                    return True
        return False

    def find(self, batch: Batch, editable: np.ndarray) -> TermFindings:
        occurrences = list(self._finder.occurrences(batch))
        still_editable = editable.copy()
        cases: list[Case] = []
        for occurrence in occurrences:
            if occurrence.is_exact:
                cases += self._other_forms(batch, occurrence, still_editable)
                still_editable[occurrence.start : occurrence.end] = False

        for occurrence in occurrences:
            if occurrence.is_exact or self._is_variant(occurrence.term):
                continue
            if still_editable[occurrence.wrong].all():
                cases += self._corrections(batch, occurrence)
        return TermFindings(cases, still_editable)

    def _is_variant(self, term: int) -> bool:
        return term >= len(self._terms)

    def _spelling(self, term: int, script: str) -> str:
        """A character for each of the term's symbols."""
        listed = self._terms[term]
        (converted,) = written_in(script, [listed])
        text = converted if len(converted) == len(listed) else listed
        return "".join(text[offset] for offset in read_symbols(listed, whole=False).offsets)

    def _other_forms(
        self, batch: Batch, occurrence: Occurrence, editable: np.ndarray
    ) -> Iterator[Case]:
        """Mends a term that was converted carelessly, as 理發店 for the listed 理髮店."""
        piece = batch.piece_at(occurrence.start)
        if piece.script != TRADITIONAL or self._is_variant(occurrence.term):
            return
        if script_of(self._terms[occurrence.term]) != TRADITIONAL:
            return
        spelling = self._spelling(occurrence.term, TRADITIONAL)
        for place, meant in enumerate(spelling, occurrence.start):
            if not editable[place] or not _is_wrong_form(batch.written(place), meant):
                continue
            if not self.cover(piece.text, batch.offsets[place]):  # that form may be listed too
                yield Case(place, batch.symbols[place], meant, _OTHER_FORM_EVIDENCE)

    def _corrections(self, batch: Batch, occurrence: Occurrence) -> Iterator[Case]:
        """A case for each run of wrong symbols. They share the evidence of the whole term."""
        term, start, end, wrong = occurrence
        symbols = from_code_points(self._finder.points_of(term))
        cost = sum(
            self._channel.cost(batch.written(place), symbols[place - start], batch.errors)
            for place in wrong.tolist()
        )
        if cost >= self._most_cost:
            return
        gain = self._gain(batch, occurrence)
        if cost > gain + _HOPELESS_MARGIN:
            return
        # One symbol stands for any Latin word or number, but A血 is not near T恤.
        if _latin_words(self._terms[term]) != _latin_words(batch.text(start, end)):
            return

        evidence = {
            "always": 1.0,
            "gain": float(gain),
            "cost": cost,
            # One shared symbol is often chance, above all where the text is a word as it stands.
            "one_shared": len(symbols) - len(wrong) == 1,
            "in_word": len(batch.word_as_written(int(wrong[0]))) > 1,
            "familiarity": familiarity(symbols),
        }
        spelling = self._spelling(term, batch.piece_at(start).script)
        for run in _runs((wrong - start).tolist()):
            yield Case(start + run.start, symbols[run], spelling[run], evidence)

    def _gain(self, batch: Batch, occurrence: Occurrence) -> float:
        """The surprise that would go away if the term was meant."""
        _, start, end, wrong = occurrence
        # The term's other symbols may surprise the model too, and that says nothing of these.
        after_wrong = np.minimum(wrong + 1, end - 1)
        at_errors = batch.surprises[list({*wrong, *after_wrong})].sum()
        as_written = batch.surprises[start:end].sum()
        return min(at_errors, as_written - _TERM_SURPRISE - math.log(len(self._terms)))


def with_opinions(cases: list[Case], by_models: list[Proposal]) -> list[Case]:
    """Adds what the models think of each edit. That counts as far as they know the term."""
    if not cases:
        return []
    by_start: dict[int, list[Proposal]] = defaultdict(list)
    for proposal in by_models:
        by_start[proposal.start].append(proposal)

    completed = []
    for case in cases:
        opinion = _opinion(case, by_start) * case.evidence["familiarity"]
        completed.append(case._replace(evidence=case.evidence | {"opinion": opinion}))
    return completed


def _opinion(case: Case, by_start: dict[int, list[Proposal]]) -> float:
    """The models' log odds for an edit, against no edit and the others that they propose nearby."""
    in_favour = _NO_OPINION
    against = 0.0
    for start in range(case.start - 1, case.start + len(case.symbols) + 1):
        for proposal in by_start[start]:
            if proposal[:3] == (case.start, case.end, case.symbols):
                in_favour = max(in_favour, proposal.log_odds)
            else:
                against = np.logaddexp(against, proposal.log_odds)
    return max(in_favour - against, _NO_OPINION)


def _channel_for(points: np.ndarray) -> Channel:
    """A channel over just these symbols, which the language model may never have met."""
    distinct = np.unique(np.append(points, 0))
    return Channel(from_code_points(distinct), log_frequencies=np.zeros(len(distinct)))


def _is_wrong_form(written: str, meant: str) -> bool:
    if written == meant or count_exclusive(SIMPLIFIED, written):
        return False
    return written in NOT_INTERCHANGEABLE or meant in NOT_INTERCHANGEABLE


def _runs(positions: list[int]) -> list[slice]:
    """The runs of consecutive numbers in a rising list."""
    runs: list[slice] = []
    for position in positions:
        if runs and runs[-1].stop == position:
            runs[-1] = slice(runs[-1].start, position + 1)
        else:
            runs.append(slice(position, position + 1))
    return runs


def _latin_words(text: str) -> list[str]:
    return _LATIN.findall(default_segmenter().plain(text))
