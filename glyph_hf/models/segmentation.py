"""Text to words. The corpus reader, the tokenizer and `encode` all go through `Segmenter`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise

from .crf import CrfCutter
from .cutters import (
    Cutter,
    UnigramCutter,
    jieba_cutter,
    joining,
    rjieba_cutter,
    split_spaces,
)
from .errors import GlyphError
from .lazy import lazy
from .normalization import HAN, HAN_CHARACTER, HAN_WORD, LazyTable, Normalizer

MAX_WORD_LENGTH = 64

# jieba takes quadratic time in a run without punctuation, so no cutter sees a longer one.
MAX_RUN = 512
_HALF_RUN_LENGTH = MAX_RUN // 2
_IN_RUN = rf"[\w{HAN}+#&.%-]"
RUN_CHARACTER = re.compile(_IN_RUN)
_LONG_RUN = re.compile(rf"(?<!{_IN_RUN}){_IN_RUN}{{{MAX_RUN + 1},}}")
_HALF_RUN = re.compile(f"{_IN_RUN}{{{_HALF_RUN_LENGTH}}}")
# The space comes before the look behind it, since `re` finds a literal quickly.
_SPACES_INSIDE_HAN = re.compile(f" (?<=[{HAN}] ) *+(?=[{HAN}])")


@dataclass(frozen=True)
class TextRules:
    """Everything that decides how a text is cut. It is saved with a model."""

    segmenter: str  # rjieba, jieba, whitespace, characters or crf
    keep: str  # "words", or "han" for only the words that are all Han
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
    # In a text, an unknown Latin word or number counts as its pairs of characters, not as a whole.
    spells_out: bool = False

    @property
    def dictionary(self) -> dict[str, int]:
        return dict(zip(self.user_words, self.user_counts, strict=True))

    @property
    def cuts_by_dictionary(self) -> bool:
        """Text that comes cut keeps its cut, and a trained segmenter keeps its own standard."""
        return self.segmenter in ("rjieba", "jieba")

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
        """`counts` gives the word counts of a model that was trained on text already cut.

        Such a model has no segmenter of its own, so raw text is cut into its likeliest words.
        """
        self.rules = rules
        self.crf = crf
        self.normalize = Normalizer(dict(zip(*rules.equivalents, strict=True)))
        self.counts = counts
        self._user_words = frozenset(rules.user_words)
        variants = dict(zip(*rules.variants, strict=True))
        self._folding = LazyTable(
            lambda character: variants.get(character, character).casefold(), ideographs=variants
        )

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

    def in_dictionary(self, normalized: str) -> bool:
        """Whether jieba's dictionary has the word, in either script."""
        import rjieba

        return bool(rjieba.has_word(normalized.translate(self._simplifying)))

    @lazy
    def _simplifying(self) -> dict[int, int]:
        characters, simplified = self.rules.simplified
        return str.maketrans(characters, simplified)

    @property
    def keeps_spaces(self) -> bool:
        """For a model that learned from text already cut, spaces mark the words."""
        return self.rules.segmenter == "whitespace"

    def closed_up(self, normalized: str) -> str:
        """Without the spaces that OCR puts between Han characters, unless it `keeps_spaces`."""
        return normalized if self.keeps_spaces else _SPACES_INSIDE_HAN.sub("", normalized)

    def words(self, text: str) -> list[str]:
        tokens = self.tokens(self.closed_up(self.normalize(text)))
        return list(filter(self.keeps, tokens))

    def words_of_each(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's `words`. Cutting them all in one call is twice as quick."""
        if not texts:
            return []
        tokens = self.tokens(self.closed_up(self.normalize(as_lines(texts))))
        kept = set(filter(self.keeps, set(tokens)))
        word_lists: list[list[str]] = [[]]
        for token in tokens:
            if token in kept:
                word_lists[-1].append(token)
            elif "\n" in token:
                word_lists += [[] for _ in range(token.count("\n"))]
        return word_lists

    def words_with_offsets(self, text: str) -> list[tuple[str, tuple[int, int]]]:
        """Each of `words`, with its start and its end in the raw text."""
        normalized = self.normalize(text)
        origins = self.normalize.origins(text)
        closed_up = self.closed_up(normalized)
        if closed_up != normalized:
            origins = _without_spaces_inside_han(origins, normalized)
        words = []
        start = 0
        for token in self.tokens(closed_up):
            end = start + len(token)
            if self.keeps(token):
                words.append((token, (origins[start][0], origins[end - 1][1])))
            start = end
        return words

    def cut_as_given(self, text: str) -> list[str]:
        """Every token, kept or not, in the text's own characters."""
        origins = self.normalize.origins(text)
        ends = list(accumulate(map(len, self.tokens(self.normalize(text)))))
        inner_edges = (origins[end][0] for end in ends[:-1])
        edges = sorted({0, len(text), *inner_edges})
        return [text[start:end] for start, end in pairwise(edges)]

    def keeps(self, token: str) -> bool:
        """Whether the token counts as a word."""
        if HAN_WORD.fullmatch(token) or token in self._user_words:
            return True
        return any(map(self.makes_a_word, token))

    def makes_a_word(self, character: str) -> bool:
        """Whether any token that has this character counts as a word."""
        if self.rules.keep != "words":
            return False
        is_word_like = character.isalnum() if self.rules.open_vocabulary else character.isalpha()
        return is_word_like or HAN_CHARACTER.match(character) is not None

    def tokens(self, normalized: str) -> list[str]:
        """Cut normalised text. Nothing is dropped: the tokens join to the text."""
        tokens = list(chain.from_iterable(self._stretches(normalized, self._cutter)))
        if max(map(len, tokens), default=0) > MAX_WORD_LENGTH:
            return [part for token in tokens for part in _slices(token, MAX_WORD_LENGTH)]
        return tokens

    def _stretches(self, text: str, cutter: Cutter) -> Iterator[Iterable[str]]:
        """The tokens of each stretch of the text. The user's whole words are stretches too."""
        done = 0
        for start, end in self._whole_word_spans(text):
            yield from map(cutter, self._short_runs(text[done:start]))
            yield [text[start:end]]
            done = end
        yield from map(cutter, self._short_runs(text[done:]))

    def _short_runs(self, text: str) -> list[str]:
        """The text in parts, so that no part has a run longer than `MAX_RUN`."""
        if self._cutter is split_spaces or not _may_have_long_run(text):
            return [text]
        edges = [0]
        for run in _LONG_RUN.finditer(text):
            edges += range(run.start() + MAX_RUN, run.end(), MAX_RUN)
        return [text[start:end] for start, end in pairwise([*edges, len(text)])]

    @lazy
    def competing_words(self) -> dict[str, int]:
        """The dictionary's Han words, which the cutter weighs against its own."""
        if self.rules.dictionary_overrules:
            return {}
        entries = self.rules.dictionary.items()
        return {word: count for word, count in entries if HAN_WORD.fullmatch(word)}

    @lazy
    def _cutter(self) -> Cutter:
        if self.crf is not None:
            return joining(self.crf.cut, self.competing_words)
        match self.rules.segmenter:
            case "rjieba":
                simplified = dict(zip(*self.rules.simplified, strict=True))
                return rjieba_cutter(simplified, self.competing_words)
            case "jieba":
                return jieba_cutter(self.competing_words)
            case "characters":
                return list
            case "whitespace" if self.counts:
                return joining(UnigramCutter(self.counts()), self.competing_words)
            case "whitespace":
                return split_spaces
        raise GlyphError(f"unknown segmenter {self.rules.segmenter!r}; upgrade glyph-hf")

    @lazy
    def whole_words(self) -> frozenset[str]:
        """User words that are cut out before the cutter runs, such as C++, which it would split."""
        return self._user_words.difference(self.competing_words)

    @lazy
    def _whole_word_lengths(self) -> dict[str, list[int]]:
        """For each first character, the lengths of the whole words, longest first."""
        by_initial: dict[str, set[int]] = {}
        for word in self.whole_words:
            by_initial.setdefault(word[0], set()).add(len(word))
        return {initial: sorted(lengths, reverse=True) for initial, lengths in by_initial.items()}

    def _whole_word_spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Leftmost, longest whole words that do not split a run of letters or digits."""
        if not self.whole_words or self._cutter is split_spaces:
            return
        lengths = self._whole_word_lengths
        done = 0
        for start, character in enumerate(text):
            if start < done or character not in lengths or _splits_latin(text, start):
                continue
            for length in lengths[character]:
                end = start + length
                may_end_here = end <= len(text) and not _splits_latin(text, end)
                if may_end_here and text[start:end] in self.whole_words:
                    yield start, end
                    done = end
                    break


def as_lines(texts: Iterable[str]) -> str:
    """One text on each line. A text's own line breaks become other white space."""
    return "\n".join(text.replace("\n", "\r") for text in texts)


def _without_spaces_inside_han(
    origins: list[tuple[int, int]], normalized: str
) -> list[tuple[int, int]]:
    """The origins of the characters that `closed_up` keeps."""
    removed: set[int] = set()
    for spaces in _SPACES_INSIDE_HAN.finditer(normalized):
        removed.update(range(spaces.start(), spaces.end()))
    return [span for position, span in enumerate(origins) if position not in removed]


def _may_have_long_run(text: str) -> bool:
    """A quick test. Any long run holds half a run that starts at a multiple of that length."""
    starts = range(0, len(text) - _HALF_RUN_LENGTH, _HALF_RUN_LENGTH)
    return any(_HALF_RUN.match(text, start) for start in starts)


def _slices(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]


def _splits_latin(text: str, position: int) -> bool:
    """Whether there is an ASCII letter or digit on both sides of this position."""
    pair = text[max(position - 1, 0) : position + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()
