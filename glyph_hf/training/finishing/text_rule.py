"""Carrying a learned rule for a text's vector over to a model with more words."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from glyph_hf.models.lexicon import SINGLE, Lexicon
from glyph_hf.vectors.stored import StoredModel


def with_offsets(model: StoredModel, keys: Iterable[str], weight: float = 1.0) -> StoredModel:
    """With a row of zeros among the text offsets for each key that has none."""
    old, rule = model.lexicon.vocabulary.offsets or [], model.text_rule()
    offsets = list(dict.fromkeys([*old, *keys]))
    added = len(offsets) - len(old)
    rule["text_offsets"] = np.pad(rule["text_offsets"], [(0, added), (0, 0)])
    rule["text_weights"] = np.insert(rule["text_weights"], len(old), np.full(added, weight))
    lexicon = Lexicon(
        replace(model.lexicon.vocabulary, offsets=offsets), model.lexicon.rules, model.lexicon.crf
    )
    return replace(model, lexicon=lexicon, tensors=model.tensors | rule)


def with_text_rule_of(earlier: StoredModel, model: StoredModel) -> StoredModel:
    """`model` has all of `earlier`'s words and glyphs, and no offsets of its own yet."""
    old, new, learned = earlier.lexicon, model.lexicon, earlier.text_rule()
    if not old.vocabulary.offsets:
        return model  # nothing was learned, and weights by rarity follow the new counts
    offset_weights, weights = np.split(learned["text_weights"], [len(old.vocabulary.offsets)])
    own = model.text_rule()["text_weights"].copy()
    own[: old.first_character] = weights[: old.first_character]
    own[[new.first_word + new.index[word] for word in old.vocabulary.words]] = weights[
        old.first_word :
    ]
    for character in old.vocabulary.characters:
        own[new.character_id(character, SINGLE)] = weights[old.character_id(character, SINGLE)]
    if hashed := old.vocabulary.hashed_rows:
        own[new.first_word - hashed : new.first_word] = weights[
            old.first_word - hashed : old.first_word
        ]
    lexicon = Lexicon(replace(new.vocabulary, offsets=old.vocabulary.offsets), new.rules, new.crf)
    return replace(
        model,
        lexicon=lexicon,
        tensors=model.tensors | learned | {"text_weights": np.append(offset_weights, own)},
    )
