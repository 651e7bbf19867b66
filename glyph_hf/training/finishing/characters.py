"""The tables that compose unknown words: trained characters, and glyphs for all the rest."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import character_counts, han_characters
from glyph_hf.hanzi.glyph_features import reduced
from glyph_hf.hanzi.spellings import with_spellings
from glyph_hf.models.lexicon import BANK_ROWS, HASH_BANKS, SPECIAL_ROWS, Lexicon, Vocabulary
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.support.linear_algebra import principal_axes, ridge, row_blocks, sparse_ridge, unit
from glyph_hf.vectors.stored import StoredModel

GLYPH_CODE_SIZE = 64
_CHARACTER_PENALTY = 0.5
_HALF_TRUSTED_AT_COUNT = 50
# A character's vector at each position, or None where it was never trained; or its one vector.
PositionVectors = Sequence[np.ndarray | None]


def mean_vector(by_position: PositionVectors) -> np.ndarray:
    return np.mean([vector for vector in by_position if vector is not None], axis=0)


def mean_vectors(characters: Mapping[str, PositionVectors], dim: int) -> CharacterTable:
    means = np.array(list(map(mean_vector, characters.values()))).reshape(-1, dim)
    return CharacterTable("".join(characters), means)


class GlyphVectors(NamedTuple):
    """A vector in the word space for each character: its row of `codes`, times `basis`."""

    codes: CharacterTable
    basis: np.ndarray

    @classmethod
    def none(cls, dim: int) -> "GlyphVectors":
        return cls(CharacterTable("", np.zeros((0, 0), np.float32)), np.zeros((0, dim), np.float32))

    def of(self, characters: str) -> np.ndarray:
        return self.codes.of(characters) @ self.basis


def fit_glyph_vectors(
    features: CharacterTable | None, trained: CharacterTable, counts: Mapping[str, int]
) -> GlyphVectors:
    """Learn from the trained characters how a picture predicts a vector, and apply it to all."""
    if not features or not (known := features.known(trained.characters)):
        return GlyphVectors.none(trained.values.shape[1])
    han = "".join(filter(HAN_CHARACTER.match, features.characters))
    targets = trained.of(known)
    trust = np.array([counts[c] / (counts[c] + _HALF_TRUSTED_AT_COUNT) for c in known])
    centred = reduced(features, features.values.shape[1], known)
    mean = np.average(unit(targets), axis=0, weights=trust).astype(np.float32)
    mapping = ridge(centred.of(known), unit(targets) - mean, trust, penalty=0.3)
    predicted = np.empty((len(han), len(mean)), np.float32)
    for rows in row_blocks(len(han)):  # or this would be the peak of a run's memory
        predicted[rows] = centred.of(han[rows]) @ mapping + mean
    basis = principal_axes(predicted, GLYPH_CODE_SIZE)
    # A guess counts for less than a trained character when the two are averaged in one word.
    length = np.median(np.linalg.norm(targets, axis=1))
    return GlyphVectors(CharacterTable(han, predicted @ basis.T * length), basis)


def hashed_rows(words: np.ndarray) -> np.ndarray:
    """Random directions, so long that the mean of a word's few is as long as a trained word."""
    length = np.median(np.linalg.norm(words[:-SPECIAL_ROWS][:10_000], axis=1)) * HASH_BANKS**0.5
    shape = (HASH_BANKS * BANK_ROWS, words.shape[1])
    return unit(np.random.default_rng(0).standard_normal(shape, np.float32)) * np.float32(length)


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

    Where a character was never seen at some position, it gets the mean of its other vectors there.
    """
    rows: list[np.ndarray] = []
    for by_position in characters.values():
        trained = [vector for vector in by_position if vector is not None]
        own = iter(range(len(rows), len(rows) + len(trained)))
        rows += trained
        if 1 < len(trained) < len(by_position):
            rows.append(mean_vector(by_position))
        vocabulary.character_rows.append(
            [len(rows) - 1 if v is None else next(own) for v in by_position]
        )
    vocabulary.characters, vocabulary.glyphs = "".join(characters), glyphs.codes.characters
    table = np.array(rows, np.float32).reshape(len(rows), words.shape[1])
    if segmenter.rules.open_vocabulary:
        vocabulary.hashed_rows = HASH_BANKS * BANK_ROWS
        table = np.vstack([table, hashed_rows(words) if hashed is None else hashed])
    tensors = {"words.weight": words, "characters": table}
    tensors |= {"glyph_codes": glyphs.codes.values, "glyph_basis": glyphs.basis}
    lexicon = with_spellings(Lexicon(vocabulary, segmenter.rules, segmenter.crf))
    return StoredModel(lexicon, tensors, arch)


def fit_characters(
    words: Any, counts: Any, vectors: np.ndarray, features: CharacterTable
) -> tuple[CharacterTable, GlyphVectors]:
    """Character vectors whose means come closest to finished word vectors, and glyph vectors too.

    Each starts from what its glyph suggests, so a character in few words stays near its kind.
    """
    characters = han_characters(words)
    if not characters:
        return CharacterTable("", vectors[:0]), GlyphVectors.none(vectors.shape[1])
    trust = np.log1p(np.asarray(counts, np.float32))[:, None]
    trust = np.sqrt(trust / trust.mean())
    design = character_shares(words, characters).multiply(trust).tocsr()
    targets = unit(vectors) * trust
    first_fit = CharacterTable(characters, sparse_ridge(design, targets, _CHARACTER_PENALTY))
    glyphs = fit_glyph_vectors(features, first_fit, character_counts(words, counts))
    prior = glyphs.of(characters)
    change = sparse_ridge(design, targets - design @ prior, _CHARACTER_PENALTY)
    return CharacterTable(characters, prior + change), glyphs


def character_shares(words: Sequence[str], characters: str) -> Any:
    """A sparse matrix that takes the mean of each word's characters."""
    index = {character: column for column, character in enumerate(characters)}
    rows = [[index[c] for c in word if c in index] for word in words]
    lengths = np.array([len(row) for row in rows])
    values = np.repeat(1 / np.maximum(lengths, 1), lengths).astype(np.float32)
    return sparse.csr_array(
        (values, list(chain(*rows)), np.append(0, lengths.cumsum())), (len(rows), len(characters))
    )
