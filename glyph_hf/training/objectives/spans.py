"""The texts that text vectors are trained on, as runs of word ids."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from glyph_hf.corpus.cutting import BREAK

SHORTEST_PARAGRAPH = 8  # words, so that a span is only a part of it
_LONGEST_WINDOW = 512
_SPAN_LENGTHS = (4, 15)
_DROPPED = 0.2


@dataclass
class Runs:
    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of_paragraphs(cls, ids: np.ndarray) -> "Runs":
        ends = np.append(np.flatnonzero(ids == BREAK), len(ids))
        starts = np.append(0, ends[:-1] + 1)
        return cls(ids, starts, ends - starts)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray) -> "Runs":
        return Runs(self.ids, self.starts[chosen], self.lengths[chosen])

    def _parts(self, lengths: np.ndarray, random: np.random.Generator) -> "Runs":
        return Runs(self.ids, self.starts + random.integers(self.lengths - lengths + 1), lengths)

    def windows(self, chosen: np.ndarray, random: np.random.Generator) -> "Runs":
        """The chosen runs, or a random part of one that is very long."""
        return self[chosen]._parts(np.minimum(self.lengths[chosen], _LONGEST_WINDOW), random)

    def spans(self, chosen: np.ndarray, random: np.random.Generator) -> tuple["Runs", "Runs"]:
        """A short part of each chosen run, and the same with some words dropped."""
        lengths = np.minimum(
            random.integers(*_SPAN_LENGTHS, len(chosen)), self.lengths[chosen] // 2
        )
        spans = self[chosen]._parts(lengths, random)
        kept, firsts = random.random(lengths.sum()) >= _DROPPED, lengths.cumsum() - lengths
        kept[firsts] = True
        left = np.add.reduceat(kept.astype(int), firsts)
        return spans, Runs(spans.joined()[kept], left.cumsum() - left, left)

    def joined(self) -> np.ndarray:
        firsts = self.lengths.cumsum() - self.lengths
        return self.ids[
            np.arange(self.lengths.sum()) + np.repeat(self.starts - firsts, self.lengths)
        ]

    def counts(self, word_count: int) -> Any:
        """A sparse row for each run."""
        ids, starts = self.joined(), np.append(0, self.lengths.cumsum())
        return sparse.csr_array(
            (np.ones(len(ids), np.float32), ids, starts), (len(self), word_count)
        )


@dataclass
class TrainingTexts:
    words: list[str]
    paragraphs: Runs
    held_out: int  # the first so many paragraphs
    queries: Runs
    answers: Runs
    answer_of: np.ndarray  # for each query
    sentences: Runs
    taught: np.ndarray  # a teacher's unit vector for each sentence
