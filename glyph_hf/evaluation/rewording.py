"""A test of search that needs no labels: parts of a user's own texts, asked in other words."""

from functools import cache

import numpy as np

from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.queries import Vectors
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.text_encoder import TextEncoder

from .metrics import ndcg_of_one_answer

_MOST_QUESTIONS = 300
_FEWEST_WORDS = 5  # of a question
_MOST_WORDS = 11
_LEAST_COSINE = 0.5  # of a word that stands in for another


def reworded(texts: list[list[str]], model: StoredModel) -> list[list[str]]:
    """A span from each of the first texts, with a near word for each word that has one.

    The near word shares no character with it, so only its meaning can find the text.
    """
    vectors = Vectors(model)
    fold = model.lexicon.fold

    @cache
    def near_word(word: str) -> str:
        if word in vectors:
            for other, cosine in vectors.most_similar(word):
                if cosine > _LEAST_COSINE and set(fold(other)).isdisjoint(fold(word)):
                    return other
        return word

    random = np.random.default_rng(0)
    questions = []
    for words in texts[:_MOST_QUESTIONS]:
        length = min(len(words), int(random.integers(_FEWEST_WORDS, _MOST_WORDS + 1)))
        start = random.integers(len(words) - length + 1)
        questions.append([near_word(word) for word in words[start : start + length]])
    return questions


def how_well_found(questions: list[list[str]], texts: list[list[str]], model: StoredModel) -> float:
    """nDCG@10, where each question's answer is the text of the same number."""
    encoder = TextEncoder(model)

    def directions(word_lists: list[list[str]]) -> np.ndarray:
        # The commas keep the words from being cut another way.
        return unit(encoder.encode(["，".join(words) for words in word_lists]))

    cosines = directions(questions) @ directions(texts).T
    return ndcg_of_one_answer(cosines, np.arange(len(questions)))
