"""`TextFeatures.parts` for a whole text at once.

The kernel reads known words in any spelling, unknown Han words, and Latin words that are spelled
out. It leaves the rare rest, such as a word with a look-alike, to Python.
"""

import sys
from typing import NamedTuple

import numpy as np

from glyph_hf.models.lexicon import SINGLE, Lexicon
from glyph_hf.models.normalization import code_points
from glyph_hf.models.pooling import TextFeatures
from glyph_hf.models.subwords import ROWS_OF_A_PAIR, SPELLING_ALPHABET, subwords_of_pair

from .characters import CharacterFacts, Characters
from .keys import KeyTable, Tokens
from .native import Kernel

_ASCII = 128
_MOST_FEATURES_PER_CHARACTER = 2


class FeatureLists(NamedTuple):
    """Text t has `features[starts[t]:starts[t + 1]]`."""

    features: np.ndarray
    starts: np.ndarray


class Deferred(NamedTuple):
    """The tokens that the kernel leaves to Python."""

    tokens: np.ndarray
    texts: np.ndarray  # which one each is in


class Vocabulary(NamedTuple):
    characters: Characters
    by_folded: KeyTable  # `Lexicon.folded_index`
    by_spelling: KeyTable  # only the words and aliases that folding leads to another row
    # By code point. The last two are one more than a feature, and zero where there is none.
    is_look_alike: np.ndarray
    lone_characters: np.ndarray
    character_offsets: np.ndarray
    pairs: np.ndarray  # the features of a first or later pair, by its two characters
    first_word: int
    has_parts: int  # whether unknown words have any
    spells_out: int


class _Keys(NamedTuple):
    """Working memory, with an item for each token."""

    spelled: np.ndarray
    folded: np.ndarray
    kinds: np.ndarray


class FeatureFinder:
    def __init__(self, lexicon: Lexicon, features: TextFeatures, facts: CharacterFacts) -> None:
        by_folded = KeyTable.of(Tokens.of(lexicon.folded_words).keys())
        is_look_alike = np.zeros(sys.maxunicode + 1, np.uint8)
        is_look_alike[code_points("".join(lexicon.vocabulary.look_alikes.values()))] = 1
        vocabulary = Vocabulary(
            characters=facts.tables,
            by_folded=by_folded,
            by_spelling=_by_spelling(lexicon, by_folded, facts),
            is_look_alike=is_look_alike,
            lone_characters=_lone_characters(lexicon, features.first_subword),
            character_offsets=_character_offsets(lexicon),
            pairs=_pairs(lexicon, features.first_subword),
            first_word=features.first_word,
            has_parts=bool(lexicon.hashed_subwords),
            spells_out=lexicon.rules.spells_out,
        )
        self._find = Kernel("features.find_features", vocabulary)

    def of(
        self, tokens: Tokens, first_tokens: np.ndarray, all_are_words: bool
    ) -> tuple[FeatureLists, Deferred]:
        """Text t has the tokens from `first_tokens[t]` up to `first_tokens[t + 1]`."""
        count = len(tokens.edges) - 1
        features = np.empty(_MOST_FEATURES_PER_CHARACTER * len(tokens.points), np.int32)
        lists = FeatureLists(features, np.empty(len(first_tokens), np.int64))
        deferred = Deferred(np.empty(count, np.int64), np.empty(count, np.int64))
        keys = _Keys(
            np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.uint8)
        )
        left = self._find(tokens, first_tokens, all_are_words, keys, lists, deferred)
        return (
            FeatureLists(features[: lists.starts[-1]], lists.starts),
            Deferred(deferred.tokens[:left], deferred.texts[:left]),
        )


def _by_spelling(lexicon: Lexicon, by_folded: KeyTable, facts: CharacterFacts) -> KeyTable:
    words = lexicon.vocabulary.words
    aliases = {
        word: row for word, row in lexicon.vocabulary.aliases.items() if word not in lexicon.index
    }
    spellings = Tokens.of([*words, *aliases])
    rows = np.append(np.arange(len(words)), np.fromiter(aliases.values(), np.int64))
    facts.meet(spellings.points)
    folded = spellings._replace(points=facts.tables.folded.take(spellings.points))
    differs = by_folded.find(folded.keys()) != rows
    return KeyTable.of(spellings.keys()[differs], rows[differs])


def _lone_characters(lexicon: Lexicon, first_subword: int) -> np.ndarray:
    """Those that `Lexicon.character_id` finds without folding. It is asked about the others."""
    vocabulary = lexicon.vocabulary
    table = np.zeros(sys.maxunicode + 1, np.int32)
    characters = code_points(vocabulary.characters)
    rows = np.array([rows[SINGLE % len(rows)] for rows in vocabulary.character_rows], np.int32)
    table[characters] = 1 + first_subword + lexicon.first_character + rows
    return table


def _character_offsets(lexicon: Lexicon) -> np.ndarray:
    table = np.zeros(sys.maxunicode + 1, np.int32)
    for row, key in enumerate(lexicon.vocabulary.offsets):
        if len(key) == 1:
            table[ord(key)] = 1 + row
    return table


def _pairs(lexicon: Lexicon, first_subword: int) -> np.ndarray:
    """A character that is left alone at the end has zero for its second."""
    table = np.zeros((2, _ASCII, _ASCII, ROWS_OF_A_PAIR), np.int32)
    if lexicon.rules.spells_out and lexicon.hashed_subwords:
        seconds = ["", *SPELLING_ALPHABET]
        subwords = [
            subwords_of_pair(lexicon, first + second, is_first)
            for is_first in (False, True)
            for first in SPELLING_ALPHABET
            for second in seconds
        ]
        points = code_points(SPELLING_ALPHABET)
        places = np.ix_(np.arange(2), points, np.append(0, points))
        table[places] = first_subword + np.reshape(subwords, table[places].shape)
    return table
