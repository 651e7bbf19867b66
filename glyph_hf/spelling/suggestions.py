"""What a writer most likely meant: by shape, sound, frequency and the rest of the sentence."""

from collections.abc import Callable
from functools import partial

import numpy as np

from glyph_hf.hanzi.confusions import ErrorModel, error_model
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.support.checks import checked_string
from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.stored import StoredModel, rarity_weights

from .edit_distance import closest
from .entries import OTHER_SPELLING_COST, Entries

MAX_QUERY_LENGTH = 1000
# A score falls to 1/e at this cost for each character, which is about that of a likely error.
_COST_PER_CHARACTER = 6.0
_LEAST_COST = 0.01  # only what is written correctly scores 1
Suggestions = list[tuple[str, float]]


class Suggester:
    def __init__(self, model: StoredModel) -> None:
        self._model, self._lexicon = model, model.lexicon

    @lazy
    def rarities(self) -> np.ndarray:
        """How far each word's log count is below the commonest one's."""
        logs = np.log(np.array(self._lexicon.vocabulary.counts, np.float32).clip(min=1))
        return logs.max() - logs

    @lazy
    def vocabulary(self) -> Entries:
        return Entries(self._lexicon.vocabulary.words, self._lexicon.fold)

    @lazy
    def _weights(self) -> np.ndarray:
        return rarity_weights(self._lexicon.vocabulary.counts)

    def topic(self, context: str, word: str) -> np.ndarray | None:
        """The direction of the sentence's other known words."""
        found = map(self._lexicon.find, self._lexicon.segmenter.words(context.replace(word, "\n")))
        rows = [row for row in found if row is not None]
        return unit(self._weights[rows] @ unit(self._model.words[rows])) if rows else None

    def normalized(self, word: str, name: str = "word") -> str:
        """`name` is the caller's for the argument."""
        if len(checked_string(word, name)) > MAX_QUERY_LENGTH:
            raise GlyphError(
                f"`{name}` has {len(word):,} characters, of at most {MAX_QUERY_LENGTH:,}"
            )
        if not (written := self._lexicon.segmenter.normalize(word).strip()):
            raise GlyphError(f"`{name}` is empty")
        return written

    def from_vocabulary(
        self, word: str, context: str, kind: str, topn: int, script: str | None = None
    ) -> Suggestions:
        written, errors, spellings = self.normalized(word), error_model(kind), self._model.spellings
        rows, costs = closest(self.vocabulary, self.rarities, written, errors, max(topn, 0))
        costs += errors.frequency * self.rarities[rows]
        if (topic := self.topic(context, word)) is not None:
            costs += _off_topic(unit(self._model.words[rows]) @ topic, errors)
        answer_script, found = spellings.answer_script(script, [written], context), {}
        if written in self._lexicon and (own := self._lexicon.find(written)) is not None:
            scripts = spellings.right_in(written, own)
            right = bool(scripts) or not self._lexicon.vocabulary.both_scripts
            if right and (script is None or answer_script in scripts):
                found[word.strip()] = 1.0
            else:  # 頭發 is 頭髮, converted wrongly; or the word was asked for in the other script
                score = 1.0 if right else float(_scores(np.array(OTHER_SPELLING_COST), written))
                found[spellings.written(own, answer_script)] = score
            rows, costs = rows[rows != own], costs[rows != own]
        spelling = partial(spellings.written, script=answer_script)
        return _best(found, rows, costs, spelling, written, topn)


def _off_topic(cosines: np.ndarray, errors: ErrorModel) -> np.ndarray:
    return errors.context * (cosines.max(initial=0) - cosines)


def _scores(costs: np.ndarray, written: str) -> np.ndarray:
    return np.exp(-costs.clip(min=_LEAST_COST) / (_COST_PER_CHARACTER * len(written)))


def _best(
    found: dict[str, float],
    rows: np.ndarray,
    costs: np.ndarray,
    spelling: Callable[[int], str],
    written: str,
    topn: int,
) -> Suggestions:
    """`found`, then the cheapest of `rows`. Rows that are spelt alike count once."""
    scores = _scores(costs, written)
    for at in np.argsort(costs, kind="stable").tolist():
        if len(found) >= topn:
            break
        found.setdefault(spelling(rows[at]), float(scores[at]))
    return sorted(found.items(), key=lambda pair: -pair[1])[: max(topn, 0)]
