"""Scoring a model on texts: retrieval, sentence similarity and misspelt words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.models.lexicon import Lexicon
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.spelling.suggestions import Suggester
from glyph_hf.support.linear_algebra import best_first, unit
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.text_encoder import TextEncoder

from . import metrics
from .lists import Judgement, Typo
from .scoring import COSINE_DECIMALS, Result, summary
from .text_sets import SentencePair

# From the passages and the queries, each query's best passages as positions.
Retriever = Callable[[list[str], list[str]], Iterable[Sequence[int]]]
Encode = Callable[[list[str]], np.ndarray]

_QUERIES_AT_ONCE = 256  # bounds the memory of their cosines
_WORD_LENGTHS = range(2, 5)  # of the misspelt words that are taken from sentences
_SUGGESTIONS = 5  # as in the result's `top5`


def by_cosine(encode: Encode) -> Retriever:
    def rank(passages: list[str], queries: list[str]) -> Iterator[list[int]]:
        passage_vectors = unit(encode(passages))
        query_vectors = encode(queries)
        for start in range(0, len(query_vectors), _QUERIES_AT_ONCE):
            for scores in query_vectors[start : start + _QUERIES_AT_ONCE] @ passage_vectors.T:
                yield best_first(scores, metrics.NEIGHBOURS).tolist()

    return rank


def query_scores(rank: Retriever, judgements: Sequence[Judgement]) -> np.ndarray:
    """Each query's nDCG@10, with every passage a candidate."""
    passages = list(dict.fromkeys(judgement.passage for judgement in judgements))
    positions = {passage: position for position, passage in enumerate(passages)}
    grades: dict[str, dict[int, float]] = {}
    for query, passage, score in judgements:
        if score > 0:
            grades.setdefault(query, {})[positions[passage]] = score
    rankings = rank(passages, list(grades))
    return np.array(list(map(metrics.ndcg, rankings, grades.values())))


def sentence_cosines(encode: Encode, pairs: Sequence[SentencePair]) -> np.ndarray:
    first = unit(encode([pair.sentence1 for pair in pairs]))
    second = unit(encode([pair.sentence2 for pair in pairs]))
    return (first.astype(np.float64) * second).sum(1).round(COSINE_DECIMALS)


class Misspelling(NamedTuple):
    wrong: str
    right: str
    context: str  # the rest of its sentence


def misspellings(typos: Sequence[Typo], lexicon: Lexicon) -> list[Misspelling]:
    """Each distinct pair of a wrong word outside the vocabulary and the right one inside it."""
    distinct: dict[tuple[str, str], Misspelling] = {}
    for typo in typos:
        for case in _misspellings_in(typo, lexicon):
            distinct.setdefault((case.wrong, case.right), case)
    return list(distinct.values())


def _misspellings_in(typo: Typo, lexicon: Lexicon) -> Iterator[Misspelling]:
    wrong, right = typo
    if right in lexicon and wrong not in lexicon:  # a pair of words rather than of sentences
        yield Misspelling(wrong, right, context="")
    elif len(wrong) == len(right):
        for word, (start, end) in lexicon.segmenter.words_with_offsets(right):
            written = wrong[start:end]
            is_han_word = len(word) in _WORD_LENGTHS and HAN_WORD.fullmatch(written)
            if is_han_word and word in lexicon and written not in lexicon:
                yield Misspelling(written, word, context=f"{wrong[:start]}\n{wrong[end:]}")


def suggestion_ranks(
    suggest: Callable[[str, str], Sequence[str]], cases: Sequence[Misspelling], lexicon: Lexicon
) -> np.ndarray:
    """Where the right word comes, from 1, in any spelling; infinity if it does not."""
    ranks = []
    for case in cases:
        suggested_rows = [lexicon.find(word) for word in suggest(case.wrong, case.context)]
        right_row = lexicon.find(case.right)
        ranks.append(suggested_rows.index(right_row) + 1 if right_row in suggested_rows else np.inf)
    return np.array(ranks)


class TextScorer:
    def __init__(self, model: StoredModel, errors: str = "any") -> None:
        self._lexicon = model.lexicon
        self._errors = errors
        self._encode = TextEncoder(model).encode
        self._suggester = Suggester(model)

    def per_item(self, kind: str, items: Sequence[Any]) -> np.ndarray:
        if kind == "queries":
            return query_scores(by_cosine(self._encode), items)
        return sentence_cosines(self._encode, items)

    def score(self, kind: str, items: Sequence[Any]) -> Result:
        if kind == "typos":
            return self._score_typos(items)
        values = self.per_item(kind, items)
        metric = "ndcg_at_10" if kind == "queries" else "spearman"
        return summary(values, items) | metrics.coverage(len(values)) | {"metric": metric}

    def _score_typos(self, typos: Sequence[Typo]) -> Result:
        cases = misspellings(typos, self._lexicon)
        ranks = suggestion_ranks(self._suggest, cases, self._lexicon)
        return {
            **metrics.mean_score(ranks == 1),
            "top5": float((ranks <= _SUGGESTIONS).mean()),
            **metrics.coverage(len(ranks)),
            "metric": "first_suggestion",
            "rows": sum(typo.wrong != typo.right for typo in typos),
        }

    def _suggest(self, word: str, context: str) -> list[str]:
        scored = self._suggester.from_vocabulary(word, context, self._errors, _SUGGESTIONS)
        return list(dict(scored))
