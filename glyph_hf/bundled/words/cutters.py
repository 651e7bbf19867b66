"""The ways to cut a run of text into tokens. Each loses nothing: the tokens join to the text."""

import logging
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from .errors import GlyphError
from .normalization import (
    HAN,
    HAN_CHARACTER,
    LazyTable,
    code_points,
)

Cutter = Callable[[str], Iterable[str]]
_SPACES_AND_WORDS = re.compile(r"\s+|\S+")
_IS_SPACE = np.array([chr(point).isspace() for point in range(0x3002)])  # U+3000 is the last
_HAN_AND_OTHER = re.compile(rf"([{HAN}]+)|[^\W_{HAN}]+|.", re.DOTALL)


def split_spaces(text: str) -> list[str]:
    return _SPACES_AND_WORDS.findall(text)


def lengths_between_spaces(text: str) -> np.ndarray:
    """Those of `split_spaces`, many times faster on a long text."""
    spaces = _IS_SPACE.take(code_points(text), mode="clip")
    starts = np.flatnonzero(np.diff(spaces, prepend=~spaces[:1]))
    return np.diff(starts, append=len(text))


def joining(cutter: Cutter, words: Collection[str]) -> Cutter:
    """For a cutter with no lattice: its tokens are joined where they spell a listed word."""
    prefixes = {word[:length] for word in words for length in range(1, len(word))}

    def cut(text: str) -> Iterator[str]:
        tokens, start = list(cutter(text)), 0
        while start < len(tokens):
            end, spelled = start + 1, tokens[start]
            for at in range(start + 1, len(tokens)):
                if spelled not in prefixes:
                    break
                spelled += tokens[at]
                end = at + 1 if spelled in words else end
            yield "".join(tokens[start:end])
            start = end

    return cut if words else cutter


def _add_words(jieba: Any, words: Iterable[tuple[str, int]]) -> None:
    """Each is at least frequent enough to be cut out when it stands alone."""
    for word, count in sorted(words, key=lambda entry: len(entry[0])):
        jieba.add_word(word, max(count, jieba.suggest_freq(word)), None)


class RjiebaCutter:
    """jieba's dictionary is in simplified characters, so a text is cut through that spelling."""

    def __init__(self, simplified: Mapping[str, str], words: Mapping[str, int]) -> None:
        import rjieba

        def as_jieba_knows_it(character: str) -> str:
            if HAN_CHARACTER.match(character):
                return simplified.get(character, character)
            # jieba would cut café, Bopomofo and kana letter by letter.
            return "a" if character.isalpha() and not character.isascii() else character

        self._table = LazyTable(as_jieba_knows_it)
        self._jieba = rjieba.Jieba() if words else rjieba
        _add_words(self._jieba, ((self._table.translate(w), n) for w, n in words.items()))

    def as_keys(self, text: str) -> list[str]:
        """The tokens as jieba's dictionary spells them, which is enough to tell their lengths."""
        return self._jieba.cut(self._table.translate(text))

    def __call__(self, text: str) -> list[str]:
        ends = accumulate(map(len, self.as_keys(text)), initial=0)
        return [text[start:end] for start, end in pairwise(ends)]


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
        total = math.log(sum(counts.values()) + 1)
        self._scores = {word: math.log(max(n, 1)) - total for word, n in counts.items()}
        self._unknown = -total - 1
        self._longest: dict[str, int] = {}
        for word in counts:
            self._longest[word[:1]] = max(len(word), self._longest.get(word[:1], 1))

    def __call__(self, text: str) -> Iterator[str]:
        for token in split_spaces(text):
            yield from [token] if token in self._scores or token.isspace() else self._best(token)

    def _best(self, text: str) -> Iterator[str]:
        # A word may not start or end inside a run of letters or digits.
        atoms = [a for m in _HAN_AND_OTHER.finditer(text) for a in (m[1] or [m[0]])]
        edges = list(accumulate(map(len, atoms), initial=0))
        best = [(0.0, 0)] * len(edges)
        for i in reversed(range(len(atoms))):
            options = [(self._unknown + best[i + 1][0], i + 1)]
            reach = self._longest.get(atoms[i][0], 0)
            for j in range(i + 1, min(i + reach, len(atoms)) + 1):
                if (score := self._scores.get(text[edges[i] : edges[j]])) is not None:
                    options.append((score + best[j][0], j))
            best[i] = max(options)
        i = 0
        while i < len(atoms):
            yield text[edges[i] : edges[best[i][1]]]
            i = best[i][1]
