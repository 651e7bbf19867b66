"""Terms that are known to be right: a user's own, or a dictionary's idioms.

A text that has one keeps it, and a text that nearly has one may have meant it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, marks_of, script_of, written_in
from glyph_hf.hanzi.spellings import NOT_INTERCHANGEABLE
from glyph_hf.models.normalization import code_points, from_code_points
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.spelling.language.symbols import read_symbols, symbols_of_word
from glyph_hf.spelling.language.word_paths import familiarity

from .batch import Batch
from .channel import Channel
from .edits import Proposal

Weighable = tuple[Proposal, dict[str, float]]
_SYMBOLS_PER_ERROR = 4  # one error, and one more for every four symbols
_TERM_SURPRISE = 5.0  # that any term at all starts at a place
_HOPELESS = 8.0  # a cost this far above the gain
# As sure as a plain slip in a long term.
_OTHER_FORM = {
    "always": 1.0,
    "gain": 10.0,
    "cost": 2.0,
    "one_shared": 0.0,
    "in_word": 0.0,
    "familiarity": 0.0,
}
_NO_OPINION = -8.0  # the models' log odds for an edit that they did not propose
_MARKS_AROUND = re.compile(r"^\W+|(?<=\w)\W+$")  # a text need not have a listed title's 《》
_LATIN = re.compile("[a-z0-9]+")


class _Match(NamedTuple):
    term: int
    start: int
    end: int
    wrong: np.ndarray  # the places where the text has another symbol


class Terms:
    _most_errors, _most_cost = 3, math.inf

    def __init__(
        self, terms: Sequence[str], variants: Sequence[str] = (), channel: Channel | None = None
    ) -> None:
        """`variants` are kept but never proposed. A `channel` must know the terms' symbols."""
        self._terms = terms = [_MARKS_AROUND.sub("", term) for term in terms]
        symbols = list(map(symbols_of_word, [*terms, *variants]))
        self._lengths = np.fromiter(map(len, symbols), int, len(symbols))
        self._starts = self._lengths.cumsum() - self._lengths
        self._points = code_points("".join(symbols))
        self._owners = np.repeat(np.arange(len(symbols)), self._lengths)
        letters = np.unique(np.append(self._points, 0))
        self._channel = channel or Channel(from_code_points(letters), np.zeros(len(letters)))
        self._order = np.argsort(self._points, kind="stable")
        self._ordered = self._points[self._order]

    def cover(self, text: str, at: int) -> bool:
        """Whether a place is inside a term, letter for letter."""
        holders = (term for term in self._terms if text[at] in term)
        return any(term in text[max(at - len(term) + 1, 0) : at + len(term)] for term in holders)

    def evidence(self, batch: Batch) -> list[Weighable]:
        """Locks the terms that are there. Gives the edits that would make others, without odds."""
        matches, found = list(self._matches(batch)), list[Weighable]()
        for match in matches:
            if not len(match.wrong):
                found += self._other_forms(batch, match)
                batch.free[match.start : match.end] = False
        for match in matches:
            if len(match.wrong) and match.term < len(self._terms) and batch.free[match.wrong].all():
                found += self._corrections(batch, match)
        return found

    def _symbols(self, term: int) -> np.ndarray:
        return self._points[self._starts[term] : self._starts[term] + self._lengths[term]]

    def _matches(self, batch: Batch) -> Iterator[_Match]:
        """Each shared symbol is a vote for a term at a place. A near match lacks few votes."""
        for first, last in map(batch.span_of_piece, batch.bounds[:-1]):
            points = batch.points[first:last]
            low, high = (np.searchsorted(self._ordered, points, s) for s in ("left", "right"))
            counts = high - low
            held = self._order[np.arange(counts.sum()) + np.repeat(high - counts.cumsum(), counts)]
            terms = self._owners[held]
            starts = np.repeat(np.arange(first, last), counts) - (held - self._starts[terms])
            fits = (starts >= first) & (starts + self._lengths[terms] <= last)
            keys, votes = np.unique((starts << 32 | terms)[fits], return_counts=True)
            lengths = self._lengths[keys & 0xFFFFFFFF]
            allowed = np.minimum(1 + lengths // _SYMBOLS_PER_ERROR, self._most_errors)
            for key in keys[lengths - votes <= allowed].tolist():
                start, term = divmod(key, 1 << 32)
                end = start + len(meant := self._symbols(term))
                yield _Match(
                    term, start, end, start + np.flatnonzero(batch.points[start:end] != meant)
                )

    def _spelling(self, term: int, script: str) -> str:
        """A character for each of the term's symbols."""
        written = self._terms[term]
        (converted,) = written_in(script, [written])
        text = converted if len(converted) == len(written) else written
        return "".join(text[at] for at in read_symbols(written, whole=False).offsets)

    def _other_forms(self, batch: Batch, match: _Match) -> Iterator[Weighable]:
        """A term that was converted carelessly, as 理發店 for the listed 理髮店."""
        piece = batch.pieces[batch.owners[match.start]]
        if piece.script != TRADITIONAL or match.term >= len(self._terms):
            return
        if script_of(self._terms[match.term]) == TRADITIONAL:
            for at, meant in enumerate(self._spelling(match.term, TRADITIONAL), match.start):
                written = batch.written(at)
                slipped = written != meant and {written, meant} & NOT_INTERCHANGEABLE
                free = batch.free[at] and not marks_of(SIMPLIFIED, written)
                if slipped and free and not self.cover(piece.text, batch.offsets[at]):
                    yield Proposal(at, batch.symbols[at], 0.0, meant), _OTHER_FORM

    def _corrections(self, batch: Batch, match: _Match) -> Iterator[Weighable]:
        term, start, end, wrong = match
        symbols, piece = from_code_points(self._symbols(term)), batch.pieces[batch.owners[start]]
        cost = sum(
            self._channel.cost(batch.written(at), symbols[at - start], batch.errors)
            for at in wrong.tolist()
        )
        if cost >= self._most_cost:
            return
        # A term's other symbols may surprise the model too, and that says nothing of these.
        gain = min(
            batch.surprises[list({*wrong, *np.minimum(wrong + 1, end - 1)})].sum(),
            batch.surprises[start:end].sum() - _TERM_SURPRISE - math.log(len(self._terms)),
        )
        if cost > gain + _HOPELESS or _latin(self._terms[term]) != _latin(batch.text(start, end)):
            return
        spelling = self._spelling(term, piece.script)
        word = batch.paths.through(int(wrong[0]), batch.symbols[wrong[0]]).word
        evidence = {
            "always": 1.0,
            "gain": float(gain),
            "cost": cost,
            # One shared symbol is often chance, above all where the text is a word as it stands.
            "one_shared": end - start - len(wrong) == 1,
            "in_word": len(word) > 1,
            "familiarity": familiarity(symbols),
        }
        for _, run in groupby(enumerate(wrong.tolist()), lambda pair: pair[1] - pair[0]):
            places = [at - start for _, at in run]
            inside = slice(places[0], places[-1] + 1)
            edit = Proposal(start + places[0], symbols[inside], 0.0, spelling[inside])
            yield edit, evidence


class Idioms(Terms):
    """Writers vary idioms on purpose, so only one everyday slip is taken for an error."""

    _most_errors, _most_cost = 1, 5.5

    def __init__(self, model: LanguageModel) -> None:
        super().__init__(model.idioms, model.idiom_variants, model.channel)


def with_opinions(listed: list[Weighable], judged: list[Proposal]) -> Iterator[Weighable]:
    """Adds what the models think of each edit. That counts as far as they know the term."""
    by_place: dict[int, list[Proposal]] = defaultdict(list)
    for other in judged if listed else []:
        by_place[other.start].append(other)
    for edit, evidence in listed:
        own, against, end = _NO_OPINION, 0.0, edit.start + len(edit.symbols)
        for other in chain.from_iterable(by_place[at] for at in range(edit.start - 1, end + 1)):
            if (other.start, other.symbols) == (edit.start, edit.symbols):
                own = max(own, other.log_odds)
            else:
                against = np.logaddexp(against, other.log_odds)
        opinion = max(own - against, _NO_OPINION)
        yield edit, evidence | {"opinion": opinion * evidence["familiarity"]}


def _latin(text: str) -> list[str]:
    """One symbol stands for any Latin word or number, but A血 is not near T恤."""
    return _LATIN.findall(default_segmenter().plain(text))
