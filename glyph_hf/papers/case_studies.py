"""Single pairs' cosines with and without glyphs, and the sentences that say what they show."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from glyph_hf.evaluation.downloads import OutOfReachError
from glyph_hf.evaluation.lists import Pair
from glyph_hf.evaluation.scoring import Scorer
from glyph_hf.evaluation.sets import SETS
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.scripts import written_in
from glyph_hf.vectors.stored import StoredModel

from .models import Paper
from .scores import ModelFolders
from .tables import DECIMALS, Cell

_TITLE = "Case studies (cosine)"
_MOVED_MOST = 2  # pairs in each direction
Cosines = Mapping[str, np.ndarray]  # for each model, a row for each seed and a column for each pair


class CaseStudies(NamedTuple):
    cells: list[Cell]
    notes: list[str]


def case_studies(paper: Paper, runs: ModelFolders, script: str, oov: str) -> CaseStudies:
    """The paper's own pairs, then the test pairs whose cosine glyphs raise and lower most."""
    if not paper.cases:
        return CaseStudies([], [])
    cases = [
        Pair(first, second, 0) for first, second in map(partial(written_in, script), paper.cases)
    ]
    pairs = _distinct([*cases, *_test_pairs(paper, script)])
    cosines = {
        name: np.array([Scorer(StoredModel.load(folder), oov).cosines(pairs) for folder in folders])
        for name, folders in runs.items()
    }
    return describe([f"{pair.word1}/{pair.word2}" for pair in pairs], cosines, paper)


def describe(labels: Sequence[str], cosines: Cosines, paper: Paper) -> CaseStudies:
    """`labels` name the columns of `cosines`, the paper's own pairs first."""
    case_count = len(paper.cases)
    shown = list(range(case_count))
    notes = [f"The paper's own case studies are {', '.join(labels[:case_count])}."]
    if any(np.isnan(table[:, :case_count]).any() for table in cosines.values()):
        notes.append("A case study is n/a where the model does not know one of its words.")

    changes = _changes_by_glyphs(paper, cosines)
    if changes:
        name, change = next(iter(changes.items()))
        moved = [case_count + position for position in _moved_most(change[case_count:])]
        if moved:
            notes.append(f"The others are the test pairs that {name} moves most, up or down.")
        shown += moved
    for name, change in changes.items():
        if effects := _effects({labels[position]: change[position] for position in shown}):
            notes.append(f"Against {paper.models[name].baseline}, {name} {effects}.")

    cells = [
        _cell(name, labels[position], table[:, position])
        for position in shown
        for name, table in cosines.items()
    ]
    return CaseStudies(cells, notes)


def _test_pairs(paper: Paper, script: str) -> list[Pair]:
    tasks = [task for table_tasks in paper.tables.values() for task in table_tasks]
    pair_sets = [SETS[task] for task in tasks if SETS[task].kind == "pairs"]
    with suppress(OutOfReachError):  # `word_cells` has said so
        return [pair for test_set in pair_sets for pair in test_set.items(script)]
    return []


def _distinct(pairs: Sequence[Pair]) -> list[Pair]:
    """Each pair once. Translation made some pairs of one word twice, and those show nothing."""
    by_words: dict[frozenset[str], Pair] = {}
    for pair in pairs:
        by_words.setdefault(frozenset(map(dictionary_key, (pair.word1, pair.word2))), pair)
    return [pair for words, pair in by_words.items() if len(words) == 2]


def _changes_by_glyphs(paper: Paper, cosines: Cosines) -> dict[str, np.ndarray]:
    """For each model with glyphs, its cosines less its baseline's, as the table prints both."""
    means = {name: table.mean(0).round(DECIMALS) for name, table in cosines.items()}
    changes = {}
    for name in paper.with_glyphs:
        baseline = paper.models[name].baseline if name in means else None
        if baseline in means:
            changes[name] = means[name] - means[baseline]
    return changes


def _moved_most(change: np.ndarray) -> list[int]:
    """The positions of the largest rises, and then of the largest falls."""
    rises = [position for position in np.argsort(-change).tolist() if change[position] > 0]
    falls = [position for position in np.argsort(change).tolist() if change[position] < 0]
    return rises[:_MOVED_MOST] + falls[:_MOVED_MOST]


def _effects(changes: Mapping[str, float]) -> str:
    def phrases() -> Iterator[str]:
        for label, change in changes.items():
            if change == 0:
                yield f"leaves {label} as it is"
            elif not np.isnan(change):
                verb = "raises" if change > 0 else "lowers"
                yield f"{verb} {label} by {abs(change):.{DECIMALS}f}"

    return ", ".join(phrases())


def _cell(model: str, label: str, by_seed: np.ndarray) -> Cell:
    """Every seed has the same vocabulary, so a pair is scored in all of them or in none."""
    is_scored = not np.isnan(by_seed).any()
    return Cell(
        table=_TITLE,
        model=model,
        task=label,
        mean=float(by_seed.mean()) if is_scored else None,
        deviation=float(by_seed.std(ddof=1)) if is_scored and len(by_seed) > 1 else None,
        seeds=len(by_seed) if is_scored else 0,
        used=int(is_scored),
        total=1,
        baseline=None,
        p=None,
        published=None,
    )
