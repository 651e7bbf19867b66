"""Fits the constants of `ERROR_MODELS` in glyph_hf/hanzi/confusions.py to real misspellings.

    python scripts/fit_error_models.py --data ../shared/data

It reads the tuning splits alone. For each misspelt word, `suggest` proposes candidates, and the
constants are those under which the right one is likeliest among them. The search starts from round
numbers and not from the shipped ones. It prints both, with how often each is right first.
"""

import argparse
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from glyph_hf.evaluation.sets import TUNING_SPLITS
from glyph_hf.evaluation.text_scoring import Misspelling, TextScorer, misspellings
from glyph_hf.hanzi.confusions import ERROR_MODELS, ErrorModel, substitution_costs
from glyph_hf.spelling.edit_distance import closest
from glyph_hf.spelling.entries import OTHER_SPELLING_COST
from glyph_hf.spelling.suggestions import Suggester
from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.stored import StoredModel

SETS_OF_KIND = {
    "any": ("faspell_ocr", "sighan2015", "ecspell"),
    "ocr": ("faspell_ocr",),
    "typing": ("sighan2015", "ecspell"),
}
START = ErrorModel(
    same_shape=2,
    shape_slope=10,
    by_sound=(5, 6, 7, 8, 10),
    sound_shape=0,
    frequency=0.5,
    context=5,
)
CANDIDATES = 100  # for each misspelling
LONGEST_WORD = 4
ROUNDS = 2  # the candidates depend on the constants, so they are proposed again
LEAST_CONSTANT = 0.01
RELATIVE_STEP = 1e-3  # of the finite differences; wide, because costs are worked out in float32


class Candidates(NamedTuple):
    """All that the costs of a misspelling's candidates depend on. The right word is the first.

    Several misspellings are stacked along one more axis, in front.
    """

    # By candidate and position in the word:
    is_replaced: np.ndarray
    shape_cosines: np.ndarray
    sound_distances: np.ndarray
    # By candidate:
    fixed_costs: np.ndarray  # of what the constants do not price, such as a missing character
    rarities: np.ndarray
    topic_cosines: np.ndarray

    def costs(self, errors: ErrorModel) -> np.ndarray:
        substitutions = substitution_costs(self.shape_cosines, self.sound_distances, errors)
        edits = (substitutions * self.is_replaced).sum(axis=-1)
        prior = errors.frequency * self.rarities - errors.context * self.topic_cosines
        return self.fixed_costs + edits + prior


class Proposer:
    """Proposes the candidates that `suggest` would."""

    def __init__(self, model: StoredModel) -> None:
        self._model = model
        self._suggester = Suggester(model)
        self._alphabet = self._suggester.vocabulary.alphabet
        self._letter_of = {c: letter for letter, c in enumerate(self._alphabet.characters)}

    def stacked(self, cases: Sequence[Misspelling], errors: ErrorModel) -> Candidates:
        by_case = [self._candidates(case, errors) for case in cases]
        return Candidates(*map(np.array, zip(*by_case, strict=True)))

    def _candidates(self, case: Misspelling, errors: ErrorModel) -> Candidates:
        lexicon = self._model.lexicon
        rows, edit_cost_of = self._likeliest(case, errors)
        cosines, distances = self._alphabet.likeness(case.wrong)

        is_replaced = np.zeros((CANDIDATES, LONGEST_WORD), bool)
        shape_cosines = np.zeros((CANDIDATES, LONGEST_WORD))
        sound_distances = np.zeros((CANDIDATES, LONGEST_WORD), int)
        fixed_costs = np.zeros(CANDIDATES)
        for candidate, row in enumerate(rows):
            word = lexicon.vocabulary.words[row]
            if len(word) != len(case.wrong):
                fixed_costs[candidate] = edit_cost_of[row]
                continue
            for position, (written, meant) in enumerate(zip(case.wrong, word, strict=True)):
                if lexicon.fold(written) != lexicon.fold(meant):
                    letter = self._letter_of[meant]
                    is_replaced[candidate, position] = True
                    shape_cosines[candidate, position] = cosines[position, letter]
                    sound_distances[candidate, position] = distances[position, letter]
                elif written != meant:
                    fixed_costs[candidate] += OTHER_SPELLING_COST

        return Candidates(
            is_replaced=is_replaced,
            shape_cosines=shape_cosines,
            sound_distances=sound_distances,
            fixed_costs=fixed_costs,
            rarities=self._suggester.rarities[rows].astype(float),
            topic_cosines=self._topic_cosines(case, rows),
        )

    def _likeliest(
        self, case: Misspelling, errors: ErrorModel
    ) -> tuple[list[int], dict[int, float]]:
        """The rows of the right word and its likeliest rivals, and the cost of each one's edits."""
        vocabulary = self._suggester.vocabulary
        rarities = self._suggester.rarities
        rows, edit_costs = closest(vocabulary, rarities, case.wrong, errors, CANDIDATES)
        likeliest_first = rows[np.argsort(edit_costs + errors.frequency * rarities[rows])]
        right_row = self._model.lexicon.find(case.right)
        assert right_row is not None  # `misspellings` keeps only the vocabulary's words
        rivals = [row for row in likeliest_first.tolist() if row != right_row]
        edit_cost_of = dict(zip(rows.tolist(), edit_costs.tolist(), strict=True))
        return [right_row, *rivals][:CANDIDATES], edit_cost_of

    def _topic_cosines(self, case: Misspelling, rows: list[int]) -> np.ndarray:
        topic = self._suggester.topic(case.context, case.wrong)
        if topic is None:
            return np.zeros(len(rows))
        return (unit(self._model.words[rows]) @ topic).astype(float)


