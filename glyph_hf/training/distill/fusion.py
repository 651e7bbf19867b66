"""Fusing teachers' vectors, definitions and a trained model into one static table.

Each source first gives a table with a unit row for every word: the teacher's is `taught`, the
model's is `trained`, and that of definitions which another teacher reads is `explained`. Each
fills in where another knows little. They are then put side by side and reduced to `dim` columns.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import han_characters, text_rules
from glyph_hf.hanzi.jieba_dictionary import dictionary_key, general_dictionary
from glyph_hf.hanzi.scripts import SIMPLIFIED, convert_mixed, written_in
from glyph_hf.hanzi.spellings import word_keys
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import Vocabulary
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.support.linear_algebra import (
    common_directions,
    principal_axes,
    remove_directions,
    ridge,
    unit,
    whitening,
)
from glyph_hf.support.progress import logger
from glyph_hf.training.architectures import DISTILLED
from glyph_hf.training.finishing.characters import assemble, character_shares, fit_characters
from glyph_hf.training.options import DistillOptions
from glyph_hf.vectors.stored import StoredModel, word_table

from .teacher import Teacher

_TEACHER_WHITENING = 0.4  # 1 would make the principal axes equal; tuned
_RIDGE_PENALTY = 0.1  # in the map from one table's space to another's
# A word seen this often in both sources shows how the model's space maps to the teacher's.
_SHARED_COUNT = 20
# The teacher and the corpus have equal say on a word when the corpus has it this many times for
# each count in the dictionary.
_USES_PER_DICTIONARY_COUNT = 20
_DICTIONARY_FLOOR = 3  # added to every count, so that the teacher has some say on any word
# A word that the corpus has this often is half its own vector, and half what the teachers suggest.
_HALF_TRUSTED_AT_COUNT = 20
_CHARACTERS_WORTH_USES = 5  # the trust in a word that was composed, and never seen
# A defined word with this count is half the teacher's, and half what its definition suggests.
_TAUGHT_FROM_COUNT = 100
_LEAST_TRUST = 0.25  # in the teacher, for the rarest of those
_WORDS_FOR_AXES = 60_000  # the commonest, which a dictionary's rare names must not crowd out
_DEFINITION_WEIGHT = 0.4  # the default of `definition_weight`
_DEFINITION_DIM = 320  # the principal axes that are kept of another teacher's definitions
_FEWEST_DEFINITIONS = 1000  # from which another teacher's space can be mapped


class Sources(NamedTuple):
    teacher: Teacher | None
    model: StoredModel | None
    definitions: Mapping[str, str]
    reader: Teacher | None  # of the definitions; it may be `teacher` itself


def distilled(
    options: DistillOptions, sources: Sources, vocabulary: Vocabulary, features: CharacterTable
) -> StoredModel:
    """The model that the sources give for these words. `features` are those of the glyphs."""
    table = _reduced(_fused(options, sources, vocabulary, features), options.dim)
    vocabulary, table = _without_empty_rows(vocabulary, table)
    fitted, glyphs = fit_characters(vocabulary.words, vocabulary.counts, table, features)
    characters = {
        character: [row] for character, row in zip(fitted.characters, fitted.values, strict=True)
    }
    segmenter = _segmenter(sources)
    return assemble(DISTILLED, vocabulary, segmenter, word_table(table), characters, glyphs)


def evened_out(vectors: np.ndarray) -> np.ndarray:
    """A teacher's vectors at unit length, without their common direction, and partly whitened."""
    vectors = unit(vectors)
    remove_directions(vectors, *common_directions(vectors, 1))
    return unit(vectors @ whitening(vectors, _TEACHER_WHITENING))


def _fused(
    options: DistillOptions, sources: Sources, vocabulary: Vocabulary, features: CharacterTable
) -> np.ndarray:
    """The tables of all the sources, side by side."""
    teacher, model, definitions, reader = sources
    defined = _definitions_by_row(vocabulary, definitions)
    definition_weight = options.definition_weight or _DEFINITION_WEIGHT
    other_reader = None if reader is teacher else reader

    taught = None
    if teacher:
        read_by_teacher = {} if other_reader else defined
        taught = _taught(teacher, vocabulary, features, read_by_teacher, definition_weight)
    trained = None
    if model:
        trained = _trained(model, vocabulary, features)
        corpus_counts = _corpus_counts(model, vocabulary)
        if taught is not None:
            taught = _with_local_meanings(taught, trained, vocabulary.words, corpus_counts)
    explained = None
    if other_reader:
        explained = _explained(other_reader, defined, _side_by_side(taught, trained))
        if taught is not None:
            taught = _with_defined_meanings(taught, explained, list(defined), vocabulary.counts)
    if trained is not None:
        trained = _with_general_meanings(trained, _side_by_side(taught, explained), corpus_counts)

    of_words = _joined(trained, taught, options.teacher_weight)
    return _joined(of_words, explained, definition_weight)


