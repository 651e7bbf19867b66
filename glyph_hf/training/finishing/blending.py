"""Bringing words and their characters into one space, as far as the characters explain them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from glyph_hf.hanzi.jieba_dictionary import dictionary_key, tagged_as_names
from glyph_hf.support.linear_algebra import FEWEST_WORDS_FOR_REMOVAL, ridge, row_blocks, unit

from .characters import PositionVectors, character_shares, mean_vectors

# A character explains none of a word, or all of its part, where the word has these cosines with
# the character's other words. Unrelated words reach the first by chance.
_UNEXPLAINED_COSINE = 0.1
_EXPLAINED_COSINE = 0.4
# A word that is wholly explained takes `_LEAST_SHARE` of its characters' vector. A frequent word
# takes up to `_SURE_SHARE` more, since its cosines are surer. A word that is rare in the language
# takes up to `_RARE_SHARE` more, since it seldom has a meaning of its own. All of these were tuned.
_LEAST_SHARE = 0.4
_SURE_SHARE = 0.5
_HALF_SURE_AT_COUNT = 300
_RARE_SHARE = 1.0
_HALF_RARE_AT_FREQUENCY = 1e-6
# A character that seldom stands alone stays, or it would be the nearest word to all that hold it.
_STANDS_ALONE_AT_COUNT = 500
_LEAST_SQUARED_LENGTH = 1e-3  # of a character's other words, below which it has none
# Idioms and compounds say little about each of their characters.
_LONGEST_SHORT_WORD = 2
_LONG_WORD_WEIGHT = 0.1

# Names are told from other words by a ridge regression on the dictionary's tags of common words.
_LABELLED_FROM_COUNT = 30
_MOST_LABELLED = 20_000
_NAME_PENALTY = 0.1
# Between these two scores of the regression, a word is partly a name.
_SURELY_NOT_A_NAME = 0.25
_SURELY_A_NAME = 0.45


def _name_labels(spellings: Sequence[str], counts: np.ndarray) -> dict[int, bool]:
    """By row, whether the dictionary tags a word as a name. Only common words are looked up."""
    common_rows = np.flatnonzero(counts >= _LABELLED_FROM_COUNT)[:_MOST_LABELLED].tolist()
    keys = {row: dictionary_key(spellings[row]) for row in common_rows if len(spellings[row]) > 1}
    is_name = tagged_as_names(set(keys.values()))
    return {row: is_name[key] for row, key in keys.items() if key in is_name}


def name_likelihoods(words: np.ndarray, spellings: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """From 0 to 1: how far each unit vector lies among those of the dictionary's names.

    The tags alone miss new names and loanwords, and call many everyday words names.
    """
    labels = _name_labels(spellings, counts)
    if len(labels) < FEWEST_WORDS_FOR_REMOVAL:
        return np.zeros(len(words), np.float32)
    rows = list(labels)
    is_name = np.array(list(labels.values()), np.float32)[:, None]
    centred = words[rows] - words[rows].mean(0)
    slope = ridge(centred, is_name, np.ones(len(rows), np.float32), _NAME_PENALTY)
    scores = (words @ slope)[:, 0]
    scores += is_name.mean() - scores[rows].mean()
    return np.clip((scores - _SURELY_NOT_A_NAME) / (_SURELY_A_NAME - _SURELY_NOT_A_NAME), 0, 1)


def _evidence(
    spellings: Sequence[str], counts: np.ndarray, compositionality: np.ndarray
) -> np.ndarray:
    """How much each word tells of its characters."""
    lengths = np.array([len(word) for word in spellings])
    by_length = np.where(lengths > _LONGEST_SHORT_WORD, _LONG_WORD_WEIGHT, 1)
    return (by_length * compositionality * np.log1p(counts)).astype(np.float32)


def explained_shares(words: np.ndarray, shares: Any, evidence: np.ndarray) -> np.ndarray:
    """From 0 to 1: how far each unit vector lies among the other words of its characters.

    `shares` has a row for each word and a column for each character. A word is left out of what
    it is compared with, or a rare character would always explain its only word.
    """
    shares = shares.copy()
    shares.sum_duplicates()
    usages = shares.multiply(evidence[:, None]).T @ words
    squared_lengths = np.einsum("ij,ij->i", usages, usages)
    entries = shares.tocoo()
    explained = np.zeros(len(words), np.float32)
    for block in row_blocks(entries.nnz):
        rows = entries.row[block]
        columns = entries.col[block]
        own_weights = entries.data[block] * evidence[rows]
        products = np.einsum("ij,ij->i", words[rows], usages[columns])
        of_others = squared_lengths[columns] - 2 * own_weights * products + own_weights**2
        cosines = (products - own_weights) / np.sqrt(of_others.clip(min=_LEAST_SQUARED_LENGTH))
        by_character = np.interp(cosines, [_UNEXPLAINED_COSINE, _EXPLAINED_COSINE], [0, 1])
        np.add.at(explained, rows, entries.data[block] * by_character)
    return explained


def _borrowed_shares(explained: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """How much of its characters' mean vector is added to each word."""
    sureness = counts / (counts + _HALF_SURE_AT_COUNT)
    rarity = _HALF_RARE_AT_FREQUENCY / (_HALF_RARE_AT_FREQUENCY + counts / counts.sum())
    most = _LEAST_SHARE + _SURE_SHARE * sureness + _RARE_SHARE * rarity
    return (explained * most).astype(np.float32)


def blend(
    words: np.ndarray,
    spellings: Sequence[str],
    counts: np.ndarray,
    characters: Mapping[str, PositionVectors],
    weight: float,
    non_compositional: Collection[str],
) -> None:
    """Move each character towards its words, then each word towards its characters, in place.

    Known words and composed ones then lie in one space, and can be compared with each other.
    A word moves only as far as its characters' other words show that they explain it, so 鴻海
    stays clear of the sea. A name does not move at all.
    """
    if not characters:
        return
    for rows in row_blocks(len(words)):
        words[rows] = unit(words[rows])
    composed_spellings = ["" if word in non_compositional else word for word in spellings]
    shares = character_shares(composed_spellings, "".join(characters))
    compositionality = 1 - name_likelihoods(words, spellings, counts)

    evidence = _evidence(spellings, counts, compositionality)
    usages = unit(shares.multiply(evidence[:, None]).T @ words)
    for by_position, usage in zip(characters.values(), usages, strict=True):
        for vector in by_position:
            if vector is not None:
                vector[:] = unit(unit(vector) + usage)

    character_vectors = mean_vectors(characters, words.shape[1]).values
    explained = explained_shares(words, shares, evidence)
    is_one_character = np.array([len(word) == 1 for word in spellings])
    explained *= np.where(is_one_character, counts / (counts + _STANDS_ALONE_AT_COUNT), 1)
    borrowed = weight * compositionality * _borrowed_shares(explained, counts)
    for rows in row_blocks(len(words)):
        words[rows] += borrowed[rows, None] * (shares[rows] @ character_vectors)
