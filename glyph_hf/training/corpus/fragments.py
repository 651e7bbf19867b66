"""Telling the segmenter's guesses that are no words, such as 與鴻海, from those that are.

jieba joins characters that its dictionary cannot place. That finds most names, but it also glues a
word to the particle beside it, and leaves pieces of names.
"""

from collections.abc import Callable, Collection, Mapping

from glyph_hf.models.normalization import HAN_WORD

from .cohesion import PREFIXES, SELDOM_FIRST, SELDOM_LAST, SUFFIXES

# Model-written. Beside one other character, most grammar can still make a word (綠能, 線上). These
# hardly ever do.
_PARTICLES = frozenset(
    "的了是在和與与及或也都就而並并且之其這这那該该此各每於把讓让我你您她它們们很更最又還还已仍"
)
# These were chosen by reading the guesses that they part. `cohesion.py` defines the lift.
_TIMES_AS_COMMON = 2  # as a fragment, the word that it holds or is a piece of
_LEAST_LIFT = 50
_LEAST_SHARE_OF_DOUBLED = 0.02  # of a character's uses; 廟廟 is one word's end and the next's start

Counts = Mapping[str, int]


def find_fragments(
    counts: Counts, is_known: Callable[[str], bool], new_words: Collection[str]
) -> dict[str, str]:
    """Each fragment among a corpus's words, with the word that it stands for."""
    total = sum(counts.values())
    wholes = _wholes(new_words, counts)
    fragments = {}
    for guess, count in counts.items():
        if len(guess) < 2 or not HAN_WORD.fullmatch(guess) or guess in new_words or is_known(guess):
            continue
        held = (
            _held_character(guess, counts) if len(guess) == 2 else _held_word(guess, counts, total)
        )
        if held:
            fragments[guess] = held
        elif guess in wholes and counts[wholes[guess]] >= _TIMES_AS_COMMON * count:
            fragments[guess] = wholes[guess]
    return {guess: _innermost(word, fragments) for guess, word in fragments.items()}


def _wholes(new_words: Collection[str], counts: Counts) -> dict[str, str]:
    """The commonest new word that each piece lacks one character of. 達悟 is whole without 族."""
    wholes = {}
    for word in sorted(filter(counts.__contains__, new_words), key=counts.__getitem__):
        if word[0] not in PREFIXES:
            wholes[word[1:]] = word
        if word[-1] not in SUFFIXES:
            wholes[word[:-1]] = word
    return wholes


def _held_character(pair: str, counts: Counts) -> str | None:
    """The character beside a particle, or one that is doubled by chance."""
    first = pair[0]
    second = pair[1]
    if first in _PARTICLES:
        return second
    if second in _PARTICLES:
        return first
    if first == second and counts[pair] < _LEAST_SHARE_OF_DOUBLED * counts.get(first, 0):
        return first
    return None


def _held_word(guess: str, counts: Counts, total: int) -> str | None:
    """A commoner word, beside grammar or a character that it meets little more than by chance."""
    count = counts[guess]
    splits = [(guess[0], guess[1:], SELDOM_FIRST), (guess[-1], guess[:-1], SELDOM_LAST)]
    for character, word, grammar in splits:
        if counts.get(word, 0) < _TIMES_AS_COMMON * count:
            continue
        by_chance = counts[word] * counts.get(character, 0) / total
        if character in grammar or count < _LEAST_LIFT * by_chance:
            return word
    return None


def _innermost(word: str, fragments: Mapping[str, str]) -> str:
    """What a fragment holds may be a fragment too."""
    while word in fragments:
        word = fragments[word]
    return word
