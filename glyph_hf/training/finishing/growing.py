"""Making room in a finished model for another corpus's words."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from glyph_hf.linear_algebra import unit
from glyph_hf.models.lexicon import SINGLE, SPECIAL_ROWS, Lexicon
from glyph_hf.models.segmentation import Segmenter, TextRules
from glyph_hf.vectors.stored import StoredModel

from .characters import GlyphVectors, assemble


def opened(model: StoredModel) -> StoredModel:
    """With today's text rules and a stored rule for a text's vector, whatever its format was."""
    if model.lexicon.vocabulary.offsets is not None:
        return model
    old, rules = model.lexicon.vocabulary, model.lexicon.rules
    rules = replace(
        rules,
        user_counts=[0] * len(rules.user_words),
        open_vocabulary=bool(old.characters) and rules.keep == "words",
    )
    characters = {
        c: list(model.tensors["characters"][rows])
        for c, rows in zip(old.characters, old.character_rows, strict=True)
    }
    glyphs = GlyphVectors(old.glyphs, {n: model.tensors[n] for n in ("glyph_codes", "glyph_basis")})
    vocabulary = replace(old, character_rows=[], offsets=[])
    made = assemble(
        model.arch,
        vocabulary,
        Segmenter(rules, model.lexicon.crf),
        model.tensors["words.weight"],
        characters,
        glyphs,
    )
    return replace(made, record=model.record, dtype=model.dtype)


def with_words(model: StoredModel, counts: Mapping[str, int], rules: TextRules) -> StoredModel:
    """Each new word gets a row at the end: its composed vector, or else a random one."""
    old, random = model.lexicon.vocabulary, np.random.default_rng(0)
    new = {
        model.lexicon.fold(word): word
        for word in reversed(list(counts))
        if model.lexicon.find(word) is None
    }
    words = list(new.values())[::-1]
    length = np.median(np.linalg.norm(model.words[:10_000], axis=1))
    composed = (model.vector(word) for word in words)
    rows = [
        length * unit(random.standard_normal((model.dim,), np.float32) if v is None else v)
        for v in composed
    ]
    vocabulary = replace(
        old, words=old.words + words, counts=old.counts + [counts[w] for w in words]
    )
    rule = model.text_rule()
    rule["text_weights"] = np.pad(
        rule["text_weights"],
        (0, len(words)),
        constant_values=np.median(rule["text_weights"][-1000:]),
    )
    table = np.vstack([model.words, *rows, model.tensors["words.weight"][-SPECIAL_ROWS:]])
    return replace(
        model,
        lexicon=Lexicon(vocabulary, rules, model.lexicon.crf),
        tensors=model.tensors | rule | {"words.weight": table},
    )


def with_offsets(model: StoredModel, weights: Mapping[str, float]) -> StoredModel:
    """With a row of zeros among the text offsets for each key that has none."""
    old, rule = model.lexicon.vocabulary.offsets or [], model.text_rule()
    offsets = list(dict.fromkeys([*old, *weights]))
    added = [weights[key] for key in offsets[len(old) :]]
    rule["text_offsets"] = np.pad(rule["text_offsets"], [(0, len(added)), (0, 0)])
    rule["text_weights"] = np.insert(rule["text_weights"], len(old), added)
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
