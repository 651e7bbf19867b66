"""The tables that compose unknown words: trained characters, and glyphs for all the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import character_counts, han_characters
from glyph_hf.hanzi.glyph_features import reduced
from glyph_hf.hanzi.look_alikes import look_alikes_for
from glyph_hf.hanzi.spellings import with_spellings
from glyph_hf.models.lexicon import BANK_ROWS, HASH_BANKS, SPECIAL_ROWS, Lexicon, Vocabulary
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.support.linear_algebra import principal_axes, ridge, row_blocks, sparse_ridge, unit
from glyph_hf.vectors.stored import StoredModel

_GLYPH_CODE_SIZE = 64  # the numbers that a model stores for each glyph
_GLYPH_PENALTY = 0.3  # of the ridge regression from glyphs to characters
_CHARACTER_PENALTY = 0.5  # of the ridge regression from characters to words
_HALF_TRUSTED_AT_COUNT = 50  # a character seen this often counts for half in the first of those
_LENGTH_SAMPLE = 10_000  # the commonest words, whose vectors tell how long a word's should be

# A character's vector at each position, or None where it was never trained; or its one vector.
PositionVectors = Sequence[np.ndarray | None]


def _trained(by_position: PositionVectors) -> list[np.ndarray]:
    return [vector for vector in by_position if vector is not None]


def every_vector(characters: Mapping[str, PositionVectors]) -> list[np.ndarray]:
    """The arrays themselves, so that they can be changed in place."""
    return [vector for by_position in characters.values() for vector in _trained(by_position)]


def mean_vectors(characters: Mapping[str, PositionVectors], dim: int) -> CharacterTable:
    """Each character's mean over its positions."""
    means = [np.mean(_trained(by_position), axis=0) for by_position in characters.values()]
    return CharacterTable("".join(characters), np.array(means).reshape(-1, dim))


def typical_length(words: np.ndarray) -> Any:
    return np.median(np.linalg.norm(words[:_LENGTH_SAMPLE], axis=1))


class GlyphVectors(NamedTuple):
    """A vector in the word space for each character: its row of `codes`, times `basis`."""

    codes: CharacterTable
    basis: np.ndarray

    @classmethod
    def none(cls, dim: int) -> "GlyphVectors":
        no_codes = CharacterTable("", np.zeros((0, 0), np.float32))
        return cls(no_codes, basis=np.zeros((0, dim), np.float32))

    def of(self, characters: str) -> np.ndarray:
        return self.codes.of(characters) @ self.basis


def fit_glyph_vectors(
    features: CharacterTable | None, trained: CharacterTable, counts: Mapping[str, int]
) -> GlyphVectors:
    """Learn from the trained characters how a picture predicts a vector, and apply it to all."""
    dim = trained.values.shape[1]
    examples = features.known(trained.characters) if features else ""
    if not features or not examples:
        return GlyphVectors.none(dim)
    targets = trained.of(examples)
    trust = np.array([counts[c] / (counts[c] + _HALF_TRUSTED_AT_COUNT) for c in examples])
    centred = reduced(features, features.values.shape[1], examples)
    mean = np.average(unit(targets), axis=0, weights=trust).astype(np.float32)
    mapping = ridge(centred.of(examples), unit(targets) - mean, trust, _GLYPH_PENALTY)

    han = "".join(filter(HAN_CHARACTER.match, features.characters))
    predicted = np.empty((len(han), dim), np.float32)
    for rows in row_blocks(len(han)):  # or this would be the peak of a run's memory
        predicted[rows] = centred.of(han[rows]) @ mapping + mean
    basis = principal_axes(predicted, _GLYPH_CODE_SIZE)
    # A prediction is shorter than a unit vector, and stays so in proportion. It therefore counts
    # for less than a trained character when the two are averaged in one word.
    trained_length = np.median(np.linalg.norm(targets, axis=1))
    return GlyphVectors(CharacterTable(han, predicted @ basis.T * trained_length), basis)


def hashed_rows(words: np.ndarray) -> np.ndarray:
    """Random directions, so long that the mean of a word's few is as long as a trained word."""
    length = typical_length(words[:-SPECIAL_ROWS]) * HASH_BANKS**0.5
    shape = (HASH_BANKS * BANK_ROWS, words.shape[1])
    directions = unit(np.random.default_rng(0).standard_normal(shape, np.float32))
    return directions * np.float32(length)


