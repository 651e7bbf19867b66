"""Fits the weights in glyph_hf/spelling/correction/weights.json, by maximum likelihood.

    python scripts/fit_corrector.py --data ../shared/data [JUDGE...]

It reads the tuning splits alone, and text with errors that it makes itself. A judge sees what the
one before it left, so after one is fitted again, those after it in `JUDGES` should be too.
"""

import argparse
import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from build_bundled_corrector import ngram_model
from corrector_samples import (
    PLANTED_IMPORTANCE,
    Sample,
    careless_conversions,
    glossary,
    misspelt_idioms,
    samples,
)
from corrector_text import ngram_lines
from rapidfuzz.distance import OSA, Prefix
from scipy import optimize

from glyph_hf.models.storage import write_json
from glyph_hf.spelling.correction import odds
from glyph_hf.spelling.correction.batch import Batch
from glyph_hf.spelling.correction.conversion_slips import USUAL_FORMS
from glyph_hf.spelling.correction.edits import Case, Proposal
from glyph_hf.spelling.correction.error_rates import Contest, Estimator
from glyph_hf.spelling.correction.evidence import Evidence
from glyph_hf.spelling.correction.judging import MASKED_LM, SCREENING
from glyph_hf.spelling.correction.proofreading import Folder, Proofreader, Run, Work
from glyph_hf.spelling.correction.proposers import Proposers
from glyph_hf.spelling.language.language_model import LanguageModel, open_language_model
from glyph_hf.spelling.language.symbols import symbol_by_symbol

BERT = "google-bert/bert-base-chinese"
JUDGES = (SCREENING, "network", "ngrams", "terms", "idioms", "conversion", MASKED_LM)
SMALL_CORPUS = 25  # n-grams alone are fitted on one line in so many, as a user might bring
ROUNDS = 4  # each text's rate of errors depends on the weights, and they on it
FIRST_LOG_ODDS = -4.0  # of every edit, where the search starts
LOSS_SCALE = 1000  # the summed loss is divided by it
PENALTY = 2e-4  # on the squares of the standardised weights
LEAST_VARIANCE = 1e-3
# The sets seldom mark a wrong 的, so the edits that grammar wants are left out of the fit.
GRAMMAR_WEIGHT = 2.0
# A user lists terms because they go wrong, which the stand-in for a glossary does not show.
LISTED_TERM_LOG_ODDS = 0.6
PLANTED_REACH = 2  # characters from a planted error, within which an edit is about that error


class Trial(NamedTuple):
    """The edits that one judge is asked about in one sample."""

    sample: Sample
    evidence: Evidence
    right: np.ndarray
    importance: np.ndarray  # lower at planted errors
    estimator: Estimator


