"""What it takes to resume a run that an earlier release began.

Such a run must read its text and learn exactly as that release did. `conventions_of` turns a
checkpoint's format into plain settings, so that no other code has to know the formats.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.hanzi.characters import chinese_tables
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.scripts import SIMPLIFIED, convert, count_exclusive, written_in
from glyph_hf.models.storage import read_json
from glyph_hf.models.upgrade import BUNDLED_NAME
from glyph_hf.vectors.stored import StoredModel

# The options whose defaults have changed since format 1 or 2.
_CHANGED_DEFAULTS = (
    "arch",
    "epochs",
    "learning_rate",
    "negatives",
    "subsample",
    "char_damping",
    "output_weight",
    "whiten",
    "char_blend",
)
_BUNDLED_SPELLINGS = Path(__file__).with_name("bundled_spellings_in_format_2.json")


def _unchanged(model: StoredModel) -> StoredModel:
    return model


@dataclass(frozen=True)
class Conventions:
    """The settings of a run that no option gives. The defaults are those of a new run."""

    # If the user leaves out one of these options, it takes the value that the checkpoint has.
    options_from_checkpoint: Sequence[str] = ()
    # Gives the model to continue or adapt, as it was when the run began.
    starting_model: Callable[[StoredModel], StoredModel] = _unchanged
    # Fields of `TextRules` and of `WordRules` that `train` sets otherwise.
    text_rules: Mapping[str, Any] = field(default_factory=dict)
    word_rules: Mapping[str, Any] = field(default_factory=dict)
    # Whether the architectures that can learn quickly do so.
    quick_learning: bool = True
    # Whether `train` may fuse a distilled model with the new text, rather than continue it.
    fusing: bool = True
    # Whether `adapt` gives fragments no row, and keeps everyday words where it has no labels.
    cautious_adapting: bool = True
    # Whether `adapt` adds only words that get an offset.
    new_words_need_offsets: bool = False
    # Whether `adapt` gives characters their offsets even with `offsets=0`.
    characters_always_get_offsets: bool = False
    # Whether the bundled word model was another one when the run began.
    had_earlier_bundled_model: bool = False
    # Arrays of an objective's state that the checkpoint lacks.
    missing_state: Mapping[str, np.ndarray] = field(default_factory=dict)


def conventions_of(format_version: int) -> Conventions:
    """The conventions of the release that wrote checkpoints in this format."""
    if format_version > 3:
        return Conventions()
    format_3 = Conventions(
        options_from_checkpoint=["whiten", "subsample"],
        text_rules={**chinese_tables(), "spells_out": False},
        word_rules={"drop_fragments": False},
        fusing=False,
        had_earlier_bundled_model=True,
        cautious_adapting=False,
    )
    if format_version == 3:
        return format_3
    if format_version == 2:
        return replace(
            format_3,
            options_from_checkpoint=_CHANGED_DEFAULTS,
            starting_model=_spelt_as_in_format_2,
            word_rules={**format_3.word_rules, "conversion": _converted_as_in_format_2},
            quick_learning=False,
            new_words_need_offsets=True,
            characters_always_get_offsets=True,
            missing_state={"held_out_pairs": np.full(2, -1.0)},  # no score before, and none after
        )
    return replace(
        format_3,
        options_from_checkpoint=_CHANGED_DEFAULTS,
        text_rules={**format_3.text_rules, "dictionary_overrules": True, "open_vocabulary": False},
        word_rules={**format_3.word_rules, "merge_scripts": False, "discover_from": 0, "known": ()},
        quick_learning=False,
    )


def flags_naming_bundled_model(identity: Mapping[str, Any]) -> list[str]:
    """The options by which a run took the bundled word model. A copy of it may now stand in."""
    meaning_bundled = {"--model": (None, "bundled"), "--init-from": ("bundled",)}
    return [
        flag
        for flag, values in meaning_bundled.items()
        if flag in identity and identity[flag] in values
    ]


def _spelt_as_in_format_2(model: StoredModel) -> StoredModel:
    """The bundled model of 0.3 is that of format 2, respelt. Any other model stays as it is."""
    vocabulary = model.lexicon.vocabulary
    is_of_0_3 = vocabulary.written_forms and not vocabulary.look_alikes
    if model.provenance.name != BUNDLED_NAME or not is_of_0_3:
        return model
    changes = read_json(_BUNDLED_SPELLINGS)
    old_spellings = changes["words"]
    aliases = vocabulary.aliases | changes["aliases"]  # None marks one that format 2 lacked
    return model.with_vocabulary(
        {},
        words=[old_spellings.get(word, word) for word in vocabulary.words],
        offsets=[old_spellings.get(key, key) for key in vocabulary.offsets],
        aliases={word: row for word, row in aliases.items() if row is not None},
    )


def _converted_as_in_format_2(script: str, words: Sequence[str]) -> list[str]:
    """Format 2 simplified a character at a time, and left lone characters but 钟 to OpenCC."""
    if script == SIMPLIFIED:
        return [dictionary_key(word) for word in words]
    spellings = list(written_in(script, words))
    for position, word in enumerate(words):
        is_simplified_character = len(word) == 1 and count_exclusive(SIMPLIFIED, word) == 1
        if is_simplified_character and word != "钟":
            spellings[position] = convert(word, script)
    return spellings
