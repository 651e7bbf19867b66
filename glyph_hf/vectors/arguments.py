"""Checks of the words, vectors and texts that a caller gives to `WordVectors`."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.io.in_memory import each_text
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.checks import checked_list, checked_string

Key = str | np.ndarray  # a word, or a vector
_NUMBER_KINDS = "biuf"  # of NumPy's types


class Term(NamedTuple):
    """One part of the sum that `most_similar` looks near."""

    key: Key
    weight: float


def checked_words(words: Any, name: str) -> list[str]:
    """A list of at least one word."""
    listed = [checked_string(word, name) for word in checked_list(words, name)]
    if not listed:
        raise GlyphError(f"`{name}` needs at least one word, not an empty list")
    return listed


def checked_key(key: Any, name: str) -> Key:
    if isinstance(key, np.ndarray):
        return checked_vector(key, name)
    return checked_string(key, name)


def checked_vector(values: Any, name: str) -> np.ndarray:
    try:
        vector = np.asarray(values)
    except ValueError:  # lists of uneven lengths
        vector = None
    if vector is None or vector.dtype.kind not in _NUMBER_KINDS:
        raise GlyphError(f"`{name}` takes a vector of numbers, not {values!r:.40}")
    return vector


def checked_terms(keys: Any, name: str, default_weight: float) -> list[Term]:
    """From None, a word, a vector, or a list of those or of `(key, weight)` pairs."""
    if keys is None:
        return []
    is_vector = isinstance(keys, np.ndarray) and keys.ndim == 1 and keys.dtype.kind == "f"
    if is_vector or isinstance(keys, str):
        keys = [keys]
    terms = []
    for item in checked_list(keys, name):
        if not isinstance(item, tuple):
            terms.append(Term(checked_key(item, name), default_weight))
        elif len(item) == 2 and isinstance(item[1], Real):
            weight: Any = item[1]
            terms.append(Term(checked_key(item[0], name), weight))
        else:
            raise GlyphError(f"`{name}` holds {item!r:.40}, and a pair is a word and its weight")
    return terms


def checked_texts(texts: Iterable[Any], name: str) -> list[str | Sequence[str]]:
    """Strings or lists of words, with "" for a null."""
    listed = list(each_text(texts, name))
    for text in listed:
        if not isinstance(text, str) and not _is_word_list(text):
            raise GlyphError(
                f"`{name}` holds {text!r:.40}, and a text is a string or a list of words"
            )
    return listed


def _is_word_list(text: object) -> bool:
    # The set of its words' types is made many times faster than each word could be tested.
    return isinstance(text, list) and all(issubclass(kind, str) for kind in set(map(type, text)))