class Answers:
    """Says whether an edit brings its line nearer to what was meant."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._lines = cache(self._split)

    def judge(self, batch: Batch, edit: Proposal) -> tuple[bool, float]:
        """Whether it is right, and its importance."""
        piece = batch.piece_at(edit.start)
        line_starts, written_lines, meant_lines = self._lines(piece.text_number)
        number = bisect_right(line_starts, piece.start) - 1
        if written_lines[number] == meant_lines[number]:
            return False, 1.0

        first = piece.start - line_starts[number]
        start = first + batch.offsets[edit.start]
        end = first + batch.offsets[edit.end - 1] + 1 if edit.end > edit.start else start
        if batch.symbols[edit.start : edit.end] == edit.symbols:  # a conversion slip
            return meant_lines[number][start:end].translate(USUAL_FORMS) == edit.spelling, 1.0
        written = symbol_by_symbol(written_lines[number])
        meant = symbol_by_symbol(meant_lines[number])
        edited = written[:start] + edit.symbols + written[end:]
        progress = OSA.distance(written, meant) - OSA.distance(edited, meant)
        is_right = progress == OSA.distance(written, edited)

        if (piece.text_number, number) not in self._sample.planted:
            return is_right, 1.0
        error = Prefix.similarity(written, meant)
        is_near = start - PLANTED_REACH <= error <= end + PLANTED_REACH
        return is_right, PLANTED_IMPORTANCE if is_near else 1.0

    def _split(self, text_number: int) -> tuple[list[int], list[str], list[str]]:
        written, meant = (text.split("\n") for text in self._sample.typos[text_number])
        return [0, *accumulate(len(line) + 1 for line in written)], written, meant


def trial_of(
    sample: Sample, run: Run, edits: list[list[Proposal]], evidence: list[Evidence]
) -> Trial:
    """The last two have an item for each batch."""
    answers = Answers(sample)
    pairs = zip(run.batches, edits, strict=True)
    verdicts = [answers.judge(batch, edit) for batch, of_batch in pairs for edit in of_batch]
    right, importance = np.array(verdicts, float).reshape(-1, 2).T
    names = list(dict.fromkeys(chain.from_iterable(evidence)))
    joined = {name: np.concatenate([part.get(name, []) for part in evidence]) for name in names}
    importance *= 1 - joined.get("grammar", 0)
    if sample.is_rough:
        importance *= 1 - joined.get("missing", 0) - joined.get("swapped", 0)
    estimator = run.estimator(list(map(Contest.among, edits)))
    return Trial(sample, joined, right > 0, importance, estimator)


def of_shortlists(sample: Sample, run: Run, works: list[Work]) -> Trial:
    edits = [work.shortlist.proposals(np.zeros(len(work.shortlist.edits.starts))) for work in works]
    return trial_of(sample, run, edits, [work.shortlist.evidence for work in works])


def of_cases(sample: Sample, run: Run, cases: list[list[Case]]) -> Trial:
    def columns(rows: list[Case]) -> Evidence:
        names = rows[0].evidence if rows else {}
        return {name: np.array([row.evidence[name] for row in rows], float) for name in names}

    edits = [[Proposal(c.start, c.end, c.symbols, 0, c.spelling) for c in rows] for rows in cases]
    return trial_of(sample, run, edits, list(map(columns, cases)))


def loss_and_gradient(
    weights: np.ndarray, trials: Sequence[Trial], tables: list[np.ndarray]
) -> tuple[float, np.ndarray]:
    """The loss is the cross-entropy of each edit's chance of being a listed error."""
    loss = PENALTY * weights @ weights
    gradient = 2 * PENALTY * weights
    for trial, table in zip(trials, tables, strict=True):
        rivals = trial.estimator.rivals
        logs = table @ weights
        chances = rivals.chances(logs).clip(1e-12, 1 - 1e-9)
        listed = chances * trial.sample.known_share
        importance = trial.importance * trial.sample.weight / LOSS_SCALE
        loss -= importance @ np.log(np.where(trial.right, listed, 1 - listed))

        edit_odds = odds.odds_from_logs(logs)
        by_log_chance = importance * np.where(trial.right, -1, listed / (1 - listed))
        through_rivals = edit_odds * rivals.totals(by_log_chance / (1 + rivals.totals(edit_odds)))
        gradient += (by_log_chance - through_rivals) @ table
    return loss, gradient


def fit(trials: Sequence[Trial], rounds: int = ROUNDS) -> dict[str, float]:
    """With one round, every text has the usual rate of errors."""
    trials = [trial for trial in trials if len(trial.right)]
    names = [name for name in trials[0].evidence if any(t.evidence[name].any() for t in trials)]
    tables = [np.column_stack([trial.evidence[name] for name in names]) for trial in trials]
    all_names = [*names, *odds.USUAL_RATES]
    weights = np.array([FIRST_LOG_ODDS * (name == "always") for name in all_names])
    # At first, it is as if a few of the right edits were plain errors, and no other edit.
    logs = [np.where(trial.right, 0.0, -np.inf) for trial in trials]
    for _ in range(rounds):
        with_rates = []
        for trial, table, of_trial in zip(trials, tables, logs, strict=True):
            rates = trial.estimator.rates(of_trial, trial.importance).of_edits
            with_rates.append(np.column_stack([table, *(rates[n] * (rounds > 1) for n in rates)]))
        weights = likeliest_weights(weights, trials, with_rates)
        logs = [table @ weights[: len(names)] for table in tables]
    fitted = dict(zip(all_names, weights.round(3).tolist(), strict=True))
    return fitted | {"grammar": GRAMMAR_WEIGHT} if "grammar" in fitted else fitted


