"""A `Segmenter` that cuts in compiled code, and can give its tokens as positions in an array."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import HAN_WORD, code_points
from glyph_hf.models.segmentation import Segmenter

from .characters import CharacterFacts, Characters
from .jieba_tables import Dictionary, Hmm, Paths, dictionary_with, hmm
from .keys import KeyTable, Tokens
from .native import Kernel


class JiebaRules(NamedTuple):
    characters: Characters
    dictionary: Dictionary
    hmm: Hmm
    whole_word_prefixes: KeyTable  # 1 for a whole word, and 0 for only the start of one


class CompiledSegmenter(Segmenter):
    """Threads may share it. Python's jieba, a CRF and a model's own counts still cut in Python."""

    def __init__(self, plain: Segmenter) -> None:
        super().__init__(plain.rules, plain.crf, plain.counts)
        self.facts = CharacterFacts(self)
        name = self.rules.segmenter
        self._follows_jieba = name == "rjieba" and self.crf is None
        self._splits_spaces = name == "whitespace" and not (self.counts or self.crf)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return CompiledSegmenter, (Segmenter(self.rules, self.crf, self.counts),)

    @property
    def frees_the_interpreter(self) -> bool:
        return self._follows_jieba or self._splits_spaces

    def tokens(self, normalized: str) -> list[str]:
        if not self.frees_the_interpreter:
            return super().tokens(normalized)
        edges = self.cut(normalized).edges.tolist()
        return [normalized[start:end] for start, end in pairwise(edges)]

    def cut(self, normalized: str) -> Tokens:
        """`tokens`, without a string for each. The first call makes the tables."""
        if not self.frees_the_interpreter:
            return self.given(self.tokens(normalized))
        points = code_points(normalized)
        self.facts.meet(points)
        edges = np.empty(len(points) + 1, np.int64)
        if self._follows_jieba:
            count = self._cut_as_jieba(points, np.empty_like(points), Paths.empty(), edges)
        else:
            count = Kernel("cutting.split_spaces")(self.facts.tables, points, edges)
        return Tokens(points, edges[: count + 1])

    def given(self, words: Sequence[str]) -> Tokens:
        """Tokens that came already cut."""
        tokens = Tokens.of(words)
        self.facts.meet(tokens.points)
        return tokens

    def in_dictionary(self, normalized: str) -> bool:
        """Mostly without rjieba, which takes a while to load."""
        if self._follows_jieba and HAN_WORD.fullmatch(normalized):
            forms = self._jieba_forms(code_points(normalized))
            return bool(Kernel("dictionary.is_jiebas_own")(self._rules.dictionary, forms))
        return super().in_dictionary(normalized)

    @lazy
    def _cut_as_jieba(self) -> Kernel:
        return Kernel("cutting.cut_as_jieba", self._rules)

    @lazy
    def _rules(self) -> JiebaRules:
        whole_words = sorted(self.whole_words)
        prefixes = [word[:length] for word in whole_words for length in range(1, len(word))]
        is_whole = np.repeat([1, 0], [len(whole_words), len(prefixes)])
        return JiebaRules(
            characters=self.facts.tables,
            dictionary=dictionary_with(self.competing_words, self._jieba_forms),
            hmm=hmm(),
            whole_word_prefixes=KeyTable.of(Tokens.of(whole_words + prefixes).keys(), is_whole),
        )

    def _jieba_forms(self, points: np.ndarray) -> np.ndarray:
        self.facts.meet(points)
        return self.facts.tables.jieba_forms[points]
