"""Fusing a teacher's vectors with a trained model's into one static table."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from glyph_hf.corpus.dictionary import general_dictionary
from glyph_hf.hanzi.conversion import convert
from glyph_hf.hanzi.glyph_features import GlyphFeatures
from glyph_hf.hanzi.tables import text_rules, to_simplified
from glyph_hf.linear_algebra import (
    common_directions,
    principal_axes,
    remove_directions,
    ridge,
    unit,
    whitening,
)
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import Vocabulary
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.progress import logger
from glyph_hf.training.finishing.characters import CharacterFit, assemble
from glyph_hf.training.options import DistillOptions
from glyph_hf.vectors.stored import StoredModel, word_table

from .teacher import Teacher

# Each source's counts are scaled to this total, so that neither outvotes the other.
_SCALED_TOTAL = 50_000_000
_TEACHER_WHITENING = 0.4
# A word seen this often in both sources shows how the model's space maps to the teacher's.
_SHARED_COUNT = 20
# The teacher and the corpus have equal say on a word when the corpus has it this many times for
# each count in the dictionary.
_USES_PER_DICTIONARY_COUNT = 20
_DICTIONARY_FLOOR = 3


def choose_words(
    options: DistillOptions, model: StoredModel | None, extra: Sequence[str]
) -> Vocabulary:
    """The model's words and the user's as spelled, then the dictionary's, as traditional."""
    dictionary = general_dictionary()
    scale = _SCALED_TOTAL / sum(dictionary.values())
    own = model.lexicon.vocabulary if model else Vocabulary([], [])
    own_scale = _SCALED_TOTAL / max(sum(own.counts), 1)
    counts = {
        w: n * own_scale for w, n in zip(own.words[: options.model_words], own.counts, strict=False)
    }
    counts |= {word: 0.0 for word in extra if word not in counts}
    spellings = {to_simplified(word): word for word in reversed(counts)}
    general = [word for word in dictionary if HAN_WORD.fullmatch(word)][: options.dictionary_words]
    for word, traditional in zip(
        general, convert("\n".join(general), "traditional").split("\n"), strict=False
    ):
        spelling = spellings.get(word, traditional)
        counts[spelling] = counts.get(spelling, 0) + dictionary[word] * scale
    if not counts:
        raise GlyphError(
            "there are no words to distil; pass `words` or `model`, or raise `dictionary_words`"
        )
    words = sorted(counts, key=counts.__getitem__, reverse=True)
    return Vocabulary(
        words,
        [max(1, round(counts[word])) for word in words],
        composition="subwords",
        both_scripts=True,
    )


def _evened_out(vectors: np.ndarray) -> np.ndarray:
    vectors = unit(vectors)
    remove_directions(vectors, *common_directions(vectors, 1))
    return unit(vectors @ whitening(vectors, _TEACHER_WHITENING))


def _completed(
    vectors: np.ndarray, known: np.ndarray, vocabulary: Vocabulary, features: GlyphFeatures
) -> np.ndarray:
    """A row for every word, given the `known` ones': the rest come from their characters."""
    words, counts = np.array(vocabulary.words, object), np.array(vocabulary.counts)
    table = np.zeros((len(words), vectors.shape[1]), np.float32)
    table[known] = vectors
    if not known.all():
        table[~known] = unit(
            CharacterFit(words[known], counts[known], vectors, features).compose(words[~known])
        )
    return table


def _with_local_meanings(
    taught: np.ndarray, trained: np.ndarray, words: Sequence[str], model: StoredModel
) -> np.ndarray:
    """The teacher can only spell out a local name, so the corpus answers for it in its space."""
    dictionary, own = general_dictionary(), model.lexicon.vocabulary
    own_counts = dict(zip(own.words, own.counts, strict=True))
    general = np.array([dictionary.get(to_simplified(word), 0) for word in words], np.float32)
    local = np.array([own_counts.get(word, 0) for word in words], np.float32)
    shared = np.minimum(general, local) >= _SHARED_COUNT
    if shared.sum() < trained.shape[1]:
        return taught
    predicted = unit(trained @ ridge(trained[shared], taught[shared], np.ones(shared.sum()), 0.1))
    general += _DICTIONARY_FLOOR
    trust = (general / (general + local / _USES_PER_DICTIONARY_COUNT))[:, None]
    return unit(trust * taught + (1 - trust) * predicted)


def distilled(
    options: DistillOptions,
    teacher: Teacher,
    model: StoredModel | None,
    vocabulary: Vocabulary,
    features: GlyphFeatures,
) -> StoredModel:
    # Multilingual teachers have read far more simplified text than traditional.
    asked = [to_simplified(word) for word in vocabulary.words]
    known = teacher.knows(asked)
    if known.sum() < 2:
        raise GlyphError(
            "the teacher can spell fewer than two of the words; add words or choose another teacher"
        )
    taught = _evened_out(teacher.vectors([w for w, k in zip(asked, known, strict=True) if k]))
    joined = _completed(taught, known, vocabulary, features)
    if model:
        own = [model.vector(word) for word in vocabulary.words]
        vectors = unit(np.array([vector for vector in own if vector is not None]))
        trained = _completed(
            vectors, np.array([vector is not None for vector in own]), vocabulary, features
        )
        trained -= trained.mean(0)
        joined = _with_local_meanings(joined, trained, vocabulary.words, model)
        weight = options.teacher_weight
        joined = np.hstack(
            [
                joined * np.float32(weight**0.5),
                trained * np.float32((1 - weight) ** 0.5),
            ]
        )
    if options.dim > joined.shape[1]:
        raise GlyphError(
            f"`dim` {options.dim} is more than the {joined.shape[1]} dimensions that there are; "
            "lower it"
        )
    table = unit(joined @ principal_axes(joined, options.dim).T)
    usable = np.linalg.norm(table, axis=1) > 0
    if not usable.all():
        logger.warning(
            "left out %d words that nothing gives a vector for", np.count_nonzero(~usable)
        )
        vocabulary.words = list(compress(vocabulary.words, usable))
        vocabulary.counts = list(compress(vocabulary.counts, usable))
        table = table[usable]
    fit = CharacterFit(vocabulary.words, vocabulary.counts, table, features)
    user_words = model.lexicon.rules.user_words if model else ()
    return assemble(
        "distilled",
        vocabulary,
        Segmenter(text_rules(user_words=user_words)),
        word_table(table),
        fit.by_character(),
        fit.glyphs,
    )