def likeliest_weights(
    start: np.ndarray, trials: Sequence[Trial], tables: list[np.ndarray]
) -> np.ndarray:
    """The search runs on whitened evidence, where it needs far fewer steps."""
    moments = sum(table.T @ table for table in tables) / sum(map(len, tables))
    variances, axes = np.linalg.eigh(moments)
    whitening = axes / np.sqrt(variances + LEAST_VARIANCE)
    arguments = (trials, [table @ whitening for table in tables])
    first = np.linalg.solve(whitening, start)
    found = optimize.minimize(loss_and_gradient, first, arguments, "L-BFGS-B", jac=True, tol=1e-7)
    return whitening @ found.x


def run_of(sample: Sample, proposers: Proposers, words: list[str] | None = None) -> Run:
    reader = Proofreader(proposers, errors=sample.errors, words=words, threshold=0.5)
    pieces = chain.from_iterable(
        reader.prose(sample.is_book).pieces(typo.wrong, number)
        for number, typo in enumerate(sample.typos)
    )
    return Run(reader, pieces, len(sample.typos), Folder() if sample.is_book else None)


def trials_for(judge: str, data: Path, model: LanguageModel) -> Iterator[Trial]:
    proposers = Proposers(model, None)
    if judge == "conversion":
        for sample in careless_conversions(data):
            run = run_of(sample, proposers)
            yield of_cases(
                sample, run, [proposers.listed(batch, None).forms for batch in run.batches]
            )
    elif judge == "idioms":
        for sample in [misspelt_idioms(data, model), *samples(data)]:
            run = run_of(sample, proposers)
            yield of_cases(
                sample, run, [proposers.listed(batch, None).idioms for batch in run.batches]
            )
    elif judge == "terms":
        for sample in samples(data, step=2):
            if not sample.is_book:
                run = run_of(sample, proposers, glossary(sample.typos))
                yield of_cases(sample, run, run.term_cases(run.judged()))
    elif judge == SCREENING:
        for sample in samples(data):
            run = run_of(sample, proposers)
            yield of_shortlists(sample, run, run.each("proposing", run.batches, run.proposed))
    else:
        yield from trials_of_later_judge(judge, data, model)


def trials_of_later_judge(judge: str, data: Path, model: LanguageModel) -> Iterator[Trial]:
    masked_lm = None
    if judge == "ngrams":
        model = LanguageModel(ngrams=[ngram_model(ngram_lines(data)[::SMALL_CORPUS])], shares=[1.0])
    elif judge == MASKED_LM:
        from glyph_hf.spelling.correction.masked_lm import MaskedLanguageModel

        masked_lm = MaskedLanguageModel(BERT, model.alphabet)
    for sample in samples(data, step=1 if judge == "network" else 4):
        run = run_of(sample, Proposers(model, masked_lm))
        yield of_shortlists(sample, run, run.judged())


def main(data: Path, judges: list[str]) -> None:
    if unknown := set(judges) - set(JUDGES):
        raise SystemExit(f"unknown judge {unknown.pop()!r}; choose from {', '.join(JUDGES)}")
    model = open_language_model(None)
    for judge in judges:
        rounds = 1 if judge == "terms" else ROUNDS
        odds.WEIGHTS[judge] = fit(list(trials_for(judge, data, model)), rounds)
        if judge == "terms":
            odds.WEIGHTS[judge]["always"] += LISTED_TERM_LOG_ODDS
        print(judge, odds.WEIGHTS[judge], flush=True)
        write_json(odds.WEIGHTS_FILE, odds.WEIGHTS, indent=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judges", nargs="*", default=JUDGES, metavar="JUDGE")
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    os.environ.setdefault("GLYPH_HF_DATA_DIR", str(arguments.data / "upstream"))
    main(arguments.data, arguments.judges)