class _PackedCharacters(NamedTuple):
    table: np.ndarray
    rows: list[list[int]]  # by character and position


def _pack_characters(characters: Mapping[str, PositionVectors], dim: int) -> _PackedCharacters:
    """Where a character was never seen at a position, it gets the mean of its other vectors."""
    vectors: list[np.ndarray] = []
    rows = []
    for by_position in characters.values():
        row_at_position = {}
        for position, vector in enumerate(by_position):
            if vector is not None:
                row_at_position[position] = len(vectors)
                vectors.append(vector)
        # The mean of one vector needs no row of its own.
        if 1 < len(row_at_position) < len(by_position):
            vectors.append(np.mean(_trained(by_position), axis=0))
        mean_row = len(vectors) - 1
        rows.append([row_at_position.get(p, mean_row) for p in range(len(by_position))])
    return _PackedCharacters(np.array(vectors, np.float32).reshape(len(vectors), dim), rows)


def assemble(
    arch: str,
    vocabulary: Vocabulary,
    segmenter: Segmenter,
    words: np.ndarray,
    characters: Mapping[str, PositionVectors],
    glyphs: GlyphVectors,
    hashed: np.ndarray | None = None,
) -> StoredModel:
    """Put the tables together as a model. `words` must already end with the special rows.

    An open vocabulary gets the `hashed` rows, or else new ones.
    """
    character_table, character_rows = _pack_characters(characters, words.shape[1])
    vocabulary = replace(
        vocabulary,
        characters="".join(characters),
        character_rows=character_rows,
        glyphs=glyphs.codes.characters,
        look_alikes=look_alikes_for(vocabulary.words, vocabulary.counts, segmenter.fold),
    )
    if segmenter.rules.open_vocabulary:
        if hashed is None:
            hashed = hashed_rows(words)
        character_table = np.vstack([character_table, hashed])
        vocabulary = replace(vocabulary, hashed_rows=HASH_BANKS * BANK_ROWS)
    tensors = {
        "words.weight": words,
        "characters": character_table,
        "glyph_codes": glyphs.codes.values,
        "glyph_basis": glyphs.basis,
    }
    lexicon = with_spellings(Lexicon(vocabulary, segmenter.rules, segmenter.crf))
    return StoredModel(lexicon, tensors, arch)


class FittedCharacters(NamedTuple):
    characters: CharacterTable
    glyphs: GlyphVectors


def fit_characters(
    words: Any, counts: Any, vectors: np.ndarray, features: CharacterTable
) -> FittedCharacters:
    """Character vectors whose means come closest to finished word vectors, and glyph vectors too.

    Each starts from what its glyph suggests, so a character in few words stays near its kind.
    """
    characters = han_characters(words)
    if not characters:
        no_characters = CharacterTable("", vectors[:0])
        return FittedCharacters(no_characters, GlyphVectors.none(vectors.shape[1]))
    log_counts = np.log1p(np.asarray(counts, np.float32))[:, None]
    trust = np.sqrt(log_counts / log_counts.mean())
    design = character_shares(words, characters).multiply(trust).tocsr()
    targets = unit(vectors) * trust

    first_fit = CharacterTable(characters, sparse_ridge(design, targets, _CHARACTER_PENALTY))
    glyphs = fit_glyph_vectors(features, first_fit, character_counts(words, counts))
    prior = glyphs.of(characters)
    change = sparse_ridge(design, targets - design @ prior, _CHARACTER_PENALTY)
    return FittedCharacters(CharacterTable(characters, prior + change), glyphs)


def character_shares(words: Sequence[str], characters: str) -> Any:
    """A sparse matrix of words by characters, which takes the mean of each word's characters."""
    column_of = {character: column for column, character in enumerate(characters)}
    columns_by_word = [[column_of[c] for c in word if c in column_of] for word in words]
    lengths = np.array([len(columns) for columns in columns_by_word])
    shares = np.repeat(1 / np.maximum(lengths, 1), lengths).astype(np.float32)
    columns = list(chain.from_iterable(columns_by_word))
    word_starts = np.append(0, lengths.cumsum())
    return sparse.csr_array((shares, columns, word_starts), shape=(len(words), len(characters)))
