"""Text to words. The corpus reader, the tokenizer and `encode` all go through `Segmenter`."""

import logging
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from .crf import CrfCutter
from .errors import GlyphError
from .normalization import HAN, HAN_CHARACTER, HAN_WORD, LazyTable, Normalizer

MAX_WORD_LENGTH = 64
Cutter = Callable[[str], Iterable[str]]

# jieba is quadratic in a run without punctuation, so no cutter sees a longer one.
_MAX_RUN = 512
_RUN = rf"[\w{HAN}+#&.%-]"
_LONG_RUN = re.compile(rf"(?<!{_RUN}){_RUN}{{{_MAX_RUN + 1},}}")
_SPACES_AND_WORDS = re.compile(r"\s+|\S+")
_HAN_AND_OTHER = re.compile(rf"([{HAN}]+)|[^\W_{HAN}]+|.", re.DOTALL)


@dataclass(frozen=True)
class TextRules:
    """Everything that decides how a text is cut. It is saved with a model."""

    segmenter: str  # rjieba, jieba, whitespace, characters or crf
    keep: str
    # Each is two strings of equal length: the characters, and what they become.
    equivalents: list[str]
    simplified: list[str]
    variants: list[str]
    user_words: list[str] = field(default_factory=list)


class Segmenter:
    """Normalises a text, cuts it, and says which tokens count as words."""

    def __init__(
        self,
        rules: TextRules,
        crf: CrfCutter | None = None,
        counts: Callable[[], Mapping[str, int]] | None = None,
    ) -> None:
        """`counts` gives a pre-cut model's vocabulary, with which it cuts raw text."""
        self.rules = rules
        self.crf = crf
        self.normalize = Normalizer(dict(zip(*rules.equivalents, strict=True)))
        self._counts = counts
        self._user_words = frozenset(rules.user_words)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Neither jieba pickles, and `datasets.map` pickles its tokenizer.
        return Segmenter, (self.rules, self.crf, self._counts)

    def words(self, text: str) -> list[str]:
        return list(filter(self.keeps, self.tokens(self.normalize(text))))

    def words_with_offsets(self, text: str) -> list[tuple[str, tuple[int, int]]]:
        origins = self.normalize.origins(text)
        tokens = self.tokens(self.normalize(text))
        return [
            (token, (origins[end - len(token)][0], origins[end - 1][1]))
            for token, end in zip(tokens, accumulate(map(len, tokens)), strict=True)
            if self.keeps(token)
        ]

    def cut_as_given(self, text: str) -> list[str]:
        """Every token, kept or not, in the text's own characters."""
        origins = self.normalize.origins(text)
        ends = list(accumulate(map(len, self.tokens(self.normalize(text)))))
        edges = sorted({0, len(text), *(origins[end][0] for end in ends[:-1])})
        return [text[start:end] for start, end in pairwise(edges)]

    def keeps(self, token: str) -> bool:
        if HAN_WORD.fullmatch(token) or token in self._user_words:
            return True
        return self.rules.keep == "words" and any(
            c.isalpha() or HAN_CHARACTER.match(c) for c in token
        )

    def tokens(self, normalized: str) -> list[str]:
        """Cut normalised text. Nothing is dropped: the tokens join to the text."""
        tokens: list[str] = []
        done = 0
        for start, end in self._user_spans(normalized):
            tokens += self._cut(normalized[done:start])
            tokens.append(normalized[start:end])
            done = end
        tokens += self._cut(normalized[done:])
        if max(map(len, tokens), default=0) > MAX_WORD_LENGTH:
            return [part for token in tokens for part in _slices(token, MAX_WORD_LENGTH)]
        return tokens

    def _cut(self, text: str) -> list[str]:
        edges = [0]
        if len(text) > _MAX_RUN and self._cutter is not _split_spaces:
            for run in _LONG_RUN.finditer(text):
                edges += range(run.start() + _MAX_RUN, run.end(), _MAX_RUN)
        tokens: list[str] = []
        for start, end in pairwise([*edges, len(text)]):
            tokens += self._cutter(text[start:end])
        return tokens

    @cached_property
    def _cutter(self) -> Cutter:
        if self.crf is not None:
            return self.crf.cut
        match self.rules.segmenter:
            case "rjieba":
                return _rjieba_cutter(dict(zip(*self.rules.simplified, strict=True)))
            case "jieba":
                return _jieba_cutter()
            case "characters":
                return list
            case "whitespace":
                return _UnigramCutter(self._counts()) if self._counts else _split_spaces
        raise GlyphError(f"unknown segmenter {self.rules.segmenter!r}; upgrade glyph-hf")

    @cached_property
    def _user_lengths(self) -> dict[str, list[int]]:
        lengths: dict[str, set[int]] = {}
        for word in self._user_words:
            lengths.setdefault(word[0], set()).add(len(word))
        return {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def _user_spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Leftmost, longest dictionary words that do not split a run of letters or digits."""
        if not self._user_words or self._cutter is _split_spaces:
            return
        done = 0
        for start, character in enumerate(text):
            if start < done or character not in self._user_lengths or _inside_run(text, start):
                continue
            for length in self._user_lengths[character]:
                end = start + length
                whole = end <= len(text) and not _inside_run(text, end)
                if whole and text[start:end] in self._user_words:
                    yield start, end
                    done = end
                    break


def _split_spaces(text: str) -> list[str]:
    return _SPACES_AND_WORDS.findall(text)


def _slices(text: str, size: int) -> list[str]:
    return [text[i : i + size] for i in range(0, len(text), size)]


def _inside_run(text: str, position: int) -> bool:
    pair = text[max(position - 1, 0) : position + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


def _rjieba_cutter(simplified: dict[str, str]) -> Cutter:
    import rjieba

    def as_jieba_knows_it(character: str) -> str:
        if HAN_CHARACTER.match(character):
            return simplified.get(character, character)
        # jieba would cut café, Bopomofo and kana letter by letter.
        return "a" if character.isalpha() and not character.isascii() else character

    table = LazyTable(as_jieba_knows_it)

    def cut(text: str) -> list[str]:
        ends = accumulate(map(len, rjieba.cut(text.translate(table))), initial=0)
        return [text[start:end] for start, end in pairwise(ends)]

    return cut


def _jieba_cutter() -> Cutter:
    try:  # inside a try, so that transformers does not demand it of every model's users
        import jieba
    except ImportError:
        raise GlyphError("this model cuts text with jieba: pip install jieba") from None
    jieba.setLogLevel(logging.WARNING)
    return jieba.Tokenizer().cut


class _UnigramCutter:
    """The likeliest cut under a vocabulary's word counts."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        total = math.log(sum(counts.values()) + 1)
        self._scores = {word: math.log(max(n, 1)) - total for word, n in counts.items()}
        self._unknown = -total - 1
        self._longest: dict[str, int] = {}
        for word in counts:
            self._longest[word[:1]] = max(len(word), self._longest.get(word[:1], 1))

    def __call__(self, text: str) -> Iterator[str]:
        for token in _split_spaces(text):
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
