"""Fits the weights in glyph_hf/spelling/correction/weights.json, by maximum likelihood.

    python scripts/fit_corrector.py --data ../shared/data [JUDGE...]

It reads the tuning splits alone, and text with errors that it makes itself. The tuning split of
ECSpell is about law, so the n-grams are counted again without the laws: users' fields are new to
the corrector too.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from build_bundled_corrector import ngram_model
from corrector_samples import Sample, careless_conversions, glossary, misspelt_idioms, samples
from corrector_text import ngram_lines
from scipy import optimize, sparse

from glyph_hf.hanzi.scripts import SIMPLIFIED
from glyph_hf.models.storage import write_json
from glyph_hf.spelling.correction import judging, odds
from glyph_hf.spelling.correction.batch import Batch
from glyph_hf.spelling.correction.conversion_slips import USUAL_FORMS, Forms
from glyph_hf.spelling.correction.edits import Case
from glyph_hf.spelling.correction.prose import LARGE_BATCH, NumberedPiece, Prose, batches
from glyph_hf.spelling.correction.terms import Terms, with_opinions
from glyph_hf.spelling.language.language_model import LanguageModel, open_language_model
from glyph_hf.spelling.language.ngrams import NgramModel
from glyph_hf.spelling.language.symbols import symbol_by_symbol

MASKED_LM = "google-bert/bert-base-chinese"
LAWS = "general/prc-laws.txt.xz"
# The terms' and the masked model's weights depend on the network's.
JUDGES = ("network", "ngrams", "terms", "idioms", "conversion", "masked_lm")
SMALL_CORPUS = 25  # n-grams alone are fitted on one line in so many, as a user might bring
ROUNDS = 3  # each text's rate of errors depends on the weights, and they on it
FIRST_LOG_ODDS = -4.0  # of every edit, where the search starts
LOSS_SCALE = 1000  # the summed loss is divided by it

Proposer = Callable[[Batch], Iterable[Case]]


class Contest(NamedTuple):
    """The edits that were proposed for one piece."""

    cases: list[Case]
    right: list[bool]
    rivalry: np.ndarray
    length: int  # of the piece, in symbols
    weight: float


def contests(model: LanguageModel, sample: Sample, propose: Proposer) -> Iterator[Contest]:
    pieces = (
        NumberedPiece(number, piece)
        for number, typo in enumerate(sample.typos)
        for piece in Prose(SIMPLIFIED, sample.errors).pieces(typo.wrong)
    )
    for group in batches(pieces, LARGE_BATCH):
        batch = Batch([piece for _, piece in group], model, sample.errors)
        by_piece: dict[int, list[Case]] = defaultdict(list)
        for case in propose(batch):
            by_piece[batch.piece_numbers[case.start]].append(case)

        for piece_number, cases in sorted(by_piece.items()):
            text_number, piece = group[piece_number]
            meant = sample.typos[text_number].right[piece.start :]
            yield Contest(
                cases=cases,
                right=[is_right(case, batch, meant) for case in cases],
                rivalry=odds.rivals(cases),
                length=len(batch.span_of_piece(cases[0].start)),
                weight=sample.weight,
            )


def is_right(case: Case, batch: Batch, meant: str) -> bool:
    offsets = batch.offsets[case.start : case.start + len(case.symbols)]
    characters = "".join(meant[offset] for offset in offsets)
    if batch.symbols.startswith(case.symbols, case.start):  # a conversion slip
        return characters.translate(USUAL_FORMS) == case.spelling
    return symbol_by_symbol(characters) == case.symbols


class Likelihood:
    """How well some weights foretell which edits are right. It mirrors `odds.confidences`."""

    def __init__(self, contests: list[Contest], table: np.ndarray) -> None:
        """`table` has a row of evidence for each edit."""
        self._contests = contests
        self._table = table
        self._sizes = [len(contest.cases) for contest in contests]
        self._right = np.concatenate([contest.right for contest in contests])
        self._importance = np.repeat([c.weight / LOSS_SCALE for c in contests], self._sizes)
        blocks = [sparse.csr_array(contest.rivalry.astype(float)) for contest in contests]
        self._rivalry = sparse.block_diag(blocks, "csr")

    def loss_and_gradient(self, weights: np.ndarray, rates: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss is the cross-entropy of each edit's chance."""
        edit_odds = self._odds(weights) * rates
        totals = 1 + self._rivalry @ edit_odds
        chances = (edit_odds / totals).clip(1e-12, 1 - 1e-9)
        loss = -self._importance @ np.log(np.where(self._right, chances, 1 - chances))

        by_log_chance = self._importance * np.where(self._right, -1, chances / (1 - chances))
        through_rivals = edit_odds * (self._rivalry @ (by_log_chance / totals))
        return loss, self._table.T @ (by_log_chance - through_rivals)

    def error_rates(self, weights: np.ndarray) -> np.ndarray:
        by_contest = np.split(self._odds(weights), np.cumsum(self._sizes)[:-1])
        rates = [
            odds.carelessness(edit_odds, contest.rivalry, contest.length)
            for edit_odds, contest in zip(by_contest, self._contests, strict=True)
        ]
        return np.concatenate(rates)

    def _odds(self, weights: np.ndarray) -> np.ndarray:
        return odds.odds_from_logs(self._table @ weights)


