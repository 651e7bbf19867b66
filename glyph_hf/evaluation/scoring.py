"""Scoring one model on one list of words, with its coverage and interval."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.hanzi.scripts import script_of
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.segmentation import MAX_WORD_LENGTH
from glyph_hf.support.linear_algebra import unit
from glyph_hf.support.options import listed
from glyph_hf.vectors.stored import StoredModel

from . import metrics
from .lists import Analogy, Member, Pair
from .options import OOV_RULES
from .sets import JobQuestion, Sentence
from .text_sets import SentencePair

Result = dict[str, Any]

COSINE_DECIMALS = 6  # so that a word paired with itself ties with other such pairs
_NO_ROW = -1
# A model is tested in traditional script if this share of its commonest words is spelled so.
_TRADITIONAL_SHARE = 0.05
_COMMONEST_WORDS = 5000
_METRIC_NAMES = {"pairs": "spearman", "categories": "precision_at_10"}  # else it is accuracy
_FIELDS_WITHOUT_WORDS = ("score", "section", "category")


def suited_script(model: StoredModel) -> str:
    common = model.lexicon.vocabulary.words[:_COMMONEST_WORDS]
    traditional = sum(script_of(word) == "traditional" for word in common)
    return "traditional" if traditional >= _TRADITIONAL_SHARE * len(common) else "simplified"


class _Question(NamedTuple):
    """An analogy of either kind: `source` is to `examples` as `target` is to one of `answers`."""

    source: str
    examples: list[str]
    target: str
    answers: list[str]
    excluded: list[str]  # three words that the model may not answer with

    @classmethod
    def of(cls, item: Analogy | JobQuestion) -> "_Question":
        if isinstance(item, Analogy):
            return cls(item.a, [item.b], item.c, [item.d], excluded=[item.a, item.b, item.c])
        # Two jobs may share a place, so no place is excluded.
        jobs = [item.job1, item.job2, item.job2]
        return cls(item.job1, item.places1, item.job2, item.places2, excluded=jobs)


class Scorer:
    """`drop` leaves out items with a word outside the vocabulary; `compose` scores them all."""

    def __init__(self, model: StoredModel, oov: str = "drop") -> None:
        if oov not in OOV_RULES:
            raise GlyphError(f"unknown `oov` {oov!r}; choose from {', '.join(OOV_RULES)}")
        self._model = model
        self._composing = oov == "compose"
        self._directions: dict[str, np.ndarray | None] = {}

    def row(self, word: str) -> int:
        """The word's row in the model's table, or -1. With `compose`, any spelling of it counts."""
        lexicon = self._model.lexicon
        row = lexicon.find(word) if self._composing or word in lexicon else None
        return _NO_ROW if row is None else row

    def direction(self, word: str) -> np.ndarray | None:
        """The word's unit vector, if it has one."""
        if word not in self._directions:
            self._directions[word] = self._look_up(word)
        return self._directions[word]

    def _look_up(self, word: str) -> np.ndarray | None:
        can_be_composed = self._composing and len(word) <= MAX_WORD_LENGTH
        if self.row(word) == _NO_ROW and not can_be_composed:
            return None
        vector = self._model.vector(word)
        return unit(vector) if vector is not None and vector.any() else None

    def _known_directions(self, words: Iterable[str]) -> list[np.ndarray]:
        return [vector for vector in map(self.direction, words) if vector is not None]

    def cosines(self, pairs: Sequence[Pair]) -> np.ndarray:
        """NaN where a word has no vector."""
        cosines = np.full(len(pairs), np.nan)
        for position, pair in enumerate(pairs):
            first = self.direction(pair.word1)
            second = self.direction(pair.word2)
            if first is not None and second is not None:
                cosines[position] = first.astype(np.float64) @ second
        return cosines.round(COSINE_DECIMALS)

    def correct(self, items: Sequence[Analogy | JobQuestion]) -> np.ndarray:
        """1 or 0 for each question; NaN where a word has no vector."""
        asked = []
        queries = []
        excluded_rows = []
        right_rows = []
        for position, question in enumerate(map(_Question.of, items)):
            query = self._query(question)
            answers = {self.row(word) for word in question.answers} - {_NO_ROW}
            if query is not None and answers:
                asked.append(position)
                queries.append(query)
                excluded_rows.append([self.row(word) for word in question.excluded])
                right_rows.append(answers)
        marks = np.full(len(items), np.nan)
        if asked:
            table = self._model.words
            nearest = metrics.nearest_rows(table, np.array(queries), np.array(excluded_rows))
            marks[asked] = metrics.answered(nearest.tolist(), right_rows)
        return marks

    def _query(self, question: _Question) -> np.ndarray | None:
        """Where the answer should lie, by word2vec's vector offset."""
        source = self.direction(question.source)
        target = self.direction(question.target)
        examples = self._known_directions(question.examples)
        if source is None or target is None or not examples:
            return None
        return np.mean(examples, axis=0) - source + target

    def precisions(self, members: Sequence[Member]) -> np.ndarray:
        """NaN where a character has no vector."""
        has_vector = [self.direction(member.character) is not None for member in members]
        known = list(compress(members, has_vector))
        vectors = np.array([self.direction(member.character) for member in known])
        categories = [member.category for member in known]
        precisions = np.full(len(members), np.nan)
        precisions[has_vector] = metrics.category_precisions(vectors, categories)
        return precisions

    def per_item(self, kind: str, items: Sequence[Any]) -> np.ndarray:
        """What each item gets, or NaN where it is left out."""
        if kind == "pairs":
            values = self.cosines(items)
        elif kind == "categories":
            values = self.precisions(items)
        else:
            values = self.correct(items)
        if np.isnan(values).all():
            raise metrics.TooFewItemsError("the model has a vector for none of its items")
        return np.nan_to_num(values) if self._composing else values

    def score(self, kind: str, items: Sequence[Any]) -> Result:
        values = self.per_item(kind, items)
        used = ~np.isnan(values)
        result = summary(values[used], list(compress(items, used)))
        result |= metrics.coverage(int(used.sum()), len(items))
        result["metric"] = _METRIC_NAMES.get(kind, "accuracy")
        if self._composing:
            result |= self._word_counts(items)
        if kind == "analogies":
            result["sections"] = _by_section(values, items)
        return result

    def _word_counts(self, items: Sequence[Any]) -> dict[str, int]:
        words = {word for item in items for word in _words_of(item)}
        unknown = [word for word in words if self.row(word) == _NO_ROW]
        composed = len(self._known_directions(unknown))
        return {"words": len(words), "composed": composed, "missing": len(unknown) - composed}


