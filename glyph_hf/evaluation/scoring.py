"""Scoring one model on one list, with its coverage and interval."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from glyph_hf.hanzi.scripts import script_of
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import MAX_WORD_LENGTH
from glyph_hf.support.linear_algebra import unit
from glyph_hf.support.options import listed
from glyph_hf.vectors.stored import StoredModel

from . import metrics
from .lists import Analogy, Member, Pair
from .sets import JobQuestion, Sentence
from .text_sets import SentencePair

OOV_RULES = ("drop", "compose")
Result = dict[str, Any]


def suited_script(model: StoredModel) -> str:
    """Traditional, unless fewer than a twentieth of the commonest words are spelled so."""
    common = model.lexicon.vocabulary.words[:5000]
    traditional = sum(script_of(word) == "traditional" for word in common)
    return "traditional" if traditional >= 0.05 * len(common) else "simplified"


class Scorer:
    """`drop` leaves out items with a word outside the vocabulary; `compose` scores them all."""

    def __init__(self, model: StoredModel, oov: str = "drop") -> None:
        if oov not in OOV_RULES:
            raise GlyphError(f"unknown `oov` {oov!r}; choose from {', '.join(OOV_RULES)}")
        self._model, self._composing = model, oov == "compose"
        self._directions: dict[str, np.ndarray | None] = {}

    def row(self, word: str) -> int:
        lexicon = self._model.lexicon
        row = lexicon.find(word) if self._composing or word in lexicon else None
        return -1 if row is None else row

    def direction(self, word: str) -> np.ndarray | None:
        if word not in self._directions:
            usable = self.row(word) >= 0 or (self._composing and len(word) <= MAX_WORD_LENGTH)
            vector = self._model.vector(word) if usable else None
            self._directions[word] = unit(vector) if vector is not None and vector.any() else None
        return self._directions[word]

    def _known(self, words: Iterable[str]) -> list[np.ndarray]:
        return [vector for vector in map(self.direction, words) if vector is not None]

    def cosines(self, pairs: Sequence[Pair]) -> np.ndarray:
        """NaN where a word has no vector."""
        found = (self._known(pair[:2]) for pair in pairs)
        cosines = [v[0].astype(np.float64) @ v[1] if len(v) == 2 else np.nan for v in found]
        return np.round(cosines, 6)  # so that a word paired with itself ties with others like it

    def correct(self, items: Sequence[Analogy | JobQuestion]) -> np.ndarray:
        """1 or 0 for each question; NaN where a word has no vector."""
        asked, queries, excluded, accepted = [], [], [], []
        for number, item in enumerate(items):
            if isinstance(item, Analogy):
                source, examples, target, answers = item.a, [item.b], item.c, [item.d]
                left_out = [item.a, item.b, item.c]
            else:
                source, examples, target, answers = item
                left_out = [item.job1, item.job2, item.job2]
            ends, middle = self._known([source, target]), self._known(examples)
            right = {self.row(word) for word in answers} - {-1}
            if len(ends) == 2 and middle and right:
                asked.append(number)
                queries.append(np.mean(middle, axis=0) - ends[0] + ends[1])
                excluded.append([self.row(word) for word in left_out])
                accepted.append(right)
        marks = np.full(len(items), np.nan)
        if asked:
            nearest = metrics.nearest_rows(self._model.words, np.array(queries), np.array(excluded))
            marks[asked] = metrics.answered(nearest.tolist(), accepted)
        return marks

    def precisions(self, members: Sequence[Member]) -> np.ndarray:
        """NaN where a character has no vector."""
        known = [i for i, (c, _) in enumerate(members) if self.direction(c) is not None]
        shares = np.full(len(members), np.nan)
        vectors = np.array(self._known(members[i].character for i in known))
        shares[known] = metrics.category_precisions(vectors, [members[i].category for i in known])
        return shares

    def per_item(self, kind: str, items: Sequence[Any]) -> np.ndarray:
        """What each item gets, or NaN where it is left out."""
        measures: Any = {"pairs": self.cosines, "categories": self.precisions}
        values = measures.get(kind, self.correct)(items)
        if np.isnan(values).all():
            raise metrics.TooFewItemsError("the model has a vector for none of its items")
        return np.nan_to_num(values) if self._composing else values

    def score(self, kind: str, items: Sequence[Any]) -> Result:
        values = self.per_item(kind, items)
        used = ~np.isnan(values)
        result = summary(values[used], list(compress(items, used)))
        result |= metrics.coverage(int(used.sum()), len(items))
        result["metric"] = _METRICS.get(kind, "accuracy")
        if self._composing:
            words = {word for item in items for word in _words_of(item)}
            outside = [word for word in words if self.row(word) < 0]
            composed = sum(self.direction(word) is not None for word in outside)
            missing = len(outside) - composed
            result |= {"words": len(words), "composed": composed, "missing": missing}
        if kind == "analogies":
            sections = np.array([item.section for item in items])
            result["sections"] = {
                name: _section(values[sections == name])
                for name in dict.fromkeys(sections.tolist())
            }
        return result


_METRICS = {"pairs": "spearman", "categories": "precision_at_10"}


def summary(values: np.ndarray, items: Sequence[Any]) -> Result:
    """The score and its interval: a correlation if people rated the items, or else the mean."""
    if isinstance(items[0], Pair | SentencePair):
        return metrics.correlation(values, np.array([item.score for item in items]))
    return metrics.mean_score(values)


def _words_of(item: Any) -> list[str]:
    fields, labels = item._asdict(), ("score", "section", "category")
    return [word for name in fields if name not in labels for word in listed(fields[name])]


def _section(marks: np.ndarray) -> Result:
    used = marks[~np.isnan(marks)]
    score = metrics.mean_score(used) if len(used) else {"score": None}
    return score | metrics.coverage(len(used), len(marks))


def score_segmenter(
    cut: Callable[[str], list[str]], sentences: Sequence[Sentence], seen: set[str] | None = None
) -> Result:
    predicted = [cut("".join(sentence.words)) for sentence in sentences]
    scores = metrics.segmentation_scores(predicted, [s.words for s in sentences], seen)
    return {"score": scores.pop("f1"), **scores, **metrics.coverage(len(sentences)), "metric": "f1"}
