"""Bringing words and their characters into one space, as far as the characters explain them."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from glyph_hf.hanzi.jieba_dictionary import dictionary_key, tagged_as_names
from glyph_hf.support.linear_algebra import FEWEST_WORDS_FOR_REMOVAL, ridge, row_blocks, unit

from .characters import PositionVectors, character_shares, mean_vectors

# A word seen this often takes half as much from its characters as one that was hardly seen.
_HALF_TRUSTED_AT_COUNT = 100
_RARE_SHARE, _LEAST_SHARE = 1.6, 0.4
_LONG_WORD_WEIGHT = 0.1  # idioms and compounds say little about each of their characters
_LABELLED_FROM_COUNT, _MOST_LABELLED = 30, 20_000
_SURELY_NOT_A_NAME, _SURELY_A_NAME = 0.25, 0.45


def name_likelihoods(words: np.ndarray, spellings: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """From 0 to 1: how far each unit vector lies among those of the dictionary's names.

    The tags alone miss new names and loanwords, and call many everyday words names.
    """
    common = np.flatnonzero(counts >= _LABELLED_FROM_COUNT)[:_MOST_LABELLED].tolist()
    simplified = {row: dictionary_key(spellings[row]) for row in common if len(spellings[row]) > 1}
    tags = tagged_as_names(set(simplified.values()))
    rows = [row for row, word in simplified.items() if word in tags]
    if len(rows) < FEWEST_WORDS_FOR_REMOVAL:
        return np.zeros(len(words), np.float32)
    names = np.array([[tags[simplified[row]]] for row in rows], np.float32)
    slope = ridge(words[rows] - words[rows].mean(0), names, np.ones(len(rows), np.float32), 0.1)
    scores = (words @ slope)[:, 0]
    scores += names.mean() - scores[rows].mean()
    return np.clip((scores - _SURELY_NOT_A_NAME) / (_SURELY_A_NAME - _SURELY_NOT_A_NAME), 0, 1)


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
    Names do not move, since their characters say nothing of them, and frequent words move little.
    """
    if not characters:
        return
    for rows in row_blocks(len(words)):
        words[rows] = unit(words[rows])
    composed = ["" if word in non_compositional else word for word in spellings]
    shares = character_shares(composed, "".join(characters))
    compositional = 1 - name_likelihoods(words, spellings, counts)
    evidence = np.where(np.array(list(map(len, spellings))) > 2, _LONG_WORD_WEIGHT, 1)
    evidence = (evidence * compositional * np.log1p(counts)).astype(np.float32)
    usage = unit(shares.multiply(evidence[:, None]).T @ words)
    for by_position, used_in in zip(characters.values(), usage, strict=True):
        for vector in by_position:
            if vector is not None:
                vector[:] = unit(unit(vector) + used_in)
    table = mean_vectors(characters, words.shape[1]).values
    rarity = _HALF_TRUSTED_AT_COUNT / (_HALF_TRUSTED_AT_COUNT + counts)
    taken = (weight * compositional * (_LEAST_SHARE + _RARE_SHARE * rarity)).astype(np.float32)
    for rows in row_blocks(len(words)):
        words[rows] += taken[rows, None] * (shares[rows] @ table)
