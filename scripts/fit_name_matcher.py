"""Fits glyph_hf/matching/weights.json, by making the right answer as likely as it can.

    python scripts/fit_name_matcher.py --data ../shared/data

It learns from the abbreviations' `train` split, the typos of the tuning splits, the labelled
firms and drugs, and made-up lists. Each but the labelled is tried at several sizes, with a third of
the queries absent, and with relatives of the rest.
"""

import argparse
import os
import random
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

sys.path.append(str(Path(__file__).resolve().parent.parent / "benchmarks"))  # for `real_names`

import made_up_names
import numpy as np
import real_names
import torch
from made_up_names import Typed
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from glyph_hf import WordVectors
from glyph_hf.evaluation.sets import TUNING_SPLITS
from glyph_hf.evaluation.text_scoring import misspellings
from glyph_hf.hanzi.confusions import ERROR_MODELS
from glyph_hf.matching.evidence import Evidence
from glyph_hf.matching.ranking import Candidate, EntryRanker
from glyph_hf.matching.weights import WEIGHTS_FILE, weighed, with_rivals
from glyph_hf.models.storage import write_json
from glyph_hf.vectors.loading import open_model

QUERIES_BY_LIST_SIZE = {6: 400, 60: 400, 800: 700, 20_000: 1500}
ABBREVIATION_DRAWS = 3  # they are real, and the hardest to put in order
LABELLED_WEIGHT = 5  # of a real name, beside a made-up one
SHRINKAGE = 2e-4  # the weight of the L2 penalty
LEAST_SCALE = 0.5  # so that standardising does not blow up evidence that seldom varies
VECTORS = WordVectors.from_pretrained()
MODEL = open_model(VECTORS)


class Case(NamedTuple):
    """One query."""

    candidates: list[Candidate]
    meant: str | None  # None if the list lacks it


def misspelt_words(typos: list[Any]) -> Typed:
    """Among commoner ones that nobody asks for."""
    unasked = dict.fromkeys(VECTORS.index_to_key[2000:8000], "")
    return unasked | {case.right: case.wrong for case in misspellings(typos, MODEL.lexicon)}


def all_lists(data: Path, draws: random.Random) -> list[Typed]:
    sets = "sighan2015", "ecspell", "faspell_ocr"
    typos = [typo for name in sets for typo in TUNING_SPLITS[name].items()]
    abbreviations = real_names.abbreviations(data, "train")
    shortened = {meant: written for written, meant in abbreviations if written}
    clauses = real_names.clauses(typos)
    return [
        *[shortened] * ABBREVIATION_DRAWS,
        misspelt_words(typos),
        {meant: written for written, meant in clauses if real_names.has_one_error(written, meant)},
        made_up_names.addresses(20_000, draws),
        made_up_names.firms(3000, draws, listed_in_full=True),
        made_up_names.firms(3000, draws, listed_in_full=False),
        made_up_names.drugs(3000, draws),
        made_up_names.institutions(draws),
        made_up_names.shops(3000, draws),
        made_up_names.schools(3000, draws),
        made_up_names.addresses_in(real_names.entries(data, "districts"), draws),
    ]


