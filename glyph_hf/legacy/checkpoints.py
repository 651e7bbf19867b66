"""What it takes to resume a run that an earlier release began.

Such a run must read its text and learn exactly as that release did. `conventions_of` turns a
checkpoint's format into plain settings, so that no other code has to know the formats.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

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
    # Whether `adapt` adds only words that get an offset.
    new_words_need_offsets: bool = False
    # Whether `adapt` gives characters their offsets even with `offsets=0`.
    characters_always_get_offsets: bool = False
    # Arrays of an objective's state that the checkpoint lacks.
    missing_state: Mapping[str, np.ndarray] = field(default_factory=dict)


def conventions_of(format_version: int) -> Conventions:
    """The conventions of the release that wrote checkpoints in this format."""
    if format_version == 1:
        return Conventions(
            options_from_checkpoint=_CHANGED_DEFAULTS,
            text_rules={"dictionary_overrules": True, "open_vocabulary": False},
            word_rules={"merge_scripts": False, "discover_from": 0, "known": ()},
            quick_learning=False,
        )
    if format_version == 2:
        return Conventions(
            options_from_checkpoint=_CHANGED_DEFAULTS,
            starting_model=_spelt_as_in_format_2,
            word_rules={"conversion": _converted_as_in_format_2},
            quick_learning=False,
            new_words_need_offsets=True,
            characters_always_get_offsets=True,
            missing_state={"held_out_pairs": np.full(2, -1.0)},  # no score before, and none after
        )
    return Conventions()


def _spelt_as_in_format_2(model: StoredModel) -> StoredModel:
    """The bundled model has been respelt since format 2. Any other model stays as it is."""
    vocabulary = model.lexicon.vocabulary
    if model.provenance.name != BUNDLED_NAME or not vocabulary.written_forms:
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
