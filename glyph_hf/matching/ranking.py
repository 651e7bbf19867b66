"""The entries of a list that a name may be, each with the chance that it is."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.confusions import ErrorModel
from glyph_hf.models.normalization import from_code_points
from glyph_hf.models.segmentation import MAX_WORD_LENGTH
from glyph_hf.spelling.entries import Entries
from glyph_hf.support.linear_algebra import best_first, unit
from glyph_hf.vectors.stored import StoredModel

from .alignment import Alignment, best_alignments
from .areas import Areas
from .comparison import Comparison, EntryProfile
from .evidence import Evidence, evidence_of
from .name_parts import parts_of
from .plain_names import plain_names, ways_to_read
from .query import Query
from .weights import WHICH, Score, weighed, with_rivals
from .word_bounds import word_bounds

# How many entries reach each step.
_LEAST_SHORTLISTED = 80
_ENTRIES_PER_SHORTLISTED = 4000  # a longer list has more entries that share a name's characters
_LEAST_FINALISTS = 10  # the cheapest alignments, whose evidence is weighed
_SAME_LENGTH_FINALISTS = 4  # besides those, since every character may be a typo
_LONGEST_ALL_WRONG = 4  # characters of a name, for that to be so
_SHARING_FINALISTS = 2  # and those that share the most, since the parts may be in another order
_MARGIN = 15.0  # an alignment that costs so much more than the cheapest is no finalist

_AS_TYPED_SCORE = 1.0
_OTHER_SPELLING_SCORE = 0.99
_OTHER_SPELLING_LEAD = 5.0  # in log odds, over every other entry

_MEANING_SCALE = 10  # cosines count in tenths, so that the fit shrinks their weight like the rest
_MOST_EMBEDDED = MAX_WORD_LENGTH // 4  # characters of an entry that its vector is made from
_CACHED_PROFILES = 1 << 15


class Candidate(NamedTuple):
    entry: str  # as it is listed
    folded: str
    evidence: Evidence
    is_the_name: bool  # in this spelling or another


class ScoredEntry(NamedTuple):
    entry: str
    score: Score


class EntryRanker:
    def __init__(
        self, listed: list[str], model: StoredModel, main_names: Mapping[str, str] | None = None
    ) -> None:
        """`main_names` has, for each entry of a row with aliases, that row's first name."""
        self._listed = listed
        self._model = model
        self._main_names = main_names or {}
        # An entry with no characters could not be aligned.
        plain = [name or " " for name in plain_names(listed)]
        self._entries = Entries(plain, default_segmenter().fold)
        self._folded = self._entries.folded()
        self._spare_rows = _LEAST_SHORTLISTED + len(listed) // _ENTRIES_PER_SHORTLISTED
        self._areas = Areas(self._folded)
        self._letter_rarities = _letter_rarities(self._entries)
        self._profile = lru_cache(_CACHED_PROFILES)(self._new_profile)

    def matches(
        self, name: str, errors: ErrorModel, count: int, topic: np.ndarray | None = None
    ) -> list[ScoredEntry]:
        """The best `count`, in order. `topic` is the direction of the name's sentence."""
        candidates = self.candidates(name, errors, max(count, 1))
        listed = [candidate.entry for candidate in candidates]
        evidence = [candidate.evidence for candidate in candidates]
        is_the_name = np.array([candidate.is_the_name for candidate in candidates])

        log_odds = weighed(evidence, WHICH)
        if topic is not None:
            log_odds += errors.context * self._cosines(listed, topic)
        log_odds[is_the_name] = log_odds.max() + _OTHER_SPELLING_LEAD
        evidence = with_rivals(evidence, log_odds, [candidate.folded for candidate in candidates])

        def score(index: int) -> Score:
            if not is_the_name[index]:
                return Score.of(evidence[index])
            is_as_typed = _as_typed(listed[index]) == _as_typed(name)
            return Score.fixed(_AS_TYPED_SCORE if is_as_typed else _OTHER_SPELLING_SCORE)

        order = np.argsort(-log_odds, kind="stable").tolist()
        scored = [
            ScoredEntry(listed[index], score(index)) for index in order[: count + is_the_name.sum()]
        ]
        # The name as it was typed comes first, and then the order is that of the odds.
        scored.sort(key=lambda each: each.score.highest < _AS_TYPED_SCORE)
        return scored[:count]

    def candidates(self, name: str, errors: ErrorModel, count: int) -> list[Candidate]:
        """The likeliest entries with their evidence: at least `count`, if the list has so many."""
        comparisons = self._finalists(name, errors, count)
        listed = [self._listed[row] for row in comparisons]
        meanings = self._meanings(name, listed)
        return [
            Candidate(
                entry=entry,
                folded=self._main_names.get(entry, comparison.entry.folded),
                evidence=evidence_of(comparison, len(self._entries)) | {"meaning": meaning},
                is_the_name=comparison.query.folded == comparison.entry.folded,
            )
            for entry, comparison, meaning in zip(
                listed, comparisons.values(), meanings, strict=True
            )
        ]

    def _finalists(self, name: str, errors: ErrorModel, count: int) -> dict[int, Comparison]:
        """By row, the cheapest first. Each entry gets the way to read the name that suits it."""
        fold = default_segmenter().fold
        texts = dict.fromkeys(text[: self._areas.end_in(fold(text))] for text in ways_to_read(name))
        queries = [Query(text, self._entries, errors) for text in texts]
        aligned = []
        sharing: set[int] = set()
        for query in queries:
            shortlist = query.shortlist(count + self._spare_rows)
            sharing.update(shortlist[:_SHARING_FINALISTS].tolist())
            aligned += [(alignment, query) for alignment in self._align(query, shortlist, count)]
        aligned.sort(key=lambda pair: (pair[0].cost, pair[0].row))

        most = max(count, _LEAST_FINALISTS) + _SAME_LENGTH_FINALISTS + _SHARING_FINALISTS
        finalists: dict[int, Comparison] = {}
        for alignment, query in aligned:
            is_hopeless = len(finalists) > count and alignment.cost > aligned[0][0].cost + _MARGIN
            if is_hopeless and alignment.row not in sharing:
                continue
            if alignment.row not in finalists and len(finalists) < most:
                profile = self._profile(alignment.row)
                finalists[alignment.row] = Comparison(query, profile, alignment.partners)
        return finalists

    def _align(self, query: Query, rows: np.ndarray, count: int) -> list[Alignment]:
        entries = self._entries
        required = rows[:_SHARING_FINALISTS]
        if len(query.text) <= _LONGEST_ALL_WRONG:
            required = np.append(required, entries.same_length(query.costs, _SAME_LENGTH_FINALISTS))
        if len(rows) < count:  # no other entry shares anything, so the shortest make up the number
            rows = np.union1d(rows, best_first(-entries.lengths, count))
        return best_alignments(
            entries,
            query,
            rows,
            count=max(count, _LEAST_FINALISTS),
            required=required,
        )

    def _new_profile(self, row: int) -> EntryProfile:
        letters = self._entries.letters(np.array([row]))[:, 0]
        return EntryProfile(
            folded=self._folded[row],
            letters=letters.tolist(),
            rarities=self._letter_rarities[letters].tolist(),
            word_bounds=word_bounds(from_code_points(self._entries.letter_points[letters])),
            parts=parts_of(self._folded[row]),
        )

    def _meanings(self, name: str, listed: list[str]) -> list[float]:
        """How far each entry falls behind the nearest in meaning. The model may know 台大."""
        row = self._model.lexicon.find(name)
        if row is None:
            return [0.0] * len(listed)
        cosines = self._cosines(listed, unit(self._model.word_vectors(row)))
        return (_MEANING_SCALE * (cosines - cosines.max())).tolist()

    def _cosines(self, listed: list[str], direction: np.ndarray) -> np.ndarray:
        vectors = [self._model.vector(entry[:_MOST_EMBEDDED]) for entry in listed]
        return np.array([0.0 if vector is None else unit(vector) @ direction for vector in vectors])


def _letter_rarities(entries: Entries) -> np.ndarray:
    """1 for a letter that the list uses once, falling towards 0 if every entry has it."""
    uses = entries.spans(entries.letter_keys).uses
    other_uses = (uses - 1).clip(max=len(entries) - 1)
    return 1 - np.log1p(other_uses) / math.log1p(len(entries))


def _as_typed(name: str) -> str:
    """Without spaces, which Chinese writers put in or leave out at will."""
    return "".join(default_segmenter().normalize(name).split())