def as_model(constants: Iterable[float]) -> ErrorModel:
    """The reverse of `np.hstack(errors)`."""
    same_shape, shape_slope, *by_sound, sound_shape, frequency, context = constants
    return ErrorModel(same_shape, shape_slope, tuple(by_sound), sound_shape, frequency, context)


def mean_surprise(constants: np.ndarray, sets: Sequence[Candidates]) -> float:
    """The right word's negative log chance. Each set counts the same, whatever its size."""
    surprises = []
    for candidates in sets:
        costs = candidates.costs(as_model(constants))
        surprises.append(np.mean(costs[:, 0] + logsumexp(-costs, axis=1)))
    return float(np.mean(surprises))


def fit(model: StoredModel, sets: Sequence[Sequence[Misspelling]]) -> ErrorModel:
    proposer = Proposer(model)
    constants = np.hstack([*START])
    for _ in range(ROUNDS):
        proposed = [proposer.stacked(cases, as_model(constants)) for cases in sets]
        constants = minimize(
            mean_surprise,
            constants,
            args=(proposed,),
            jac="3-point",
            bounds=[(LEAST_CONSTANT, None)] * len(constants),
            options={"finite_diff_rel_step": RELATIVE_STEP},
        ).x
    return as_model(round(constant, 2) for constant in constants.tolist())


def short_misspellings(model: StoredModel, name: str) -> list[Misspelling]:
    cases = misspellings(TUNING_SPLITS[name].items(), model.lexicon)
    return [case for case in cases if len(case.wrong) <= LONGEST_WORD]


def report(model: StoredModel, kind: str, label: str, errors: ErrorModel) -> None:
    """Prints the constants, and how often the right word comes first with them."""
    scores = []
    with mock.patch.dict(ERROR_MODELS, {kind: errors}):
        scorer = TextScorer(model, kind)
        for name in SETS_OF_KIND[kind]:
            score = scorer.score("typos", TUNING_SPLITS[name].items())["score"]
            scores.append(f"{name} {score:.3f}")
    print(f"{kind}, {label}: ErrorModel{tuple(errors)}", *scores, sep="  ", flush=True)


def main() -> None:
    model = open_model(None)
    for kind, names in SETS_OF_KIND.items():
        fitted = fit(model, [short_misspellings(model, name) for name in names])
        report(model, kind, "shipped", ERROR_MODELS[kind])
        report(model, kind, "fitted", fitted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with the test sets under upstream/")
    if data := parser.parse_args().data:
        os.environ["GLYPH_HF_DATA_DIR"] = str(data / "upstream")
    main()
