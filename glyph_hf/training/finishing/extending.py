"""Making room in a finished model for another corpus's words."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from glyph_hf.models.lexicon import SINGLE, Lexicon
from glyph_hf.models.segmentation import TextRules
from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.stored import StoredModel, word_table

from .characters import hashed_rows


def with_open_vocabulary(model: StoredModel) -> StoredModel:
    """Ready a model that takes the plain mean of its words for learning a text rule."""
    old, rules = model.lexicon.vocabulary, model.lexicon.rules
    if not old.plain_mean:
        return model
    opens = bool(old.characters) and rules.keep == "words"
    rules = replace(rules, dictionary_overrules=False, open_vocabulary=opens)
    tensors = {name: t for name, t in model.tensors.items() if name not in model.text_rule()}
    hashed = hashed_rows(tensors["words.weight"])[: None if opens else 0]
    tensors["characters"] = np.vstack([tensors["characters"], hashed])
    vocabulary = replace(old, plain_mean=False, hashed_rows=len(hashed))
    return replace(model, lexicon=Lexicon(vocabulary, rules, model.lexicon.crf), tensors=tensors)


def with_words(model: StoredModel, counts: Mapping[str, int], rules: TextRules) -> StoredModel:
    """Each new word gets a row at the end: its composed vector, or else a random one."""
    old, random = model.lexicon.vocabulary, np.random.default_rng(0)
    unknown = [word for word in counts if model.lexicon.find(word) is None]
    words = list({model.lexicon.fold(word): word for word in reversed(unknown)}.values())[::-1]
    length = np.median(np.linalg.norm(model.words[:10_000], axis=1))
    composed = (model.vector(word) for word in words)
    rows = [
        length * unit(random.standard_normal((model.dim,), np.float32) if v is None else v)
        for v in composed
    ]
    vocabulary = replace(
        old, words=old.words + words, counts=old.counts + [counts[w] for w in words]
    )
    weights = model.tensors["text_weights"]
    weights = np.pad(weights, (0, len(words)), constant_values=np.median(weights[-1000:]))
    table = word_table(np.vstack([model.words, *rows]))
    tensors = model.tensors | {"words.weight": table, "text_weights": weights}
    return replace(model, lexicon=Lexicon(vocabulary, rules, model.lexicon.crf), tensors=tensors)


def with_offsets(model: StoredModel, weights: Mapping[str, float]) -> StoredModel:
    """With a row of zeros among the text offsets for each key that has none."""
    old, rule = model.lexicon.vocabulary.offsets, model.text_rule()
    offsets = list(dict.fromkeys([*old, *weights]))
    added = [weights[key] for key in offsets[len(old) :]]
    rule["text_offsets"] = np.pad(rule["text_offsets"], [(0, len(added)), (0, 0)])
    rule["text_weights"] = np.insert(rule["text_weights"], len(old), added)
    return model.with_vocabulary(rule, offsets=offsets)


def with_text_rule_of(earlier: StoredModel, model: StoredModel) -> StoredModel:
    """Carry a learned text rule over to a model that has all of `earlier`'s words and glyphs."""
    old, new, learned = earlier.lexicon, model.lexicon, earlier.text_rule()
    projects = not np.array_equal(learned["text_projection"], np.eye(earlier.dim))
    if not old.vocabulary.offsets and not projects:
        return model  # nothing was learned, and weights by rarity follow the new counts
    offset_weights, weights = np.split(learned["text_weights"], [len(old.vocabulary.offsets)])
    own = model.text_rule()["text_weights"].copy()
    own[: old.first_character] = weights[: old.first_character]
    rows = [new.first_word + new.index[word] for word in old.vocabulary.words]
    own[rows] = weights[old.first_word :]
    for character in old.vocabulary.characters:
        own[new.character_id(character, SINGLE)] = weights[old.character_id(character, SINGLE)]
    if old.hashed_subwords:
        own[new.hashed_subwords] = weights[old.hashed_subwords]
    learned["text_weights"] = np.append(offset_weights, own)
    return model.with_vocabulary(learned, offsets=old.vocabulary.offsets)
