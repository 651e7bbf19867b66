"""Text to words. The corpus reader, the tokenizer and `encode` all go through `Segmenter`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise

import numpy as np

from .crf import CrfCutter
from .cutters import (
    Cutter,
    RjiebaCutter,
    UnigramCutter,
    jieba_cutter,
    joining,
    lengths_between_spaces,
    split_spaces,
)
from .errors import GlyphError
from .lazy import lazy
from .normalization import HAN, HAN_CHARACTER, HAN_WORD, LazyTable, Normalizer

MAX_WORD_LENGTH = 64

# jieba is quadratic in a run without punctuation, so no cutter sees a longer one.
_MAX_RUN = 512
_RUN = rf"[\w{HAN}+#&.%-]"
_LONG_RUN = re.compile(rf"(?<!{_RUN}){_RUN}{{{_MAX_RUN + 1},}}")
_SPACES_INSIDE_HAN = re.compile(f" (?<=[{HAN}] ) *+(?=[{HAN}])")  # a literal is found quickly
_HALF_RUN = re.compile(f"{_RUN}{{{_MAX_RUN // 2}}}")


@dataclass(frozen=True)
class TextRules:
    """Everything that decides how a text is cut. It is saved with a model."""

    segmenter: str  # rjieba, jieba, whitespace, characters or crf
    keep: str
    # Three tables, each two strings of equal length: the characters, and what they become.
    equivalents: list[str]  # radicals, to the characters that they look like
    simplified: list[str]  # to the characters of jieba's dictionary; not for showing to people
    variants: list[str]  # the forms of a character in either script, to one of them
    user_words: list[str] = field(default_factory=list)
    user_counts: list[int] = field(default_factory=list)  # their frequencies, or 0
    # The user's words are cut out wherever they occur, and do not compete with the segmenter's.
    dictionary_overrules: bool = False
    # Numbers are words, and a word with no known part has a hashed vector.
    open_vocabulary: bool = False

    @property
    def dictionary(self) -> dict[str, int]:
        return dict(zip(self.user_words, self.user_counts, strict=True))

    def with_words(self, words: Mapping[str, int]) -> "TextRules":
        entries = dict(sorted({**self.dictionary, **words}.items()))
        return replace(self, user_words=list(entries), user_counts=list(entries.values()))


class Segmenter:
    """Normalises a text, cuts it, and says which tokens count as words."""

    def __init__(
        self,
        rules: TextRules,
        crf: CrfCutter | None = None,
        counts: Callable[[], Mapping[str, int]] | None = None,
    ) -> None:
        """A model trained on text that came already cut has no segmenter of its own. It passes
        `counts`, its vocabulary's word counts, and raw text is cut into the likeliest of those.
        """
        self.rules = rules
        self.crf = crf
        self.normalize = Normalizer(dict(zip(*rules.equivalents, strict=True)))
        self.counts = counts
        self._user_words = frozenset(rules.user_words)
        variants = dict(zip(*rules.variants, strict=True))
        self._folding = LazyTable(lambda character: variants.get(character, character).casefold())

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Neither jieba pickles, and `datasets.map` pickles its tokenizer.
        return Segmenter, (self.rules, self.crf, self.counts)

    def fold(self, normalized: str) -> str:
        """The key to compare texts by: the same in either script, any variant and any letter case.

        It goes a character at a time, so it is not a spelling to show: 乾, 幹 and 干 fold alike.
        """
        return self._folding.translate(normalized)

    def plain(self, text: str) -> str:
        """A raw text, normalised and folded."""
        return self.fold(self.normalize(text))

    @property
    def keeps_spaces(self) -> bool:
        """For a model that learned from text already cut, spaces mark the words."""
        return self.rules.segmenter == "whitespace"

    def closed_up(self, normalized: str) -> str:
        """Without the spaces that OCR puts between Han characters, unless it `keeps_spaces`."""
        return normalized if self.keeps_spaces else _SPACES_INSIDE_HAN.sub("", normalized)

    def words(self, text: str) -> list[str]:
        return list(filter(self.keeps, self.tokens(self.closed_up(self.normalize(text)))))

    def words_with_offsets(self, text: str) -> list[tuple[str, tuple[int, int]]]:
        origins, normalized = self.normalize.origins(text), self.normalize(text)
        if (closed := self.closed_up(normalized)) != normalized:
            gone = {at for m in _SPACES_INSIDE_HAN.finditer(normalized) for at in range(*m.span())}
            origins = [span for at, span in enumerate(origins) if at not in gone]
        tokens = self.tokens(closed)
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
        counts = str.isalnum if self.rules.open_vocabulary else str.isalpha
        return self.rules.keep == "words" and any(
            counts(c) or HAN_CHARACTER.match(c) for c in token
        )

    def tokens(self, normalized: str) -> list[str]:
        """Cut normalised text. Nothing is dropped: the tokens join to the text."""
        tokens = list(chain.from_iterable(self._stretches(normalized, self._cutter)))
        if max(map(len, tokens), default=0) > MAX_WORD_LENGTH:
            return [part for token in tokens for part in _slices(token, MAX_WORD_LENGTH)]
        return tokens

    def token_lengths(self, normalized: str) -> np.ndarray:
        """Those of `tokens`, without the work of spelling each token."""
        if self._cutter is split_spaces:
            lengths = lengths_between_spaces(normalized)
        else:
            cutter = (
                self._cutter.as_keys if isinstance(self._cutter, RjiebaCutter) else self._cutter
            )
            tokens = chain.from_iterable(self._stretches(normalized, cutter))
            lengths = np.fromiter(map(len, tokens), np.intp)
        if lengths.max(initial=0) > MAX_WORD_LENGTH:
            counts = -(-lengths // MAX_WORD_LENGTH)
            lasts = (lengths - 1) % MAX_WORD_LENGTH + 1
            lengths = np.full(counts.sum(), MAX_WORD_LENGTH)
            lengths[counts.cumsum() - 1] = lasts
        return lengths

    def _stretches(self, text: str, cutter: Cutter) -> Iterator[Iterable[str]]:
        """The tokens of each stretch of the text. The user's whole words are stretches too."""
        done = 0
        for start, end in self._user_spans(text):
            yield from map(cutter, self._short_runs(text[done:start]))
            yield [text[start:end]]
            done = end
        yield from map(cutter, self._short_runs(text[done:]))

    def _short_runs(self, text: str) -> list[str]:
        """The text in parts, so that no part has a run longer than `_MAX_RUN`."""
        # A long run covers one of these places by half its length, and looking only there is quick.
        places = range(0, len(text) - _MAX_RUN // 2, _MAX_RUN // 2)
        if self._cutter is split_spaces or not any(_HALF_RUN.match(text, at) for at in places):
            return [text]
        edges = [0]
        for run in _LONG_RUN.finditer(text):
            edges += range(run.start() + _MAX_RUN, run.end(), _MAX_RUN)
        return [text[start:end] for start, end in pairwise([*edges, len(text)])]

    @lazy
    def _competing(self) -> dict[str, int]:
        """The dictionary's Han words, which the cutter weighs against its own."""
        if self.rules.dictionary_overrules:
            return {}
        return {word: n for word, n in self.rules.dictionary.items() if HAN_WORD.fullmatch(word)}

    @lazy
    def _cutter(self) -> Cutter:
        if self.crf is not None:
            return joining(self.crf.cut, self._competing)
        match self.rules.segmenter:
            case "rjieba":
                return RjiebaCutter(dict(zip(*self.rules.simplified, strict=True)), self._competing)
            case "jieba":
                return jieba_cutter(self._competing)
            case "characters":
                return list
            case "whitespace" if self.counts:
                return joining(UnigramCutter(self.counts()), self._competing)
            case "whitespace":
                return split_spaces
        raise GlyphError(f"unknown segmenter {self.rules.segmenter!r}; upgrade glyph-hf")

    @lazy
    def _whole_words(self) -> frozenset[str]:
        """User words that are cut out before the cutter runs, such as C++, which it would split."""
        return self._user_words.difference(self._competing)

    @lazy
    def _user_lengths(self) -> dict[str, list[int]]:
        lengths: dict[str, set[int]] = {}
        for word in self._whole_words:
            lengths.setdefault(word[0], set()).add(len(word))
        return {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def _user_spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Leftmost, longest whole words that do not split a run of letters or digits."""
        if not self._whole_words or self._cutter is split_spaces:
            return
        done = 0
        for start, character in enumerate(text):
            if start < done or character not in self._user_lengths or _inside_run(text, start):
                continue
            for length in self._user_lengths[character]:
                end = start + length
                whole = end <= len(text) and not _inside_run(text, end)
                if whole and text[start:end] in self._whole_words:
                    yield start, end
                    done = end
                    break


def _slices(text: str, size: int) -> list[str]:
    return [text[i : i + size] for i in range(0, len(text), size)]


def _inside_run(text: str, position: int) -> bool:
    pair = text[max(position - 1, 0) : position + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()