def fit(contests: list[Contest]) -> dict[str, float]:
    rows = [case.evidence for contest in contests for case in contest.cases]
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    table = np.array([[row[name] for name in names] for row in rows])

    # The search runs on standardised evidence. A constant column stays as it is.
    varies = table.std(0) > 0
    means = np.where(varies, table.mean(0), 0)
    scales = np.where(varies, table.std(0), 1)
    likelihood = Likelihood(contests, (table - means) / scales)

    weights = np.where(varies, 0.0, FIRST_LOG_ODDS)
    rates = np.ones(len(table))
    for _ in range(ROUNDS):
        weights = optimize.minimize(
            likelihood.loss_and_gradient, weights, args=(rates,), method="L-BFGS-B", jac=True
        ).x
        rates = likelihood.error_rates(weights)

    weights /= scales
    weights[names.index("always")] -= means @ weights
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def by_models(batch: Batch, masked_lm: Any = None) -> Iterator[Case]:
    edits, evidence = judging.shortlist(batch, batch.editable, masked_lm)
    for row, symbols in enumerate(edits.replacements(batch.model.alphabet)):
        of_edit = {name: values[row] for name, values in evidence.items()}
        yield Case(edits.starts[row], symbols, spelling="", evidence=of_edit)


def by_terms(terms: Terms, batch: Batch) -> list[Case]:
    cases, outside_terms = terms.find(batch, batch.editable)
    return with_opinions(cases, judging.judged(batch, outside_terms))


def contests_for(judge: str, data: Path, model: LanguageModel) -> Iterator[Contest]:
    if judge == "network":
        for sample in samples(data, model):
            yield from contests(model, sample, by_models)
    elif judge == "ngrams":
        small = LanguageModel(ngrams=[ngrams_without_laws(data, SMALL_CORPUS)], shares=[1.0])
        for sample in samples(data, model):
            yield from contests(small, sample, by_models)
    elif judge == "terms":
        for sample in samples(data, model):
            yield from contests(model, sample, partial(by_terms, Terms(glossary(sample.typos))))
    elif judge == "idioms":
        idioms = Terms.idioms_of(model)
        for sample in [misspelt_idioms(data, model), *samples(data, model)]:
            yield from contests(model, sample, lambda b: idioms.find(b, b.editable).cases)
    elif judge == "conversion":
        assert model.forms is not None
        forms = Forms(model.forms)
        yield from contests(model, careless_conversions(data), lambda b: forms.cases(b, b.editable))
    elif judge == "masked_lm":
        from glyph_hf.spelling.correction.masked_lm import MaskedLanguageModel

        masked_lm = MaskedLanguageModel(MASKED_LM, model.alphabet)
        for sample in samples(data, model, step=2):
            yield from contests(model, sample, partial(by_models, masked_lm=masked_lm))
    else:
        raise SystemExit(f"unknown judge {judge!r}; choose from {', '.join(JUDGES)}")


def ngrams_without_laws(data: Path, step: int = 1) -> NgramModel:
    return ngram_model(ngram_lines(data, without=LAWS)[::step])


def main(data: Path, judges: list[str]) -> None:
    model = replace(open_language_model(None), ngrams=[ngrams_without_laws(data)])
    for judge in judges:
        odds.WEIGHTS[judge] = fit(list(contests_for(judge, data, model)))
        print(judge, odds.WEIGHTS[judge], flush=True)
        write_json(odds.WEIGHTS_FILE, odds.WEIGHTS, indent=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judges", nargs="*", default=JUDGES, metavar="JUDGE")
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    os.environ.setdefault("GLYPH_HF_DATA_DIR", str(arguments.data / "upstream"))
    main(arguments.data, arguments.judges)
