"""A test of search that needs no labels: parts of a user's own texts, asked in other words."""

from functools import cache

import numpy as np

from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.queries import Vectors
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.text_encoder import TextEncoder

from .metrics import ndcg_of_one_answer

_QUESTIONS, _LENGTHS = 300, (5, 12)  # the second is in words
_LEAST_COSINE = 0.5


def reworded(texts: list[list[str]], model: StoredModel) -> list[list[str]]:
    """A span from each of the first texts, with a near word for each word that has one.

    The near word shares no character with it, so only its meaning can find the text.
    """
    vectors, fold = Vectors(model), model.lexicon.fold

    @cache
    def other_word(word: str) -> str:
        nearest = vectors.most_similar(word) if word in vectors else []
        close = (other for other, cosine in nearest if cosine > _LEAST_COSINE)
        return next((other for other in close if set(fold(other)).isdisjoint(fold(word))), word)

    random, questions = np.random.default_rng(0), []
    for words in texts[:_QUESTIONS]:
        length = min(len(words), int(random.integers(*_LENGTHS)))
        start = random.integers(len(words) - length + 1)
        questions.append(list(map(other_word, words[start : start + length])))
    return questions


def how_well_found(questions: list[list[str]], texts: list[list[str]], model: StoredModel) -> float:
    """nDCG@10, where each question's answer is the text of the same number."""
    encoder = TextEncoder(model)
    asked, found = (unit(encoder.encode(list(map("，".join, own)))) for own in (questions, texts))
    return ndcg_of_one_answer(asked @ found.T, np.arange(len(questions)))
