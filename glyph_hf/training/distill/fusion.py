"""Fusing teachers' vectors, definitions and a trained model into one static table."""

from collections.abc import Mapping, Sequence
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
from glyph_hf.training.finishing.characters import assemble, character_shares, fit_characters
from glyph_hf.training.options import DistillOptions
from glyph_hf.vectors.stored import StoredModel, word_table

from .teacher import Teacher

_TEACHER_WHITENING = 0.4
# A word seen this often in both sources shows how the model's space maps to the teacher's.
_SHARED_COUNT = 20
# The teacher and the corpus have equal say on a word when the corpus has it this many times for
# each count in the dictionary.
_USES_PER_DICTIONARY_COUNT = 20
_DICTIONARY_FLOOR = 3
# A word that the corpus has this often is half its own vector, and half what the teachers suggest.
_HALF_TRUSTED_AT_COUNT = 20
_DEFINITION_WEIGHT = 0.4
_CHARACTERS_WORTH_USES = 10  # the trust in a word that was composed, and never seen
_DEFINITION_DIM = 320
_FEWEST_DEFINITIONS = 1000  # from which another teacher's space can be mapped


class Sources(NamedTuple):
    teacher: Teacher | None
    model: StoredModel | None
    definitions: Mapping[str, str]
    reader: Teacher | None  # of the definitions


def evened_out(vectors: np.ndarray) -> np.ndarray:
    vectors = unit(vectors)
    remove_directions(vectors, *common_directions(vectors, 1))
    return unit(vectors @ whitening(vectors, _TEACHER_WHITENING))


def _completed(
    vectors: np.ndarray, known: np.ndarray, vocabulary: Vocabulary, features: CharacterTable
) -> np.ndarray:
    """A row for every word, given the `known` ones': the rest come from their characters."""
    words, counts = np.array(vocabulary.words, object), np.array(vocabulary.counts)
    table = np.zeros((len(words), vectors.shape[1]), np.float32)
    table[known] = vectors
    if not known.all():
        fitted, glyphs = fit_characters(words[known], counts[known], vectors, features)
        needed = han_characters(words[~known])
        seen = np.array([c in fitted.index for c in needed], bool)[:, None]
        rows = np.where(seen, fitted.of(needed), glyphs.of(needed))
        table[~known] = unit(character_shares(words[~known], needed) @ rows)
    return table