def _side_by_side(*tables: np.ndarray | None) -> np.ndarray:
    return np.hstack([table for table in tables if table is not None])


def _joined(first: np.ndarray | None, second: np.ndarray | None, share: float) -> np.ndarray:
    """Two tables of unit rows side by side, scaled so that `second` gives `share` of a cosine.

    If one of them is None, the other stays as it is.
    """
    if first is not None and second is not None:
        return np.hstack([first * np.float32((1 - share) ** 0.5), second * np.float32(share**0.5)])
    (only,) = [table for table in (first, second) if table is not None]
    return only


def _definitions_by_row(vocabulary: Vocabulary, definitions: Mapping[str, str]) -> dict[int, str]:
    """A word takes the definition of its own spelling, or else that of another."""
    by_key = dict(zip(word_keys(list(definitions)), definitions.values(), strict=True))
    keys = word_keys(vocabulary.words)
    by_row = {}
    for row, word in enumerate(vocabulary.words):
        definition = definitions.get(word) or by_key.get(keys[row])
        if definition:
            by_row[row] = definition
    return by_row


def _taught(
    teacher: Teacher,
    vocabulary: Vocabulary,
    features: CharacterTable,
    defined: Mapping[int, str],
    weight: float,
) -> np.ndarray:
    """The teacher's vector for each word, moved by `weight` towards that of its definition."""
    # Multilingual teachers have read far more simplified text than traditional.
    words = written_in(SIMPLIFIED, vocabulary.words)
    definitions = [convert_mixed(definition, SIMPLIFIED) for definition in defined.values()]
    known = teacher.knows(words)
    if known.sum() < 2:
        raise GlyphError(
            "the teacher can spell fewer than two of the words; add words or choose another teacher"
        )
    vectors = evened_out(teacher.vectors([*compress(words, known), *definitions]))
    word_vectors, meanings = np.split(vectors, [known.sum()])
    table = _completed(word_vectors, known, vocabulary, features)

    # The teacher will not know a term that no general dictionary has, so its definition decides.
    dictionary = general_dictionary()
    rows = list(defined)
    shares = np.array([weight if words[row] in dictionary else 1 for row in rows], np.float32)
    table[rows] = unit(table[rows] + shares[:, None] * (meanings - table[rows]))
    return table


def _trained(model: StoredModel, vocabulary: Vocabulary, features: CharacterTable) -> np.ndarray:
    """The model's vector for each word, centred."""
    vectors = [model.vector(word) for word in vocabulary.words]
    known = np.array([vector is not None for vector in vectors])
    known_vectors = unit(np.array(list(compress(vectors, known))))
    table = _completed(known_vectors, known, vocabulary, features)
    return unit(table - table.mean(axis=0))


def _explained(reader: Teacher, defined: Mapping[int, str], others: np.ndarray) -> np.ndarray:
    """Each word's definition in the reader's own space. `others` fills in for those with none."""
    if len(defined) < _FEWEST_DEFINITIONS:
        logger.warning(
            "%d definitions tell little of the other words; for a small glossary, leave out "
            "`definition_teacher`, so that one teacher reads both",
            len(defined),
        )
    meanings = evened_out(reader.vectors(list(defined.values())))
    meanings = unit(meanings @ principal_axes(meanings, _DEFINITION_DIM).T)
    known = np.isin(np.arange(len(others)), list(defined))
    table = _predicted(others, meanings, known)
    table[known] = meanings
    return table


def _completed(
    vectors: np.ndarray, known: np.ndarray, vocabulary: Vocabulary, features: CharacterTable
) -> np.ndarray:
    """A row for every word, given the `known` ones': the rest come from their characters."""
    table = np.zeros((len(vocabulary.words), vectors.shape[1]), np.float32)
    table[known] = vectors
    if known.all():
        return table
    words = np.array(vocabulary.words, object)
    counts = np.array(vocabulary.counts)
    fitted, glyphs = fit_characters(words[known], counts[known], vectors, features)
    characters = han_characters(words[~known])
    # A character that is in no known word has only its glyph to go by.
    is_fitted = np.array([character in fitted.index for character in characters], bool)
    character_rows = np.where(is_fitted[:, None], fitted.of(characters), glyphs.of(characters))
    table[~known] = unit(character_shares(words[~known], characters) @ character_rows)
    return table


