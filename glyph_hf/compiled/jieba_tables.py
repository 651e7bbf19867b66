"""jieba's dictionary and its hidden Markov model, as arrays. rjieba has copies of both."""

import pickle
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.hanzi.jieba_dictionary import jieba_file
from glyph_hf.models.normalization import code_points
from glyph_hf.models.segmentation import MAX_RUN

from .keys import Tokens
from .native import Kernel

# The model's states: a character begins a word, ends one, is in its middle, or is a single one.
BEGIN, END, MIDDLE, SINGLE = range(4)
_STATE_NAMES = "BEMS"
FIRST_MODELLED = 0x4E00
LAST_MODELLED = 0x9FD5
_IMPOSSIBLE = -3.14e100  # jieba's log of zero
_EMISSION_DECIMALS = 6  # rjieba's copy is rounded
_DICTIONARY_PREFIXES = 500_000  # a bound on the nodes that jieba's words need
_BASIC_PLANE = 1 << 16
NO_WORD = -1.0
TOTAL, LOG_TOTAL = range(2)


class Dictionary(NamedTuple):
    """A trie in one hash table, with a slot for each beginning of a word.

    The first two arrays are views of the same slots, so that a node is in one cache line.
    """

    nodes: np.ndarray  # column 0 has the node's key, and some marks in its low bits
    log_counts: np.ndarray  # column 1 has the log of its count, or `NO_WORD`
    characters: np.ndarray  # the same for the commonest nodes again, by their code point
    shift: int  # as in a `KeyTable`
    totals: np.ndarray  # the sum of the counts, and its log


class Hmm(NamedTuple):
    """Log probabilities."""

    starts: np.ndarray
    transitions: np.ndarray  # from the row's state to the column's
    emissions: np.ndarray  # a row for each character from `FIRST_MODELLED` on


class Paths(NamedTuple):
    """Working memory for a block, with an item for each of its characters."""

    scores: np.ndarray  # of the best cut from there on
    word_ends: np.ndarray  # where that cut's first word ends
    earlier_states: np.ndarray  # for each state, the best one before it

    @classmethod
    def empty(cls) -> "Paths":
        size = MAX_RUN + 1
        return cls(np.empty(size), np.empty(size, np.int64), np.empty((size, 4), np.uint8))


def dictionary_with(
    user_counts: Mapping[str, int], jieba_forms: Callable[[np.ndarray], np.ndarray]
) -> Dictionary:
    """jieba's words and the user's, which `jieba_forms` turns to the dictionary's code points."""
    words = sorted((word for word in user_counts if len(word) <= MAX_RUN), key=len)
    spellings = Tokens.of(words)
    most_nodes = _DICTIONARY_PREFIXES + len(spellings.points)
    bits = (most_nodes + most_nodes // 4).bit_length()
    nodes = np.zeros((1 << bits, 2), np.int64)
    dictionary = Dictionary(
        nodes=nodes,
        log_counts=nodes.view(np.float64),
        characters=np.full(_BASIC_PLANE, NO_WORD),
        shift=64 - bits,
        totals=np.zeros(2),
    )

    lines = np.frombuffer(jieba_file("dict.txt").read_bytes(), np.uint8)
    Kernel("dictionary.add_lines")(dictionary, lines)
    if words:
        spellings = spellings._replace(points=jieba_forms(spellings.points))
        counts = np.array([user_counts[word] for word in words], np.float64)
        Kernel("jieba.add_user_words")(dictionary, spellings, counts, Paths.empty())
    return dictionary


def _hmm_part(name: str) -> Any:
    """These are jieba's own files, which it unpickles too."""
    return pickle.loads(jieba_file(f"finalseg/prob_{name}.p").read_bytes())


@cache
def hmm() -> Hmm:
    starts = _hmm_part("start")
    transitions = _hmm_part("trans")
    by_state = _hmm_part("emit")
    emissions = np.full((LAST_MODELLED + 1, len(_STATE_NAMES)), _IMPOSSIBLE)
    for state, name in enumerate(_STATE_NAMES):
        points = code_points("".join(by_state[name]))
        values = np.fromiter(by_state[name].values(), float).round(_EMISSION_DECIMALS)
        emissions[points[points <= LAST_MODELLED], state] = values[points <= LAST_MODELLED]
    return Hmm(
        starts=np.array([starts[name] for name in _STATE_NAMES]),
        transitions=np.array(
            [[transitions[a].get(b, _IMPOSSIBLE) for b in _STATE_NAMES] for a in _STATE_NAMES]
        ),
        emissions=emissions[FIRST_MODELLED:],
    )
