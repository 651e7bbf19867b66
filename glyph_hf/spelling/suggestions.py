"""What a writer most likely meant: by shape, sound, frequency and the rest of the sentence."""

import numpy as np

from glyph_hf.hanzi.confusions import ErrorModel, error_model
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.support.checks import checked_count, checked_string
from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.stored import StoredModel, rarity_weights

from .edit_distance import closest
from .entries import OTHER_SPELLING_COST, Entries

MAX_QUERY_LENGTH = 1000
# A score falls to 1/e at this cost for each character, which is about that of a likely error.
_COST_PER_CHARACTER = 6.0
_LEAST_COST = 0.01  # so that only what is written correctly scores 1

Suggestion = tuple[str, float]  # a word and its score


class Suggester:
    def __init__(self, model: StoredModel) -> None:
        self._model = model
        self._lexicon = model.lexicon

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Without the tables that are built on use, so that use does not change the pickle.
        return Suggester, (self._model,)

    @lazy
    def rarities(self) -> np.ndarray:
        """How far each word's log count is below the commonest one's."""
        log_counts = np.log(np.array(self._lexicon.vocabulary.counts, np.float32).clip(min=1))
        return log_counts.max() - log_counts

    @lazy
    def vocabulary(self) -> Entries:
        return Entries(self._lexicon.vocabulary.words, self._lexicon.fold)

    @lazy
    def _topic_weights(self) -> np.ndarray:
        return rarity_weights(self._lexicon.vocabulary.counts)

    def topic(self, context: str, word: str) -> np.ndarray | None:
        """The direction of the sentence's other known words, or None if it has none."""
        if not context:
            return None
        other_words = self._model.segmenter.words(context.replace(word, "\n"))
        rows = [row for row in map(self._lexicon.find, other_words) if row is not None]
        if not rows:
            return None
        return unit(self._topic_weights[rows] @ unit(self._model.word_vectors(rows)))

    def normalized(self, word: str, name: str = "word") -> str:
        """Refuses a word that is empty or too long. `name` is what the caller calls it."""
        if len(checked_string(word, name)) > MAX_QUERY_LENGTH:
            raise GlyphError(
                f"`{name}` has {len(word):,} characters, of at most {MAX_QUERY_LENGTH:,}"
            )
        written = self._lexicon.segmenter.normalize(word).strip()
        if not written:
            raise GlyphError(f"`{name}` is empty")
        return written

    def from_vocabulary(
        self, word: str, context: str, kind: str, topn: int, script: str | None = None
    ) -> list[Suggestion]:
        """The `topn` likeliest words, the best first. `kind` names the kind of errors."""
        written = self.normalized(word)
        checked_string(context, "context")
        count = checked_count(topn, "topn")
        rows, costs = self._priced(written, self.topic(context, word), error_model(kind), count)
        spellings = self._model.spellings
        answer_script = spellings.answer_script(script, [written], context)

        score_of: dict[str, float] = {}
        known_row = self._lexicon.find(written) if written in self._lexicon else None
        if known_row is not None:
            spelling, score = self._known_word(word, known_row, script, answer_script)
            score_of[spelling] = score
            is_another = rows != known_row
            rows = rows[is_another]
            costs = costs[is_another]

        scores = _scores(costs, written)
        for index in np.argsort(costs, kind="stable").tolist():
            if len(score_of) >= count:
                break
            # Two rows may be spelt alike in the answer's script, and then the likelier counts.
            spelling = spellings.written(rows[index], answer_script)
            score_of.setdefault(spelling, float(scores[index]))
        return sorted(score_of.items(), key=lambda suggestion: -suggestion[1])[:count]

    def _priced(
        self, written: str, topic: np.ndarray | None, errors: ErrorModel, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows of likely words, and the cost of each: for its edits, rarity and topic."""
        rows, costs = closest(self.vocabulary, self.rarities, written, errors, count)
        costs += errors.frequency * self.rarities[rows]
        if topic is not None:
            cosines = unit(self._model.word_vectors(rows)) @ topic
            costs += errors.context * (cosines.max(initial=0) - cosines)
        return rows, costs

    def _known_word(
        self, word: str, row: int, asked_script: str | None, answer_script: str | None
    ) -> Suggestion:
        """What to suggest first for a word that the vocabulary has, in some spelling."""
        spellings = self._model.spellings
        written = self.normalized(word)
        right_scripts = spellings.right_in(written, row)
        respelt = spellings.written(row, answer_script)
        if self._lexicon.vocabulary.both_scripts and not right_scripts:
            # It is right in neither script, as 頭發 is: 头发 converted wrongly.
            return respelt, float(_scores(np.array(OTHER_SPELLING_COST), written))
        if asked_script is None or answer_script in right_scripts:
            return word.strip(), 1.0
        return respelt, 1.0


def _scores(costs: np.ndarray, written: str) -> np.ndarray:
    """From 0 to 1, and comparable between words of different lengths."""
    return np.exp(-costs.clip(min=_LEAST_COST) / (_COST_PER_CHARACTER * len(written)))
