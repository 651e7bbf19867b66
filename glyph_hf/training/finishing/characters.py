"""The tables that compose unknown words: trained characters, and glyphs for all the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from glyph_hf.hanzi.glyph_features import GlyphFeatures
from glyph_hf.hanzi.spellings import aliases
from glyph_hf.hanzi.tables import character_counts, han_characters
from glyph_hf.linear_algebra import principal_axes, ridge, sparse_ridge, unit
from glyph_hf.models.lexicon import BANK_ROWS, HASH_BANKS, SPECIAL_ROWS, Lexicon, Vocabulary
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.vectors.stored import StoredModel

GLYPH_CODE_SIZE = 64
_CHARACTER_PENALTY = 0.5
_HALF_TRUSTED_AT_COUNT = 50
# A character's vector at each position, or None where it was never trained; or its one vector.
PositionVectors = Sequence[np.ndarray | None]


def mean_vector(by_position: PositionVectors) -> np.ndarray:
    return np.mean([vector for vector in by_position if vector is not None], axis=0)


@dataclass
class GlyphVectors:
    """A vector in the word space for each character: its row of `codes`, times `basis`."""

    characters: str = ""
    tensors: dict[str, np.ndarray] = field(default_factory=dict)

    def compose(self, characters: str, dim: int) -> np.ndarray:
        """A row for each; zeros where no font had the character."""
        index = {character: row for row, character in enumerate(self.characters)}
        vectors = np.zeros((len(characters), dim), np.float32)
        if drawn := [i for i, character in enumerate(characters) if character in index]:
            codes = self.tensors["glyph_codes"][[index[characters[i]] for i in drawn]]
            vectors[drawn] = codes @ self.tensors["glyph_basis"]
        return vectors


def fit_glyph_vectors(
    features: GlyphFeatures, trained: Mapping[str, np.ndarray], counts: Mapping[str, int]
) -> GlyphVectors:
    """Learn from the trained characters how a picture predicts a vector, and apply it to all."""
    known = "".join(c for c in trained if c in features.index)
    if not known:
        return GlyphVectors()
    han = "".join(filter(HAN_CHARACTER.match, features.characters))
    targets = np.array([trained[c] for c in known])
    trust = np.array([counts[c] / (counts[c] + _HALF_TRUSTED_AT_COUNT) for c in known])
    centred = features.reduced(features.values.shape[1], known)
    mean = np.average(unit(targets), axis=0, weights=trust).astype(np.float32)
    mapping = ridge(centred.of(known), unit(targets) - mean, trust, penalty=0.3)
    predicted = centred.of(han) @ mapping + mean
    basis = principal_axes(predicted, GLYPH_CODE_SIZE)
    # A guess counts for less than a trained character when the two are averaged in one word.
    length = np.median(np.linalg.norm(targets, axis=1))
    return GlyphVectors(han, {"glyph_codes": predicted @ basis.T * length, "glyph_basis": basis})


def _hashed_rows(words: np.ndarray) -> np.ndarray:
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
    """`words` already has the special rows. An untrained position gets the mean of the others."""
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
    vocabulary.characters, vocabulary.glyphs = "".join(characters), glyphs.characters
    table = np.array(rows, np.float32).reshape(len(rows), words.shape[1])
    if segmenter.rules.open_vocabulary:
        vocabulary.hashed_rows = HASH_BANKS * BANK_ROWS
        table = np.vstack([table, _hashed_rows(words) if hashed is None else hashed])
    if vocabulary.both_scripts:
        vocabulary.aliases = aliases(Lexicon(replace(vocabulary, aliases={}), segmenter.rules))
    tensors = {"words.weight": words, "characters": table, **glyphs.tensors}
    return StoredModel(Lexicon(vocabulary, segmenter.rules, segmenter.crf), tensors, arch)


class CharacterFit:
    """Character vectors whose means come closest to finished word vectors.

    Each starts from what its glyph suggests, so a character in few words stays near its kind.
    """

    def __init__(
        self, words: Any, counts: Any, vectors: np.ndarray, features: GlyphFeatures | None
    ) -> None:
        self.characters = han_characters(words)
        self._vectors = np.zeros((len(self.characters), vectors.shape[1]), np.float32)
        self.glyphs = GlyphVectors()
        if not self.characters:
            return
        trust = np.log1p(np.asarray(counts, np.float32))[:, None]
        trust = np.sqrt(trust / trust.mean())
        design = character_shares(words, self.characters).multiply(trust).tocsr()
        targets = unit(vectors) * trust
        self._vectors = sparse_ridge(design, targets, _CHARACTER_PENALTY)
        if features:
            trained = dict(zip(self.characters, self._vectors, strict=True))
            self.glyphs = fit_glyph_vectors(features, trained, character_counts(words, counts))
            prior = self.glyphs.compose(self.characters, vectors.shape[1])
            self._vectors = prior + sparse_ridge(
                design, targets - design @ prior, _CHARACTER_PENALTY
            )

    def by_character(self) -> dict[str, PositionVectors]:
        return {
            character: [vector]
            for character, vector in zip(self.characters, self._vectors, strict=True)
        }

    def compose(self, words: Sequence[str]) -> np.ndarray:
        unseen = "".join(sorted(set(han_characters(words)) - set(self.characters)))
        table = np.vstack([self._vectors, self.glyphs.compose(unseen, self._vectors.shape[1])])
        return character_shares(words, self.characters + unseen) @ table


def character_shares(words: Sequence[str], characters: str) -> Any:
    """A sparse matrix that takes the mean of each word's characters."""
    index = {character: column for column, character in enumerate(characters)}
    rows = [[index[c] for c in word if c in index] for word in words]
    lengths = np.array([len(row) for row in rows])
    values = np.repeat(1 / np.maximum(lengths, 1), lengths).astype(np.float32)
    return sparse.csr_array(
        (values, list(chain(*rows)), np.append(0, lengths.cumsum())), (len(rows), len(characters))
    )
