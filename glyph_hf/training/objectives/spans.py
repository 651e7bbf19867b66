"""The texts that text vectors are trained on, as ranges of word ids."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from glyph_hf.io.pairs import TrainingPairs
from glyph_hf.training.corpus.cutting import BREAK
from glyph_hf.vectors.numbering import Numbering

SHORTEST_PARAGRAPH = 8  # words, so that a span is only a part of it
_LONGEST_WINDOW = 512
_SPAN_LENGTHS = (4, 15)
_DROPPED = 0.2
_MOST_NEGATIVES = 1024  # in a batch
_FEWEST_TO_HOLD_OUT, _MOST_HELD_OUT = 200, 500  # queries; a tenth of fewer would say little


@dataclass
class TokenRanges:
    """Texts as ranges of one array of word ids."""

    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of_paragraphs(cls, ids: np.ndarray) -> "TokenRanges":
        ends = np.append(np.flatnonzero(ids == BREAK), len(ids))
        starts = np.append(0, ends[:-1] + 1)
        return cls(ids, starts, ends - starts)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray) -> "TokenRanges":
        return TokenRanges(self.ids, self.starts[chosen], self.lengths[chosen])

    def _parts(self, lengths: np.ndarray, random: np.random.Generator) -> "TokenRanges":
        starts = self.starts + random.integers(self.lengths - lengths + 1)
        return TokenRanges(self.ids, starts, lengths)

    def windows(self, chosen: np.ndarray, random: np.random.Generator) -> "TokenRanges":
        """The chosen texts, or a random part of one that is very long."""
        return self[chosen]._parts(np.minimum(self.lengths[chosen], _LONGEST_WINDOW), random)

    def spans(
        self, chosen: np.ndarray, random: np.random.Generator
    ) -> tuple["TokenRanges", "TokenRanges"]:
        """A short part of each chosen text, and the same with some words dropped."""
        wanted = random.integers(*_SPAN_LENGTHS, len(chosen))
        lengths = np.minimum(wanted, self.lengths[chosen] // 2)
        spans = self[chosen]._parts(lengths, random)
        kept, firsts = random.random(lengths.sum()) >= _DROPPED, lengths.cumsum() - lengths
        kept[firsts] = True
        left = np.add.reduceat(kept.astype(int), firsts)
        return spans, TokenRanges(spans.joined()[kept], left.cumsum() - left, left)

    def joined(self) -> np.ndarray:
        firsts = self.lengths.cumsum() - self.lengths
        shifts = np.repeat(self.starts - firsts, self.lengths)
        return self.ids[np.arange(self.lengths.sum()) + shifts]

    def counts(self, word_count: int) -> Any:
        """A sparse row for each text."""
        ids, starts = self.joined(), np.append(0, self.lengths.cumsum())
        return sparse.csr_array(
            (np.ones(len(ids), np.float32), ids, starts), (len(self), word_count)
        )


@dataclass
class NumberedPairs:
    """Queries with their answers and hard negatives. A query with two answers is listed twice."""

    queries: TokenRanges
    candidates: TokenRanges  # each distinct answer and negative
    answer_of: np.ndarray
    # Sparse, with a row for each query and a column for each candidate.
    answers: Any
    negatives: Any
    held_out: np.ndarray  # for each query, whether it waits until the others have been tested on it

    @classmethod
    def of(cls, pairs: TrainingPairs, tokens: Callable[[Iterable[str]], TokenRanges]) -> Self:
        queries, texts = Numbering(), Numbering()
        matches, negatives = (
            (queries.of([query for query, _ in kind]), texts.of([text for _, text in kind]))
            for kind in pairs
        )
        answers, wrong = (
            sparse.csr_array((np.ones(len(at[0])), at), (len(queries), len(texts)))[matches[0]]
            for at in (matches, negatives)
        )
        held = min(len(queries) // 10, _MOST_HELD_OUT) * (len(queries) >= _FEWEST_TO_HOLD_OUT)
        held_out = np.random.default_rng(0).permutation(len(queries))[matches[0]] < held
        asking = tokens(query for query, _ in pairs.matches)
        return cls(asking, tokens(texts), matches[1], answers, wrong, held_out)

    def batch(
        self, chosen: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The candidates for some queries, which is each one's answer, and which also answer it."""
        hard = np.unique(self.negatives[chosen].indices)
        if len(hard) > _MOST_NEGATIVES:
            hard = random.choice(hard, _MOST_NEGATIVES, replace=False)
        candidates = np.union1d(self.answer_of[chosen], hard)
        own = np.searchsorted(candidates, self.answer_of[chosen])
        also_right = self.answers[chosen][:, candidates].toarray() > 0
        also_right[np.arange(len(chosen)), own] = False
        return candidates, own, also_right


@dataclass
class TrainingTexts:
    words: list[str]
    paragraphs: TokenRanges
    held_out: int  # the first so many paragraphs
    pairs: NumberedPairs
    sentences: TokenRanges
    taught: np.ndarray  # a teacher's unit vector for each sentence