def _predicted(inputs: np.ndarray, targets: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Every row's target, by a ridge regression on the `known` rows, which `targets` has."""
    equal_weights = np.ones(len(targets), np.float32)
    return unit(inputs @ ridge(inputs[known], targets, equal_weights, _RIDGE_PENALTY))


def _corpus_counts(model: StoredModel, vocabulary: Vocabulary) -> np.ndarray:
    """How often the model's own corpus had each word."""
    counts = model.lexicon.vocabulary.counts
    rows = [model.lexicon.find(word) for word in vocabulary.words]
    return np.array([0 if row is None else counts[row] for row in rows], np.float32)


def _with_local_meanings(
    taught: np.ndarray, trained: np.ndarray, words: Sequence[str], corpus_counts: np.ndarray
) -> np.ndarray:
    """`taught`, with a local name moved towards what its trained vector predicts.

    The teacher knows such a name only by its characters.
    """
    dictionary = general_dictionary()
    general_counts = np.array(
        [dictionary.get(dictionary_key(word), 0) for word in words], np.float32
    )
    shared = np.minimum(general_counts, corpus_counts) >= _SHARED_COUNT
    if shared.sum() < trained.shape[1]:  # too few to fit the map
        return taught
    teachers_say = general_counts + _DICTIONARY_FLOOR
    corpus_say = corpus_counts / _USES_PER_DICTIONARY_COUNT
    trust = teachers_say / (teachers_say + corpus_say)
    return _blended(taught, _predicted(trained, taught[shared], shared), trust)


def _with_defined_meanings(
    taught: np.ndarray, explained: np.ndarray, defined_rows: list[int], counts: Sequence[int]
) -> np.ndarray:
    """`taught`, with a rare word moved towards what its definition predicts.

    The teacher reads such a word character by character, so it takes an idiom literally.
    """
    is_defined = np.isin(np.arange(len(taught)), defined_rows)
    uses = np.array(counts, np.float32)
    shared = is_defined & (uses >= _TAUGHT_FROM_COUNT)
    if shared.sum() < explained.shape[1]:  # too few to fit the map
        return taught
    trust = np.where(is_defined, np.maximum(uses / (uses + _TAUGHT_FROM_COUNT), _LEAST_TRUST), 1)
    return _blended(taught, _predicted(explained, taught[shared], shared), trust)


def _with_general_meanings(
    trained: np.ndarray, taught: np.ndarray, corpus_counts: np.ndarray
) -> np.ndarray:
    """`trained`, with a word that the corpus seldom had moved towards what the teachers predict."""
    shared = corpus_counts >= _SHARED_COUNT
    if shared.sum() < taught.shape[1]:  # too few to fit the map
        return trained
    uses = corpus_counts + _CHARACTERS_WORTH_USES
    trust = uses / (uses + _HALF_TRUSTED_AT_COUNT)
    return _blended(trained, _predicted(taught, trained[shared], shared), trust)


def _blended(table: np.ndarray, predicted: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """`trust` is the share that each row of `table` keeps."""
    trust = trust[:, None]
    return unit(trust * table + (1 - trust) * predicted)


def _reduced(table: np.ndarray, dim: int) -> np.ndarray:
    if dim > table.shape[1]:
        raise GlyphError(
            f"`dim` {dim} is more than the {table.shape[1]} dimensions that there are; lower it"
        )
    return unit(table @ principal_axes(table[:_WORDS_FOR_AXES], dim).T)


def _without_empty_rows(vocabulary: Vocabulary, table: np.ndarray) -> tuple[Vocabulary, np.ndarray]:
    usable = np.linalg.norm(table, axis=1) > 0
    if usable.all():
        return vocabulary, table
    logger.warning("left out %d words that nothing gives a vector for", (~usable).sum())
    words = list(compress(vocabulary.words, usable))
    counts = list(compress(vocabulary.counts, usable))
    return replace(vocabulary, words=words, counts=counts), table[usable]


def _segmenter(sources: Sources) -> Segmenter:
    """It knows the model's dictionary, and the defined words that it would otherwise cut up."""
    general = general_dictionary()
    user_words = {
        word: 0
        for word in sources.definitions
        if len(word) > 1 and HAN_WORD.fullmatch(word) and dictionary_key(word) not in general
    }
    if sources.model:
        user_words |= sources.model.lexicon.rules.dictionary
    return Segmenter(text_rules(user_words=user_words, open_vocabulary=True))
