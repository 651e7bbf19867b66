"""`init_from`: one model from an earlier one and the vectors of a new text."""

import numpy as np

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.models.lexicon import Vocabulary
from glyph_hf.support.linear_algebra import ridge, unit
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.vectors.stored import StoredModel, word_table

from .characters import GlyphVectors, PositionVectors, assemble, typical_length
from .extending import with_text_rule_of

# These were tuned.
_MAP_PENALTY = 0.3  # of the ridge regression from the new space to the earlier one
_OWN_SHARE = 0.5  # of a frequent word's fused vector, which comes from the new text
_HALF_OWN_AT_COUNT = 20
_NEIGHBOURS = 8
_MOST_ANCHORS = 30_000  # the commonest shared words, among which those are sought
_WORDS_AT_ONCE = 256


def fused_vectors(
    earlier: StoredModel, words: list[str], counts: np.ndarray, vectors: np.ndarray
) -> np.ndarray:
    """Vectors that were trained on their own, turned into the earlier space and mixed with its own.

    Turning keeps what the new text says of each word. For a word that the earlier model lacks, the
    earlier vectors of its nearest shared words stand in.
    """
    rows = list(map(earlier.lexicon.find, words))
    is_shared = np.array([row is not None for row in rows])
    earlier_vectors = unit(earlier.words[[row for row in rows if row is not None]])
    vectors = unit(vectors)
    shared = vectors[is_shared]
    mapping = ridge(shared, earlier_vectors, np.log1p(counts[is_shared]), _MAP_PENALTY)
    left, _, right = np.linalg.svd(mapping)
    turned = vectors @ (left @ right)  # by the rotation that is nearest to the regression

    general = np.empty_like(turned)
    general[is_shared] = earlier_vectors
    general[~is_shared] = _mean_of_nearest(
        vectors[~is_shared], shared[:_MOST_ANCHORS], earlier_vectors
    )
    own_shares = _OWN_SHARE * np.where(is_shared, counts / (counts + _HALF_OWN_AT_COUNT), 1)
    mixed = general + own_shares[:, None].astype(np.float32) * (turned - general)
    return typical_length(earlier.words) * unit(mixed)


def _mean_of_nearest(vectors: np.ndarray, anchors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each vector, the direction of the `values` of its nearest anchors."""
    means = np.empty_like(vectors)
    for start in range(0, len(vectors), _WORDS_AT_ONCE):
        rows = slice(start, start + _WORDS_AT_ONCE)
        nearest = np.argpartition(vectors[rows] @ anchors.T, -_NEIGHBOURS)[:, -_NEIGHBOURS:]
        means[rows] = unit(values[nearest].sum(axis=1))
    return means


def merged_model(
    data: TrainingInputs,
    earlier: StoredModel,
    words: np.ndarray,
    characters: dict[str, PositionVectors],
) -> StoredModel:
    """The corpus's vectors, with every word and character that only the earlier model has."""
    earlier_vocabulary = earlier.lexicon.vocabulary
    vocabulary = _merged_vocabulary(data, earlier)

    vectors = dict(zip(earlier_vocabulary.words, earlier.words, strict=True))
    vectors.update(zip(data.corpus.words, words, strict=True))
    glyph_codes = CharacterTable(earlier_vocabulary.glyphs, earlier.tensors["glyph_codes"])
    hashed = None
    if earlier_vocabulary.hashed_rows:
        hashed = earlier.tensors["characters"][-earlier_vocabulary.hashed_rows :]
    model = assemble(
        arch=data.options.arch,
        vocabulary=vocabulary,
        segmenter=data.segmenter,
        words=word_table(np.array([vectors[word] for word in vocabulary.words])),
        characters=_stored_characters(earlier) | characters,
        glyphs=GlyphVectors(glyph_codes, earlier.tensors["glyph_basis"]),
        hashed=hashed,
    )
    return with_text_rule_of(earlier, model)


def _stored_characters(model: StoredModel) -> dict[str, PositionVectors]:
    vocabulary = model.lexicon.vocabulary
    return {
        character: list(model.tensors["characters"][rows])
        for character, rows in zip(vocabulary.characters, vocabulary.character_rows, strict=True)
    }


def _merged_vocabulary(data: TrainingInputs, earlier: StoredModel) -> Vocabulary:
    """The words of both texts, the commonest first."""
    counts = earlier.lexicon.word_counts()
    for word, count in zip(data.corpus.words, data.corpus.counts.tolist(), strict=True):
        counts[word] = counts.get(word, 0) + count
    words = sorted(counts, key=lambda word: -counts[word])
    return Vocabulary(
        words,
        [counts[word] for word in words],
        composition=earlier.lexicon.vocabulary.composition,
        both_scripts=earlier.lexicon.vocabulary.both_scripts,
    )
