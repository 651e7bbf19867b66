"""Fits the constants of `ERROR_MODELS` in glyph_hf/hanzi/confusions.py to real misspellings.

    python scripts/fit_error_models.py --data ../shared/data

It reads the tuning splits alone. For each misspelt word, `suggest` proposes candidates, and the
constants are those under which the right one is likeliest among them. The search starts from round
numbers and not from the shipped ones. It prints both, with how often each is right first.
"""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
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
START = ErrorModel(2, 10, (5, 6, 7, 8, 10), 0, 0.5, 5)
CANDIDATES, LONGEST_WORD = 100, 4
ROUNDS = 2  # the candidates depend on the constants, so they are proposed again


class Candidates(NamedTuple):
    """Arrays by misspelling and candidate, the right one first; the first three by position too."""

    cosines: np.ndarray
    sounds: np.ndarray
    replaced: np.ndarray
    fixed_costs: np.ndarray  # of what the constants do not price, such as a missing character
    rarities: np.ndarray
    topic_cosines: np.ndarray

    def costs(self, errors: ErrorModel) -> np.ndarray:
        edits = (substitution_costs(self.cosines, self.sounds, errors) * self.replaced).sum(2)
        prior = errors.frequency * self.rarities - errors.context * self.topic_cosines
        return self.fixed_costs + edits + prior


def candidates(model: StoredModel, cases: Sequence[Misspelling], errors: ErrorModel) -> Candidates:
    suggester, lexicon, words = Suggester(model), model.lexicon, model.lexicon.vocabulary.words
    alphabet, shape = suggester.vocabulary.alphabet, (len(cases), CANDIDATES, LONGEST_WORD)
    columns = {character: column for column, character in enumerate(alphabet.characters)}
    by_position = np.zeros(shape), np.zeros(shape, int), np.zeros(shape, bool)
    found = Candidates(*by_position, *np.zeros((3, *shape[:2])))
    for number, (wrong, right, context) in enumerate(cases):
        rows, edit_costs = closest(
            suggester.vocabulary, suggester.rarities, wrong, errors, CANDIDATES
        )
        cost_of = dict(zip(rows.tolist(), edit_costs.tolist(), strict=True))
        likeliest = rows[np.argsort(edit_costs + errors.frequency * suggester.rarities[rows])]
        meant: Any = lexicon.find(right)
        chosen = [meant, *(row for row in likeliest.tolist() if row != meant)][:CANDIDATES]
        cosines, sounds = alphabet.likeness(wrong)
        for place, row in enumerate(chosen):
            if len(words[row]) != len(wrong):
                found.fixed_costs[number, place] = cost_of[row]
                continue
            for at, (written, character) in enumerate(zip(wrong, words[row], strict=True)):
                if lexicon.fold(written) == lexicon.fold(character):
                    found.fixed_costs[number, place] += OTHER_SPELLING_COST * (written != character)
                    continue
                found.replaced[number, place, at] = True
                found.cosines[number, place, at] = cosines[at, columns[character]]
                found.sounds[number, place, at] = sounds[at, columns[character]]
        found.rarities[number] = suggester.rarities[chosen]
        if (topic := suggester.topic(context, wrong)) is not None:
            found.topic_cosines[number] = unit(model.words[chosen]) @ topic
    return found


def as_model(values: Sequence[float]) -> ErrorModel:
    return ErrorModel(values[0], values[1], tuple(values[2:7]), *values[7:])


def mean_surprise(values: Sequence[float], sets: Sequence[Candidates]) -> float:
    """The right word's negative log chance. Each set counts the same, whatever its size."""
    by_set = (found.costs(as_model(values)) for found in sets)
    return float(np.mean([np.mean(costs[:, 0] + logsumexp(-costs, 1)) for costs in by_set]))


def fit(model: StoredModel, sets: Sequence[Sequence[Misspelling]]) -> ErrorModel:
    values: Any = np.hstack(START)
    for _ in range(ROUNDS):
        proposed = [candidates(model, cases, as_model(values)) for cases in sets]
        # A wide step, because the costs are worked out in float32.
        steps = {"finite_diff_rel_step": 1e-3}
        bounds = [(0.01, None)] * len(values)
        values = minimize(
            mean_surprise, values, (proposed,), jac="3-point", bounds=bounds, options=steps
        ).x
    return as_model([round(value, 2) for value in values.tolist()])


def main() -> None:
    model = open_model(None)
    typos = {name: TUNING_SPLITS[name].items() for name in SETS_OF_KIND["any"]}
    for kind, names in SETS_OF_KIND.items():
        sets = [misspellings(typos[name], model.lexicon) for name in names]
        fitted = fit(model, [[c for c in cases if len(c.wrong) <= LONGEST_WORD] for cases in sets])
        for label, errors in ("shipped", ERROR_MODELS[kind]), ("fitted", fitted):
            with mock.patch.dict(ERROR_MODELS, {kind: errors}):
                scorer = TextScorer(model, kind)
                scores = [f"{n} {scorer.score('typos', typos[n])['score']:.3f}" for n in names]
            print(f"{kind}, {label}: ErrorModel{tuple(errors)}", *scores, sep="  ", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with the test sets under upstream/")
    if data := parser.parse_args().data:
        os.environ["GLYPH_HF_DATA_DIR"] = str(data / "upstream")
    main()
