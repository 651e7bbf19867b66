"""Making room in a finished model for another corpus's words."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from glyph_hf.models.lexicon import SINGLE, Lexicon
from glyph_hf.models.segmentation import TextRules
from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.stored import StoredModel, word_table

from .characters import hashed_rows, typical_length

_RAREST_WORDS = 1000  # a new word starts with their median weight in a text


def with_open_vocabulary(model: StoredModel) -> StoredModel:
    """Ready a model that takes the plain mean of its words for learning a text rule."""
    lexicon = model.lexicon
    if not lexicon.vocabulary.plain_mean:
        return model
    can_open = bool(lexicon.vocabulary.characters) and lexicon.rules.keep == "words"
    rules = replace(
        lexicon.rules, dictionary_overrules=False, open_vocabulary=can_open, spells_out=True
    )
    text_rule = model.text_rule()
    tensors = {name: tensor for name, tensor in model.tensors.items() if name not in text_rule}
    hashed_count = 0
    if can_open:
        hashed = hashed_rows(tensors["words.weight"])
        hashed_count = len(hashed)
        tensors["characters"] = np.vstack([tensors["characters"], hashed])
    vocabulary = replace(lexicon.vocabulary, plain_mean=False, hashed_rows=hashed_count)
    return replace(model, lexicon=Lexicon(vocabulary, rules, lexicon.crf), tensors=tensors)


def _new_words(lexicon: Lexicon, words: Iterable[str]) -> list[str]:
    """The unknown words. Spellings that fold alike give the first, in the place of the last."""
    by_folded: dict[str, str] = {}
    for word in words:
        if lexicon.find(word) is None:
            folded = lexicon.fold(word)
            first_spelling = by_folded.pop(folded, word)
            by_folded[folded] = first_spelling
    return list(by_folded.values())


def with_words(model: StoredModel, counts: Mapping[str, int], rules: TextRules) -> StoredModel:
    """Each new word gets a row at the end: its composed vector, or else a random one."""
    new_words = _new_words(model.lexicon, counts)
    random = np.random.default_rng(0)
    length = typical_length(model.words)
    new_rows = []
    for word in new_words:
        direction = model.vector(word)
        if direction is None:
            direction = random.standard_normal((model.dim,), np.float32)
        new_rows.append(length * unit(direction))

    weights = model.tensors["text_weights"]
    rare_weight = np.median(weights[-_RAREST_WORDS:])
    tensors = model.tensors | {
        "words.weight": word_table(np.vstack([model.words, *new_rows])),
        "text_weights": np.pad(weights, (0, len(new_words)), constant_values=rare_weight),
    }
    vocabulary = model.lexicon.vocabulary
    vocabulary = replace(
        vocabulary,
        words=vocabulary.words + new_words,
        counts=vocabulary.counts + [counts[word] for word in new_words],
    )
    return replace(model, lexicon=Lexicon(vocabulary, rules, model.lexicon.crf), tensors=tensors)


def with_offsets(model: StoredModel, weights: Mapping[str, float]) -> StoredModel:
    """Each key that has no text offset gets one of zeros, with its weight."""
    old_keys = model.lexicon.vocabulary.offsets
    has_offset = set(old_keys)
    new_keys = [key for key in weights if key not in has_offset]
    new_weights = [weights[key] for key in new_keys]
    rule = model.text_rule()
    rule["text_offsets"] = np.pad(rule["text_offsets"], [(0, len(new_keys)), (0, 0)])
    rule["text_weights"] = np.insert(rule["text_weights"], len(old_keys), new_weights)
    return model.with_vocabulary(rule, offsets=[*old_keys, *new_keys])


def _carried_weights(old: Lexicon, old_weights: np.ndarray, model: StoredModel) -> np.ndarray:
    """The model's text weights, with the old weight for whatever the old lexicon has too."""
    new = model.lexicon
    weights = model.text_rule()["text_weights"].copy()
    weights[: old.first_character] = old_weights[: old.first_character]
    word_ids = [new.first_word + new.index[word] for word in old.vocabulary.words]
    weights[word_ids] = old_weights[old.first_word :]
    for character in old.vocabulary.characters:
        old_id = old.character_id(character, SINGLE)
        weights[new.character_id(character, SINGLE)] = old_weights[old_id]
    if old.hashed_subwords:
        weights[new.hashed_subwords] = old_weights[old.hashed_subwords]
    return weights


def with_text_rule_of(earlier: StoredModel, model: StoredModel) -> StoredModel:
    """Carry a learned text rule over to a model that has all of `earlier`'s words and glyphs."""
    rule = earlier.text_rule()
    offsets = earlier.lexicon.vocabulary.offsets
    has_projection = not np.array_equal(rule["text_projection"], np.eye(earlier.dim))
    if not offsets and not has_projection:
        return model  # nothing was learned, and weights by rarity follow the new counts
    offset_weights, old_weights = np.split(rule["text_weights"], [len(offsets)])
    weights = _carried_weights(earlier.lexicon, old_weights, model)
    rule["text_weights"] = np.append(offset_weights, weights)
    return model.with_vocabulary(rule, offsets=offsets)