def all_cases(data: Path) -> list[Case]:
    draws = random.Random(0)
    cases: list[Case] = []
    for typed in all_lists(data, draws):
        for size, queries in QUERIES_BY_LIST_SIZE.items():
            for _ in range(max(queries // size, 1)):
                listed = shorter_list(list(typed), size, draws)
                cases.extend(cases_of(listed, typed, queries, draws))
    for kind in real_names.LABELLED:
        ranker = EntryRanker(real_names.entries(data, kind), MODEL)
        labelled = [
            (name, min(meant, default=None)) for name, meant in real_names.labelled(data, kind)
        ]
        cases += list(judged(ranker, labelled)) * LABELLED_WEIGHT
    return cases


def shorter_list(entries: list[str], size: int, draws: random.Random) -> list[str]:
    """Half of the time it is a stretch of the long one, so that its entries have relatives."""
    start = draws.randrange(max(len(entries) - size, 1))
    stretch = entries[start : start + size]
    return stretch if draws.random() < 0.5 else draws.sample(entries, len(stretch))


def cases_of(listed: list[str], typed: Typed, most: int, draws: random.Random) -> Iterator[Case]:
    """Asks for at most `most` of the entries, and for relatives that the list lacks."""
    askable = [entry for entry in listed if typed[entry]]
    asked = draws.sample(askable, min(most, len(askable)))
    absent = set(asked[2::3])
    ranker = EntryRanker([entry for entry in listed if entry not in absent], MODEL)

    queries = [(typed[entry], None if entry in absent else entry) for entry in asked]
    for entry in asked[::3]:
        name = draws.choice([entry, typed[entry]])
        queries.append((made_up_names.relative(name, draws), None))
    queries += [(entry, None) for entry in asked[2::6]]  # absent, and spelt as they should be
    written = set(typed.values())
    siblings = (made_up_names.sibling(entry, draws) for entry in asked[1::6])
    queries += [(name, None) for name in siblings if name not in written]
    return judged(ranker, queries)


def judged(ranker: EntryRanker, queries: list[tuple[str, str | None]]) -> Iterator[Case]:
    for name, meant in queries:
        candidates = ranker.candidates(name, ERROR_MODELS["any"], count=1)
        # A name that is in the list gets a fixed score, and so teaches nothing.
        if not any(candidate.is_the_name or candidate.entry == name for candidate in candidates):
            yield Case(candidates, meant)


def fit(
    evidence: list[Evidence], surprise: Callable[[torch.Tensor], torch.Tensor]
) -> dict[str, float]:
    """A weight for each name of evidence. `surprise` gives the loss from the weighted sums."""
    names = list(evidence[0])
    table = torch.tensor([[row[name] for name in names] for row in evidence])
    deviations = table.std(0)
    means = torch.where(deviations > 0, table.mean(0), 0)  # the constant "always" stays 1
    scales = deviations.clip(min=LEAST_SCALE)
    standardised = (table - means) / scales

    is_shrunk = torch.tensor([name != "always" for name in names])
    coefficients = torch.zeros(len(names), requires_grad=True)
    optimizer = torch.optim.LBFGS([coefficients], max_iter=400, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        penalty = SHRINKAGE * coefficients[is_shrunk].square().sum()
        total = surprise(standardised @ coefficients) + penalty
        total.backward()
        return total

    optimizer.step(loss)
    weights = coefficients.detach() / scales
    weights[names.index("always")] -= means @ weights
    return dict(zip(names, weights.double().round(decimals=3).tolist(), strict=True))


def fit_which(cases: list[Case]) -> dict[str, float]:
    """A softmax over each query's candidates, where the right entry is among them."""
    evidence = []
    counts = []
    right_positions = []
    for case in cases:
        entries = [candidate.entry for candidate in case.candidates]
        if case.meant in entries:
            evidence += [candidate.evidence for candidate in case.candidates]
            counts.append(len(entries))
            right_positions.append(entries.index(case.meant))
    is_candidate = torch.arange(max(counts)) < torch.tensor(counts)[:, None]
    targets = torch.tensor(right_positions)

    def surprise(log_odds: torch.Tensor) -> torch.Tensor:
        by_query = torch.full(is_candidate.shape, -np.inf).masked_scatter(is_candidate, log_odds)
        return cross_entropy(by_query, targets)

    weights = fit(evidence, surprise)
    for name in "always", "list_size":  # which all of a query's candidates share
        del weights[name]
    return weights


def fit_whether(cases: list[Case], which: dict[str, float]) -> dict[str, float]:
    """A logistic regression on each query's best two candidates."""
    rows = []
    is_right = []
    for candidates, meant in cases:
        evidence = [candidate.evidence for candidate in candidates]
        log_odds = weighed(evidence, which)
        evidence = with_rivals(evidence, log_odds, [candidate.folded for candidate in candidates])
        for index in np.argsort(-log_odds)[:2]:
            if evidence[index]["conflict"]:  # which has a limit of its own
                continue
            rows.append(evidence[index])
            is_right.append(float(candidates[index].entry == meant))
    return fit(rows, partial(binary_cross_entropy_with_logits, target=torch.tensor(is_right)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    os.environ.setdefault("GLYPH_HF_DATA_DIR", str(data / "upstream"))

    cases = all_cases(data)
    print(f"{np.mean([case.meant is not None for case in cases]):.2f} of the names are listed")
    which = fit_which(cases)
    write_json(WEIGHTS_FILE, {"which": which, "whether": fit_whether(cases, which)}, indent=2)


if __name__ == "__main__":
    main()
