"""Whether a run of tokens holds together as a word does.

Two measures compare a run's count with those of its two sides at its weakest joint:

    cohesion = count / sqrt(left * right)
    lift = count / (left * right / total), which is how far the count is above chance

The thresholds were tuned with benchmarks/discovery.py.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from glyph_hf.hanzi.characters import character_counts
from glyph_hf.models.normalization import HAN_WORD

from .numbering import GAP

ID_BITS = 19  # so at most half a million different tokens may be parts of words
_LEAST_COHESION = 0.12
_COHESION_OF_PHRASES = 0.6  # two dictionary words side by side are seldom a word
# A word made of everyday characters, such as 馬上, is only a small share of their uses, so its
# cohesion is low. If it is frequent by both of these, it is judged by its lift.
_FREQUENT_SHARE = 8e-6
_FREQUENT_COUNT = 30
_LEAST_LIFT = 8  # for two characters
_LIFT_OVER_GRAMMAR = 25  # for two characters, of which one is grammar
_LIFT_WITH_AFFIX = 60  # for more characters, which may be a word and an affix
_LIFT_OF_PHRASES = 3000  # for dictionary words side by side
# Model-written: characters that begin or end phrases and hardly any new word.
_GRAMMAR = (
    "的了是在和與与及或也都就而並并且之其這这那該该此各每於于被把讓让將将從从對对向為为以由等我你"
    "您他她它們们很更最再又還还已有沒没要能請请但則则即個个一兩两幾几第所到跟給给至較较仍均亦除因"
)
SELDOM_FIRST = set(_GRAMMAR + "如若當当不會会")
SELDOM_LAST = set(_GRAMMAR + "若不說说嗎吗呢吧啊著着過过時时後后前上下中內内起來来去今者約约事")
PREFIXES = set("副前總总非新年月日")
SUFFIXES = set("區区市縣县族業业性化人們们年月日")

Run = tuple[int, ...]  # the ids of tokens in a row


class Tokens:
    """What is known of each token. The arrays go by id; `GAP` and `BREAK` index their ends."""

    def __init__(
        self, ids: np.ndarray, words: Sequence[str], is_known: Callable[[str], bool], min_count: int
    ) -> None:
        self.words = words
        self.counts = np.roll(np.bincount(ids - GAP, minlength=len(words) - GAP), GAP)
        word_counts = self.counts[: len(words)]
        self.total = int(word_counts.sum())
        commonest = np.argsort(-word_counts, kind="stable")[: (1 << ID_BITS) - 1]
        frequent = commonest[word_counts[commonest] >= min_count].tolist()
        # Only frequent Han tokens may be parts of a word. Each has a short id from 1, others 0.
        self.parts = [token for token in frequent if HAN_WORD.fullmatch(words[token])]
        self.short_ids = np.zeros(len(self.counts), np.int32)
        self.short_ids[self.parts] = range(1, len(self.parts) + 1)

        characters = [token for token in self.parts if len(words[token]) == 1]
        longer = [token for token in self.parts if len(words[token]) > 1]
        # A guess is a word that no dictionary has, which jieba's HMM made.
        guesses = [token for token in longer if not is_known(words[token])]
        self.is_guess = np.zeros(len(self.counts), bool)
        self.is_guess[guesses] = True
        # A loose token is a single character or a guess, and so may be a piece of an unknown word.
        self.is_loose = self.is_guess.copy()
        self.is_loose[characters] = True

    def spelling(self, run: Run) -> str:
        return "".join(map(self.words.__getitem__, run))

    def string_counts(self) -> Counter[str]:
        """How often each part was seen. A character counts wherever no dictionary word holds it."""
        longer = [token for token in self.parts if len(self.words[token]) > 1]
        counts = Counter({self.words[token]: int(self.counts[token]) for token in longer})
        loose = np.flatnonzero(self.is_loose).tolist()
        return counts + character_counts([self.words[token] for token in loose], self.counts[loose])


def word_cohesion(run: Run, word: str, tokens: Tokens, seen: Counter[str]) -> float:
    """The run's cohesion, or zero if it is too weak for a word. `seen` counts strings."""
    count = seen[word]
    product_of_sides = _product_of_sides(run, word, tokens, seen)
    cohesion = count / math.sqrt(product_of_sides)
    is_frequent = count >= max(_FREQUENT_SHARE * tokens.total, _FREQUENT_COUNT)
    lift = count * tokens.total / product_of_sides if is_frequent else 0
    if _is_grammar(run, word, tokens):
        holds = len(word) == 2 and lift >= _LIFT_OVER_GRAMMAR
    elif _has_loose_token(run, tokens):
        least_lift = _LEAST_LIFT if len(word) == 2 else _LIFT_WITH_AFFIX
        holds = cohesion >= _LEAST_COHESION or lift >= least_lift
    else:
        holds = cohesion >= _COHESION_OF_PHRASES or lift >= _LIFT_OF_PHRASES
    return cohesion if holds else 0.0


def is_sure(run: Run, word: str, cohesion: float, tokens: Tokens) -> bool:
    """Whether its cohesion alone shows a word, and it has no affix and no grammar."""
    needed = _LEAST_COHESION if _has_loose_token(run, tokens) else _COHESION_OF_PHRASES
    if cohesion < needed or _is_grammar(run, word, tokens):
        return False
    has_affix = tokens.words[run[0]] in PREFIXES or tokens.words[run[-1]] in SUFFIXES
    return not (has_affix and len(word) > 2 and len(run) > 1)


def _product_of_sides(run: Run, word: str, tokens: Tokens, seen: Counter[str]) -> int:
    """At the weakest joint. A run's joints are between tokens, and a guess's between characters."""
    count = seen[word]
    is_guess = len(run) == 1
    between_tokens = accumulate(len(tokens.words[token]) for token in run[:-1])
    joints = range(1, len(word)) if is_guess else between_tokens
    # A side occurs at least as often as the whole, even if it was never counted.
    products = [max(seen[word[:joint]], count) * max(seen[word[joint:]], count) for joint in joints]
    if is_guess and len(word) > 2:
        counts_of_characters = [seen[character] for character in word]
        products.append(min(counts_of_characters) * max(counts_of_characters))
    return max(products)


def _has_loose_token(run: Run, tokens: Tokens) -> bool:
    return any(tokens.is_loose[token] for token in run)


def _is_grammar(run: Run, word: str, tokens: Tokens) -> bool:
    starts_badly = tokens.is_loose[run[0]] and word[0] in SELDOM_FIRST
    ends_badly = tokens.is_loose[run[-1]] and word[-1] in SELDOM_LAST
    return starts_badly or ends_badly or "的" in word