def summary(values: np.ndarray, items: Sequence[Any]) -> Result:
    """The score and its interval: a correlation if people rated the items, or else the mean."""
    if isinstance(items[0], Pair | SentencePair):
        return metrics.correlation(values, ratings(items))
    return metrics.mean_score(values)


def ratings(pairs: Sequence[Pair | SentencePair]) -> np.ndarray:
    return np.array([pair.score for pair in pairs])


def _words_of(item: Any) -> list[str]:
    words = []
    for name, value in item._asdict().items():
        if name not in _FIELDS_WITHOUT_WORDS:
            words += listed(value)
    return words


def _by_section(marks: np.ndarray, analogies: Sequence[Analogy]) -> dict[str, Result]:
    sections = np.array([analogy.section for analogy in analogies])
    results = {}
    for section in dict.fromkeys(sections.tolist()):
        section_marks = marks[sections == section]
        used = section_marks[~np.isnan(section_marks)]
        score = metrics.mean_score(used) if len(used) else {"score": None}
        results[section] = score | metrics.coverage(len(used), len(section_marks))
    return results


def score_segmenter(
    cut: Callable[[str], list[str]], sentences: Sequence[Sentence], seen: set[str] | None = None
) -> Result:
    gold = [sentence.words for sentence in sentences]
    predicted = [cut("".join(words)) for words in gold]
    scores = metrics.segmentation_scores(predicted, gold, seen)
    f1 = scores.pop("f1")
    return {"score": f1, **scores, **metrics.coverage(len(sentences)), "metric": "f1"}