def _predicted(inputs: np.ndarray, targets: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Every row's target, by a ridge regression on the `known` rows, which `targets` has."""
    return unit(inputs @ ridge(inputs[known], targets, np.ones(len(targets), np.float32), 0.1))


def _definitions_by_row(vocabulary: Vocabulary, definitions: Mapping[str, str]) -> dict[int, str]:
    by_key = dict(zip(word_keys(list(definitions)), definitions.values(), strict=True))
    spelled = zip(vocabulary.words, word_keys(vocabulary.words), strict=True)
    found = (definitions.get(word) or by_key.get(key) for word, key in spelled)
    return {row: definition for row, definition in enumerate(found) if definition}


def _taught(
    teacher: Teacher,
    vocabulary: Vocabulary,
    features: CharacterTable,
    defined: Mapping[int, str],
    weight: float,
) -> np.ndarray:
    """The teacher's vector for each word, moved by `weight` towards that of its definition."""
    # Multilingual teachers have read far more simplified text than traditional.
    asked = written_in(SIMPLIFIED, vocabulary.words)
    known = teacher.knows(asked)
    if known.sum() < 2:
        raise GlyphError(
            "the teacher can spell fewer than two of the words; add words or choose another teacher"
        )
    texts = [*compress(asked, known), *(convert_mixed(t, SIMPLIFIED) for t in defined.values())]
    words, meanings = np.split(evened_out(teacher.vectors(texts)), [known.sum()])
    table, rows = _completed(words, known, vocabulary, features), list(defined)
    # The teacher will not know a term that no general dictionary has, so its definition decides.
    dictionary = general_dictionary()
    shares = np.array([weight if asked[row] in dictionary else 1 for row in rows], np.float32)
    table[rows] = unit(table[rows] + shares[:, None] * (meanings - table[rows]))
    return table


def _trained(model: StoredModel, vocabulary: Vocabulary, features: CharacterTable) -> np.ndarray:
    own = [model.vector(word) for word in vocabulary.words]
    vectors = unit(np.array([vector for vector in own if vector is not None]))
    table = _completed(vectors, np.array([v is not None for v in own]), vocabulary, features)
    return unit(table - table.mean(0))


def _with_local_meanings(
    taught: np.ndarray, trained: np.ndarray, words: Sequence[str], local: np.ndarray
) -> np.ndarray:
    """The teacher knows a local name only by its characters, so for such a word its vector is
    replaced by one that is predicted from the corpus's.
    """
    dictionary = general_dictionary()
    general = np.array([dictionary.get(dictionary_key(word), 0) for word in words], np.float32)
    shared = np.minimum(general, local) >= _SHARED_COUNT
    if shared.sum() < trained.shape[1]:
        return taught
    general += _DICTIONARY_FLOOR
    trust = (general / (general + local / _USES_PER_DICTIONARY_COUNT))[:, None]
    return unit(trust * taught + (1 - trust) * _predicted(trained, taught[shared], shared))


def _with_general_meanings(
    trained: np.ndarray, taught: np.ndarray, local: np.ndarray
) -> np.ndarray:
    """The reverse: where the corpus has seldom seen a word, its vector is predicted instead."""
    if (shared := local >= _SHARED_COUNT).sum() < taught.shape[1]:
        return trained
    uses = local[:, None] + _CHARACTERS_WORTH_USES
    trust = uses / (uses + _HALF_TRUSTED_AT_COUNT)
    return unit(trust * trained + (1 - trust) * _predicted(taught, trained[shared], shared))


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


def _joined(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    """Two tables of unit rows side by side, scaled so that `second` gives `share` of a cosine."""
    return np.hstack([first * np.float32((1 - share) ** 0.5), second * np.float32(share**0.5)])


def _fused(
    options: DistillOptions, sources: Sources, vocabulary: Vocabulary, features: CharacterTable
) -> np.ndarray:
    teacher, model, definitions, reader = sources
    defined, weight = _definitions_by_row(vocabulary, definitions), options.definition_weight
    weight, apart = weight or _DEFINITION_WEIGHT, reader is not teacher
    tables = {}
    if teacher:
        tables["taught"] = _taught(teacher, vocabulary, features, {} if apart else defined, weight)
    if model:
        tables["trained"] = _trained(model, vocabulary, features)
        rows, counts = map(model.lexicon.find, vocabulary.words), model.lexicon.vocabulary.counts
        local = np.array([0 if row is None else counts[row] for row in rows], np.float32)
        if teacher:
            tables["taught"] = _with_local_meanings(
                tables["taught"], tables["trained"], vocabulary.words, local
            )
    if reader and apart:
        tables["explained"] = _explained(reader, defined, np.hstack(list(tables.values())))
    if model:
        teachers = np.hstack([table for name, table in tables.items() if name != "trained"])
        tables["trained"] = _with_general_meanings(tables["trained"], teachers, local)
    joined = tables["taught" if teacher else "trained"]
    if teacher and model:
        joined = _joined(tables["trained"], joined, options.teacher_weight)
    return _joined(joined, tables["explained"], weight) if apart else joined


def distilled(
    options: DistillOptions, sources: Sources, vocabulary: Vocabulary, features: CharacterTable
) -> StoredModel:
    joined = _fused(options, sources, vocabulary, features)
    if options.dim > joined.shape[1]:
        raise GlyphError(
            f"`dim` {options.dim} is more than the {joined.shape[1]} dimensions that there are; "
            "lower it"
        )
    table = unit(joined @ principal_axes(joined, options.dim).T)
    usable = np.linalg.norm(table, axis=1) > 0
    if not usable.all():
        logger.warning("left out %d words that nothing gives a vector for", (~usable).sum())
        vocabulary.words = list(compress(vocabulary.words, usable))
        vocabulary.counts = list(compress(vocabulary.counts, usable))
        table = table[usable]
    fitted, glyphs = fit_characters(vocabulary.words, vocabulary.counts, table, features)
    characters = {c: [row] for c, row in zip(fitted.characters, fitted.values, strict=True)}
    words = sources.model.lexicon.rules.dictionary if sources.model else {}
    segmenter = Segmenter(text_rules(user_words=_new_terms(sources) | words, open_vocabulary=True))
    return assemble("distilled", vocabulary, segmenter, word_table(table), characters, glyphs)


def _new_terms(sources: Sources) -> dict[str, int]:
    """The defined words that the segmenter would otherwise cut up."""
    known = general_dictionary()
    terms = (word for word in sources.definitions if len(word) > 1 and HAN_WORD.fullmatch(word))
    return {word: 0 for word in terms if dictionary_key(word) not in known}
