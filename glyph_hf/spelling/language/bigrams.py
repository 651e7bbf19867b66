"""A model's 2-grams as dense tables, which weigh every symbol for a place at once."""

from collections.abc import Sequence

import numpy as np

from .ngrams import NgramModel

STEPS_PER_NAT = 2  # the tables hold logs as small integers
_MOST_BONUS = 15.0  # nats, so that two bonuses and a cost fit a byte


def in_steps(nats: np.ndarray) -> np.ndarray:
    return np.rint(nats * STEPS_PER_NAT).astype(np.int8)


class BigramTables:
    """log p(b | a) + log p(c | b) is `alone[b] + after[a, b] + before[c, b]`, less terms without b.

    Attributes:
        after: How much likelier a column's symbol is after a row's than if that pair were unseen.
        before: Its transpose.
        alone: A symbol's log chance, and that of an unseen pair after it.
    """

    def __init__(self, models: Sequence[NgramModel], alphabet: np.ndarray) -> None:
        """`alphabet` has code points. Each pair counts as in the model that likes it best."""
        size = len(alphabet)
        self.after = np.zeros((size, size), np.int8)
        self.before = np.zeros((size, size), np.int8)
        alone = np.full(size, -np.inf)
        for model in models:
            bigrams = model.bigrams(alphabet)
            frequencies = model.frequencies(alphabet)
            if_unseen = bigrams.backoffs[bigrams.firsts] * frequencies[bigrams.seconds]
            bonuses = in_steps(np.log1p(bigrams.shares / if_unseen).clip(max=_MOST_BONUS))
            bonuses = np.maximum(bonuses, self.after[bigrams.firsts, bigrams.seconds])
            self.after[bigrams.firsts, bigrams.seconds] = bonuses
            self.before[bigrams.seconds, bigrams.firsts] = bonuses
            alone = np.maximum(alone, np.log(frequencies * bigrams.backoffs))
        self.alone = in_steps(alone)
