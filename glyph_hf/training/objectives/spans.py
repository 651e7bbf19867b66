"""The texts that text vectors are trained on, as ranges of word ids."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from glyph_hf.io.pairs import TrainingPairs
from glyph_hf.training.corpus.numbering import BREAK, Numbering

SHORTEST_PARAGRAPH = 8  # words, so that a span is only a part of it
_LONGEST_WINDOW = 512  # words; of a longer text, a batch takes a random part
# The words in a span, and the share of them that its query lacks. These were tuned.
_SHORTEST_SPAN = 4
_LONGEST_SPAN = 14
_DROPPED_SHARE = 0.2
_MOST_NEGATIVES = 1024  # in a batch
# One query in ten is held out. With too few queries, a score on a tenth would say little.
_HOLD_OUT_ONE_IN = 10
_FEWEST_TO_HOLD_OUT = 200
_MOST_HELD_OUT = 500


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

    def _random_parts(self, lengths: np.ndarray, random: np.random.Generator) -> "TokenRanges":
        starts = self.starts + random.integers(self.lengths - lengths + 1)
        return TokenRanges(self.ids, starts, lengths)

    def windows(self, chosen: np.ndarray, random: np.random.Generator) -> "TokenRanges":
        """The chosen texts, or a random part of one that is very long."""
        lengths = np.minimum(self.lengths[chosen], _LONGEST_WINDOW)
        return self[chosen]._random_parts(lengths, random)

    def spans(self, chosen: np.ndarray, random: np.random.Generator) -> "TokenRanges":
        """A short random part of each chosen text, and never more than half of it."""
        wanted = random.integers(_SHORTEST_SPAN, _LONGEST_SPAN + 1, len(chosen))
        lengths = np.minimum(wanted, self.lengths[chosen] // 2)
        return self[chosen]._random_parts(lengths, random)

    def thinned(self, random: np.random.Generator) -> "TokenRanges":
        """The texts with some words dropped. Each keeps its first word, so that none is empty."""
        firsts = _starts_of(self.lengths)
        kept = random.random(self.lengths.sum()) >= _DROPPED_SHARE
        kept[firsts] = True
        lengths = np.add.reduceat(kept.astype(int), firsts)
        return TokenRanges(self.joined()[kept], _starts_of(lengths), lengths)

    def joined(self) -> np.ndarray:
        """The ids of all the texts, one text after another."""
        shifts = np.repeat(self.starts - _starts_of(self.lengths), self.lengths)
        return self.ids[np.arange(self.lengths.sum()) + shifts]

    def counts(self, word_count: int) -> Any:
        """A sparse matrix of how often each text has each word."""
        ids = self.joined()
        ones = np.ones(len(ids), np.float32)
        row_starts = np.append(0, self.lengths.cumsum())
        return sparse.csr_array((ones, ids, row_starts), shape=(len(self), word_count))


def _starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where texts of these lengths start, when each follows the one before."""
    return lengths.cumsum() - lengths


class Choices(NamedTuple):
    """What the queries of a batch choose their answers from."""

    candidates: np.ndarray
    answers: np.ndarray  # each query's answer, as a position in `candidates`
    also_right: np.ndarray  # for each query and candidate, whether that is another of its answers


@dataclass
class NumberedPairs:
    """Queries with their answers and hard negatives. A query with two answers is listed twice."""

    queries: TokenRanges
    candidates: TokenRanges  # each distinct answer and negative
    answer_of: np.ndarray
    # Sparse, with a row for each query and a column for each candidate.
    answers: Any
    negatives: Any
    held_out: np.ndarray  # for each query, whether it is trained on only after it has been scored

    @classmethod
    def of(cls, pairs: TrainingPairs, numbered: Callable[[Iterable[str]], TokenRanges]) -> Self:
        """`numbered` cuts texts into word ids."""
        queries = Numbering()
        candidates = Numbering()
        match_queries = queries.of([query for query, _ in pairs.matches])
        match_texts = candidates.of([text for _, text in pairs.matches])
        negative_queries = queries.of([query for query, _ in pairs.negatives])
        negative_texts = candidates.of([text for _, text in pairs.negatives])

        def marked(rows: np.ndarray, columns: np.ndarray) -> Any:
            shape = (len(queries), len(candidates))
            by_distinct_query = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)
            return by_distinct_query[match_queries]

        return cls(
            queries=numbered(query for query, _ in pairs.matches),
            candidates=numbered(candidates),
            answer_of=match_texts,
            answers=marked(match_queries, match_texts),
            negatives=marked(negative_queries, negative_texts),
            held_out=_held_out(len(queries))[match_queries],
        )

    def choices(self, chosen: np.ndarray, random: np.random.Generator) -> Choices:
        """The answers and the hard negatives of the chosen queries."""
        hard_negatives = np.unique(self.negatives[chosen].indices)
        if len(hard_negatives) > _MOST_NEGATIVES:
            hard_negatives = random.choice(hard_negatives, _MOST_NEGATIVES, replace=False)
        candidates = np.union1d(self.answer_of[chosen], hard_negatives)
        answers = np.searchsorted(candidates, self.answer_of[chosen])
        also_right = self.answers[chosen][:, candidates].toarray() > 0
        also_right[np.arange(len(chosen)), answers] = False
        return Choices(candidates, answers, also_right)


def _held_out(query_count: int) -> np.ndarray:
    """For each distinct query, whether it is held out."""
    if query_count < _FEWEST_TO_HOLD_OUT:
        return np.zeros(query_count, bool)
    held_out_count = min(query_count // _HOLD_OUT_ONE_IN, _MOST_HELD_OUT)
    return np.random.default_rng(0).permutation(query_count) < held_out_count


@dataclass
class TrainingTexts:
    words: list[str]  # by id
    paragraphs: TokenRanges
    held_out: int  # the first so many paragraphs
    pairs: NumberedPairs
    sentences: TokenRanges
    teacher_vectors: np.ndarray  # a unit vector for each sentence


class HeldOutScores(NamedTuple):
    """nDCG@10 on held-out texts, before and after training. NaN stands for no score."""

    before: float
    after: float = np.nan

    def stored(self) -> np.ndarray:
        """As a run's state has them: with -1 for no score, since a NaN there means divergence."""
        return np.nan_to_num(np.array(self), nan=-1)

    @classmethod
    def restored(cls, stored: np.ndarray) -> Self:
        before, after = np.where(stored < 0, np.nan, stored).tolist()
        return cls(before, after)
