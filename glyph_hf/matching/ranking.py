"""The entries of a list that a name may be, each with the chance that it is."""

import math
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

from .alignment import Partners, best_alignments
from .evidence import Comparison, Entry, Evidence
from .odds import chances, weighed, with_rivals
from .plain_names import spelt, ways_to_read
from .query import Query, word_bounds

_SHORTLIST, _ENTRIES_PER_SHORTLISTED, _FINALISTS, _OF_SAME_LENGTH = 80, 4000, 10, 4
_SAME_NAME, _HIGHEST = 0.99, 0.98  # scores: in another spelling, and with any other change
_SAME_LEAD = 5.0  # in log odds, over every other entry
_OTHER_LABEL = 0.1  # what is left of a score if a number differs


class Candidate(NamedTuple):
    listed: str
    folded: str
    evidence: Evidence
    is_same: bool  # but for its spelling


class EntryRanker:
    def __init__(self, listed: list[str], model: StoredModel) -> None:
        self._listed, self._model = listed, model
        self._entries = entries = Entries(
            [name or " " for name in spelt(listed)], default_segmenter().fold
        )
        self._size = int(entries.lengths.sum())
        starts, ends = entries.spans(entries.folded)
        others = (ends - starts - 1).clip(max=len(entries) - 1)
        self._weights = 1 - np.log1p(others) / math.log1p(len(entries))
        self._entry = lru_cache(1 << 15)(self._read_entry)

    def _read_entry(self, row: int) -> Entry:
        letters = self._entries.letters(np.array([row]))[:, 0]
        text = "".join(map(self._entries.alphabet.characters.__getitem__, letters))
        folded = from_code_points(self._entries.folded[letters])
        return Entry(folded, letters.tolist(), self._weights[letters].tolist(), word_bounds(text))

    def _cosines(self, listed: list[str], direction: np.ndarray) -> np.ndarray:
        vectors = (self._model.vector(entry[: MAX_WORD_LENGTH // 4]) for entry in listed)
        return np.array([0.0 if own is None else unit(own) @ direction for own in vectors])

    def _aligned(self, query: Query, count: int) -> list[tuple[float, int, Partners]]:
        entries = self._entries
        rows = query.shortlist(count + _SHORTLIST + len(entries) // _ENTRIES_PER_SHORTLISTED)
        alike = entries.same_length(query.costs, _OF_SAME_LENGTH)
        if len(rows) < count:  # none of the others shares anything with it
            rows = np.union1d(rows, best_first(-entries.lengths, count))
        return best_alignments(entries, query, rows, max(count, _FINALISTS), alike)

    def candidates(self, name: str, errors: ErrorModel, count: int) -> list[Candidate]:
        """At least `count` if the list has so many."""
        queries = [Query(text, self._entries, errors, self._size) for text in ways_to_read(name)]
        aligned = [(*found, query) for query in queries for found in self._aligned(query, count)]
        best: dict[int, Candidate] = {}
        for _, row, partners, query in sorted(aligned, key=lambda own: own[:2]):
            if row not in best and len(best) < max(count, _FINALISTS) + _OF_SAME_LENGTH:
                entry = self._entry(row)
                evidence = Comparison(query, entry, partners).evidence(len(self._entries))
                same = from_code_points(query.keys) == entry.folded
                best[row] = Candidate(self._listed[row], entry.folded, evidence, same)
        found, meanings = list(best.values()), np.zeros(len(best))
        if (word := self._model.lexicon.find(name)) is not None:  # it may know what 台大 is
            meanings = self._cosines([own.listed for own in found], unit(self._model.words[word]))
        for own, meaning in zip(found, (10 * (meanings - meanings.max())).tolist(), strict=True):
            own.evidence["meaning"] = meaning  # in tenths, so that the fit takes it like the rest
        return found

    def matches(
        self, name: str, errors: ErrorModel, count: int, topic: np.ndarray | None = None
    ) -> list[tuple[str, float]]:
        """The best first. Only an entry that is written as the name is scores 1."""
        found = self.candidates(name, errors, max(count, 1))
        listed, evidence = [own.listed for own in found], [own.evidence for own in found]
        logs = weighed(evidence, "which")
        if topic is not None:
            logs += errors.context * self._cosines(listed, topic)
        same = np.array([own.is_same for own in found])
        typed = np.array([_as_typed(entry) == _as_typed(name) for entry in listed])
        logs[same] = logs.max() + _SAME_LEAD
        scores = _HIGHEST * chances(with_rivals(evidence, logs, [own.folded for own in found]))
        scores[[bool(own["labels_differ"]) for own in evidence]] *= _OTHER_LABEL
        scores[same], scores[typed] = _SAME_NAME, 1
        order = np.lexsort((-logs, ~typed))[: max(count, 0)]
        falling = np.minimum.accumulate(scores[order]).tolist()
        return [(listed[at], score) for at, score in zip(order, falling, strict=True)]


def _as_typed(name: str) -> str:
    """Chinese writers put spaces in or leave them out at will."""
    return "".join(default_segmenter().normalize(name).split())
