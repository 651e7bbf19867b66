"""The ways to cut a run of text into tokens. Each loses nothing: the tokens join to the text."""

import logging
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from .errors import GlyphError
from .normalization import HAN, HAN_CHARACTER, LazyTable

Cutter = Callable[[str], Iterable[str]]
_SPACES_AND_WORDS = re.compile(r"\s+|\S+")
# What no cut goes through: a run of letters and digits outside Han, or else one character.
_ATOM = re.compile(rf"[^\W_{HAN}]+|.", re.DOTALL)


def split_spaces(text: str) -> list[str]:
    return _SPACES_AND_WORDS.findall(text)


def joining(cutter: Cutter, words: Collection[str]) -> Cutter:
    """Adds a dictionary to a cutter that has none: tokens are joined where they spell a word."""
    if not words:
        return cutter
    prefixes = {word[:length] for word in words for length in range(1, len(word))}

    def cut(text: str) -> Iterator[str]:
        tokens = list(cutter(text))
        start = 0
        while start < len(tokens):
            end = start + 1
            spelled = tokens[start]
            for last in range(start + 1, len(tokens)):
                if spelled not in prefixes:
                    break
                spelled += tokens[last]
                if spelled in words:
                    end = last + 1
            yield "".join(tokens[start:end])
            start = end

    return cut


def _add_words(jieba: Any, counts: Iterable[tuple[str, int]]) -> None:
    """Each word is made at least frequent enough to be cut out when it stands alone."""
    for word, count in sorted(counts, key=lambda entry: len(entry[0])):
        jieba.add_word(word, max(count, jieba.suggest_freq(word)), None)


def as_jieba_knows_it(character: str, simplified: Mapping[str, str]) -> str:
    """jieba's dictionary is in simplified characters, so a text is cut through that spelling."""
    if HAN_CHARACTER.match(character):
        return simplified.get(character, character)
    # jieba would cut café, Bopomofo and kana letter by letter.
    return "a" if character.isalpha() and not character.isascii() else character


def rjieba_cutter(simplified: Mapping[str, str], words: Mapping[str, int]) -> Cutter:
    import rjieba

    table = LazyTable(partial(as_jieba_knows_it, simplified=simplified))
    jieba = rjieba.Jieba() if words else rjieba
    _add_words(jieba, [(table.translate(word), count) for word, count in words.items()])

    def cut(text: str) -> list[str]:
        ends = accumulate(map(len, jieba.cut(table.translate(text))), initial=0)
        return [text[start:end] for start, end in pairwise(ends)]

    return cut


def jieba_cutter(words: Mapping[str, int]) -> Cutter:
    try:  # inside a try, so that transformers does not demand it of every model's users
        import jieba
    except ImportError:
        raise GlyphError("this model cuts text with jieba: pip install jieba") from None
    jieba.setLogLevel(logging.WARNING)
    tokenizer = jieba.Tokenizer()
    _add_words(tokenizer, words.items())
    return tokenizer.cut


class UnigramCutter:
    """The likeliest cut under a vocabulary's word counts."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        log_total = math.log(sum(counts.values()) + 1)
        # Log probabilities. An unknown atom is less likely than a word that was seen once.
        self._scores = {word: math.log(max(count, 1)) - log_total for word, count in counts.items()}
        self._unknown_score = -log_total - 1
        self._longest_by_initial: dict[str, int] = {}
        for word in counts:
            longest = self._longest_by_initial.get(word[:1], 1)
            self._longest_by_initial[word[:1]] = max(len(word), longest)

    def __call__(self, text: str) -> Iterator[str]:
        for token in split_spaces(text):
            if token in self._scores or token.isspace():
                yield token
            else:
                yield from self._likeliest_words(token)

    def _likeliest_words(self, text: str) -> Iterator[str]:
        atoms = _ATOM.findall(text)
        edges = list(accumulate(map(len, atoms), initial=0))
        # For each atom: the score of the best cut from there on, and where its first word ends.
        best = [(0.0, 0)] * len(edges)
        for start in reversed(range(len(atoms))):
            options = [(self._unknown_score + best[start + 1][0], start + 1)]
            longest = self._longest_by_initial.get(atoms[start][0], 0)
            for end in range(start + 1, min(start + longest, len(atoms)) + 1):
                score = self._scores.get(text[edges[start] : edges[end]])
                if score is not None:
                    options.append((score + best[end][0], end))
            best[start] = max(options)
        start = 0
        while start < len(atoms):
            _, end = best[start]
            yield text[edges[start] : edges[end]]
            start = end
