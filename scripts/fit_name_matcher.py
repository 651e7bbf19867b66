"""Fits glyph_hf/correction/names/weights.json, by making the right answer as likely as it can.

    python scripts/fit_name_matcher.py --data ../shared/data

It learns from the abbreviations' `train` split, the typos of the tuning splits, and made-up lists.
Each is tried at several sizes, with a third of the queries absent, and with relatives of the rest.
"""

import argparse
import os
import random
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from made_up_names import KINDS, Typed, relative
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from glyph_hf import WordVectors
from glyph_hf.evaluation.sets import TUNING_SPLITS
from glyph_hf.evaluation.text_scoring import misspellings
from glyph_hf.hanzi.confusions import ERROR_MODELS
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.matching import odds
from glyph_hf.matching.evidence import Evidence
from glyph_hf.matching.ranking import Candidate, EntryRanker
from glyph_hf.models.storage import write_json
from glyph_hf.vectors.loading import open_model

ABBREVIATIONS = "upstream/zhangyics/Chinese-abbreviation-dataset/train_set.txt"
QUERIES = {6: 600, 60: 600, 800: 900, 20_000: 2400}  # for each size of list
SHRINKAGE = 2e-4
VECTORS = WordVectors.from_pretrained()


class Case(NamedTuple):
    kind: str
    size: int
    candidates: list[Candidate]
    meant: str | None


def abbreviations(data: Path) -> Typed:
    rows = (line.split(": ") for _, line in numbered_lines(data / ABBREVIATIONS))
    return {re.sub(r"/\w+| ", "", full): short for short, full in rows if short != "n"}


def real_typos() -> tuple[Typed, Typed]:
    """Words, among commoner ones that nobody asks for; and clauses with one error."""
    typos = [t for n in ("sighan2015", "ecspell", "faspell_ocr") for t in TUNING_SPLITS[n].items()]
    words = dict.fromkeys(VECTORS.index_to_key[2000:8000], "")
    words |= {case.right: case.wrong for case in misspellings(typos, open_model(VECTORS).lexicon)}
    clauses = {
        meant: written
        for typo in typos
        for written, meant in zip(*(re.split(r"\W", text) for text in typo), strict=False)
        if 3 < len(meant) < 16 and sum(map(str.__ne__, written, meant)) == 1
    }
    return words, clauses


def cases(kind: str, typed: Typed, draws: random.Random) -> Iterator[Case]:
    """A short list is a stretch of the long one half of the time, so that it has relatives."""
    entries = list(typed)
    for size, count in QUERIES.items():
        for _ in range(max(count // size, 1)):
            start = draws.randrange(max(len(entries) - size, 1))
            some = entries[start : start + size]
            some = some if draws.random() < 0.5 else draws.sample(entries, len(some))
            asked = [entry for entry in some if typed[entry]]
            asked = draws.sample(asked, min(count, len(asked)))
            absent = set(asked[2::3])
            matcher = EntryRanker(
                [entry for entry in some if entry not in absent], open_model(VECTORS)
            )
            queries = [(typed[entry], None if entry in absent else entry) for entry in asked]
            queries += [(relative(draws.choice([e, typed[e]]), draws), None) for e in asked[::3]]
            for query, entry in queries:
                found = matcher.candidates(query, ERROR_MODELS["any"], 1)
                if not any(own.is_same or own.listed == query for own in found):
                    yield Case(kind, size, found, entry)


def all_cases(data: Path) -> list[Case]:
    draws, (words, clauses) = random.Random(0), real_typos()
    lists = {"abbreviations": abbreviations(data), "words": words, "clauses": clauses}
    lists |= {
        kind: make(20_000 if kind == "addresses" else 3000, draws) for kind, make in KINDS.items()
    }
    return [case for kind, typed in lists.items() for case in cases(kind, typed, draws)]


def fit(
    evidence: list[Evidence], surprise: Callable[[torch.Tensor], torch.Tensor]
) -> dict[str, float]:
    """`surprise` gives the loss from each row's weighted sum."""
    names = list(evidence[0])
    table = torch.tensor([[own[name] for name in names] for own in evidence])
    means, scales = table.mean(0) * (table.std(0) > 0), table.std(0).clip(min=0.5)
    table, values = (table - means) / scales, torch.zeros(len(names), requires_grad=True)
    optimizer = torch.optim.LBFGS([values], max_iter=400, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = surprise(table @ values) + SHRINKAGE * values[1:].square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    weights = values.detach() / scales
    weights[names.index("always")] -= means @ weights
    return dict(zip(names, weights.double().round(decimals=3).tolist(), strict=True))


def fit_which(found: list[Case]) -> dict[str, float]:
    marked = [(case, [own.listed == case.meant for own in case.candidates]) for case in found]
    marked = [(case, marks) for case, marks in marked if any(marks)]
    sizes = torch.tensor([len(marks) for _, marks in marked])
    filled = torch.arange(int(sizes.max())) < sizes[:, None]
    right = torch.tensor([marks.index(True) for _, marks in marked])
    weights = fit(
        [own.evidence for case, _ in marked for own in case.candidates],
        lambda logs: cross_entropy(
            torch.full(filled.shape, -np.inf).masked_scatter(filled, logs), right
        ),
    )
    for name in ("always", "list_size"):  # which all of a query's candidates share
        del weights[name]
    return weights


def fit_whether(found: list[Case]) -> dict[str, float]:
    """On each query's best two."""
    rows, right = [], []
    for _, _, candidates, meant in found:
        evidence = [own.evidence for own in candidates]
        logs = odds.weighed(evidence, "which")
        evidence = odds.with_rivals(evidence, logs, [own.folded for own in candidates])
        for at in np.argsort(-logs)[:2]:
            rows.append(evidence[at])
            right.append(float(candidates[at].listed == meant))
    return fit(rows, partial(binary_cross_entropy_with_logits, target=torch.tensor(right)))


def main(found: list[Case]) -> None:
    odds.WEIGHTS["which"] = fit_which(found)
    odds.WEIGHTS["whether"] = fit_whether(found)
    write_json(odds.WEIGHTS_FILE, odds.WEIGHTS, indent=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    os.environ.setdefault("GLYPH_HF_DATA_DIR", str(data / "upstream"))
    main(all_cases(data))
