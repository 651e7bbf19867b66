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
from .scoring import Result, summary
from .text_sets import SentencePair

# From the passages and the queries, each query's best passages as positions.
Retriever = Callable[[list[str], list[str]], Iterable[Sequence[int]]]
Encode = Callable[[list[str]], np.ndarray]
_WORD_LENGTHS = range(2, 5)


def by_cosine(encode: Encode) -> Retriever:
    def rank(passages: list[str], queries: list[str]) -> Iterator[list[int]]:
        table, asked = unit(encode(passages)), encode(queries)
        for start in range(0, len(asked), 256):
            for cosines in asked[start : start + 256] @ table.T:
                yield best_first(cosines, metrics.NEIGHBOURS).tolist()

    return rank


def query_scores(rank: Retriever, judgements: Sequence[Judgement]) -> np.ndarray:
    """Each query's nDCG@10, with every passage a candidate."""
    passages = {text: i for i, text in enumerate(dict.fromkeys(j.passage for j in judgements))}
    grades: dict[str, dict[int, float]] = {}
    for query, passage, score in judgements:
        if score > 0:
            grades.setdefault(query, {})[passages[passage]] = score
    return np.array(list(map(metrics.ndcg, rank(list(passages), list(grades)), grades.values())))


def sentence_cosines(encode: Encode, pairs: Sequence[SentencePair]) -> np.ndarray:
    first, second = (unit(encode([pair[side] for pair in pairs])) for side in (0, 1))  # type: ignore[misc]
    return (first.astype(np.float64) * second).sum(1).round(6)


class Misspelling(NamedTuple):
    wrong: str
    right: str
    context: str


def misspellings(typos: Sequence[Typo], lexicon: Lexicon) -> list[Misspelling]:
    """Each distinct pair of a wrong word outside the vocabulary and the right one inside it."""
    found: dict[tuple[str, str], str] = {}
    for wrong, right in typos:
        if right in lexicon and wrong not in lexicon:  # a pair of words rather than of sentences
            found.setdefault((wrong, right), "")
        elif len(wrong) == len(right):
            for word, (start, end) in lexicon.segmenter.words_with_offsets(right):
                written = wrong[start:end]
                if (
                    len(word) in _WORD_LENGTHS
                    and HAN_WORD.fullmatch(written)
                    and word in lexicon
                    and written not in lexicon
                ):
                    found.setdefault((written, word), f"{wrong[:start]}\n{wrong[end:]}")
    return [Misspelling(*pair, context) for pair, context in found.items()]


def suggestion_ranks(
    suggest: Callable[[str, str], Sequence[str]], cases: Sequence[Misspelling], lexicon: Lexicon
) -> np.ndarray:
    """Where the right word comes, from 1, in any spelling; infinity if it does not."""
    ranks = []
    for wrong, right, context in cases:
        rows = list(map(lexicon.find, suggest(wrong, context)))
        ranks.append(rows.index(lexicon.find(right)) + 1 if lexicon.find(right) in rows else np.inf)
    return np.array(ranks)


class TextScorer:
    def __init__(self, model: StoredModel, errors: str = "any") -> None:
        self._lexicon, self._errors = model.lexicon, errors
        self._encode, self._suggester = TextEncoder(model).encode, Suggester(model)

    def per_item(self, kind: str, items: Sequence[Any]) -> np.ndarray:
        if kind == "queries":
            return query_scores(by_cosine(self._encode), items)
        return sentence_cosines(self._encode, items)

    def score(self, kind: str, items: Sequence[Any]) -> Result:
        if kind == "typos":
            return self._typos(items)
        values = self.per_item(kind, items)
        metric = "ndcg_at_10" if kind == "queries" else "spearman"
        return summary(values, items) | metrics.coverage(len(values)) | {"metric": metric}

    def _typos(self, typos: Sequence[Typo]) -> Result:
        def suggest(word: str, context: str) -> list[str]:
            return list(dict(self._suggester.from_vocabulary(word, context, self._errors, 5)))

        ranks = suggestion_ranks(suggest, misspellings(typos, self._lexicon), self._lexicon)
        result = metrics.mean_score(ranks == 1) | {"top5": float((ranks <= 5).mean())}
        rows = sum(typo.wrong != typo.right for typo in typos)
        return result | metrics.coverage(len(ranks)) | {"metric": "first_suggestion", "rows": rows}
