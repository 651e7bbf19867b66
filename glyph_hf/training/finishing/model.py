"""From trained vectors to the model that is saved."""

import numpy as np

from glyph_hf.hanzi.characters import character_counts
from glyph_hf.models.lexicon import SPECIAL_ROWS
from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.vectors.stored import StoredModel

from .blending import blend
from .characters import PositionVectors, assemble, fit_glyph_vectors, mean_vectors
from .merging import fused_vectors, merged_model
from .whitening import even_out


def finished_model(
    data: TrainingInputs, words: np.ndarray, characters: dict[str, PositionVectors]
) -> StoredModel:
    """`words` ends with the special rows. It and the characters are changed in place."""
    options = data.options
    corpus = data.corpus
    word_vectors = words[:-SPECIAL_ROWS]
    even_out(word_vectors, characters, options)
    if options.char_blend:
        blend(
            word_vectors,
            spellings=corpus.words,
            counts=corpus.counts,
            characters=characters,
            weight=options.char_blend,
            non_compositional=data.non_compositional,
        )
    if data.earlier:
        fused = fused_vectors(data.earlier, corpus.words, corpus.counts, word_vectors)
        return merged_model(data, data.earlier, fused, characters={})
    counts = character_counts(corpus.words, corpus.counts) if data.features else {}
    glyphs = fit_glyph_vectors(data.features, mean_vectors(characters, words.shape[1]), counts)
    return assemble(options.arch, data.vocabulary(), data.segmenter, words, characters, glyphs)
