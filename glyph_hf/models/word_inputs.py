"""What each word puts into `input_ids`, `char_ids` and `text_ids`.

A word has any number of subwords and features, so the last two are not one entry for each word.
Each is one list for the text, with one word's ids after another's, raised by `FIRST_ID`. A word's
last entry is negated. Zero is padding, because that is what transformers' pipelines pad with.
"""

from collections.abc import Set

from .lexicon import Lexicon
from .pooling import TextFeatures
from .subwords import subwords_of_word

PADDING = 0
FIRST_ID = 2
NO_IDS = -1  # the one entry of a word that has none
_MOST_CACHED_WORDS = 200_000  # at 300 bytes or so each


# A word's id, and its entries in the other two. Python's collector stops visiting a plain tuple
# of numbers, but not a named one.
WordInput = tuple[int, tuple[int, ...], tuple[int, ...]]


def without_parts(input_id: int) -> WordInput:
    return input_id, (NO_IDS,), (NO_IDS,)


def _packed(ids: list[int]) -> tuple[int, ...]:
    if not ids:
        return (NO_IDS,)
    entries = [FIRST_ID + number for number in ids]
    entries[-1] = -entries[-1]
    return tuple(entries)


class WordInputs:
    """Works out each word's inputs once."""

    def __init__(self, lexicon: Lexicon, unknown_id: int) -> None:
        self._lexicon = lexicon
        self._unknown_id = unknown_id
        self._features = TextFeatures(lexicon)
        self._cache: dict[str, WordInput] = {}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Without the cache, so that `datasets` fingerprints do not change with use.
        return WordInputs, (self._lexicon, self._unknown_id)

    def of(self, words: Set[str]) -> dict[str, WordInput]:
        # A full cache is replaced and not emptied, since another thread may be reading it.
        if len(self._cache) > _MOST_CACHED_WORDS:
            self._cache = {}
        cache = self._cache
        new_words = [word for word in words if word not in cache]
        for word, (row, features) in zip(new_words, self._features.of(new_words), strict=True):
            if row is None:
                subwords = subwords_of_word(self._lexicon, word)
                cache[word] = self._unknown_id, _packed(subwords), _packed(features)
            else:
                cache[word] = row, (NO_IDS,), _packed(features)
        return {word: cache[word] for word in words}
