"""How freely each text offset moves when `adapt` has no labels.

Short texts are made of everyday words, which must stay. A passage is told from others by its rare
ones. How common a word is comes from the model's counts and from jieba's, whichever is higher.
"""

from collections.abc import Mapping

import numpy as np

from glyph_hf.hanzi.characters import character_counts
from glyph_hf.hanzi.jieba_dictionary import general_dictionary
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.vectors.stored import StoredModel

# These were tuned.
_RAREST_MOBILITY = 2.0
_HALF_MOBILE_WORD = 1e-6  # its frequency
_HALF_MOBILE_CHARACTER = 2e-4
_HALF_MOBILE_NEW_CHARACTER = 4e-5  # its offset starts at zero, so any step changes more
_DICTIONARY_WEIGHT = 0.5
_FEWEST_WORDS = 20_000_000  # a smaller text counts as this long, or all its words would be common


def mobility_by_rarity(model: StoredModel) -> np.ndarray:
    """For each offset, from 0 for an everyday word or character to `_RAREST_MOBILITY`."""
    lexicon = model.lexicon
    is_learned = np.count_nonzero(model.tensors["text_offsets"], axis=1) > 0
    own = _frequencies(lexicon, lexicon.word_counts())
    general = _frequencies(lexicon, general_dictionary())
    mobility = []
    for key, learned in zip(map(lexicon.fold, lexicon.vocabulary.offsets), is_learned, strict=True):
        frequency = max(own.get(key, 0), _DICTIONARY_WEIGHT * general.get(key, 0))
        half_mobile = _HALF_MOBILE_WORD
        if len(key) == 1:
            half_mobile = _HALF_MOBILE_CHARACTER if learned else _HALF_MOBILE_NEW_CHARACTER
        mobility.append(_RAREST_MOBILITY / (1 + frequency / half_mobile))
    return np.array(mobility, np.float32)


def _frequencies(lexicon: Lexicon, counts: Mapping[str, int]) -> dict[str, float]:
    """Of each folded word, by its commonest spelling, and of each character in all its words."""
    words = list(map(lexicon.fold, counts))
    uses = list(counts.values())
    by_key = dict(zip(reversed(words), reversed(uses), strict=True)) | dict(
        character_counts(words, uses)
    )
    total = max(sum(uses), _FEWEST_WORDS)
    return {key: count / total for key, count in by_key.items()}
