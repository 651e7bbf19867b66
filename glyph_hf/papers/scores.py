"""The cells of a paper's tables, from the models that `reproduce` trained."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.evaluation.downloads import OutOfReachError
from glyph_hf.evaluation.lists import Member
from glyph_hf.evaluation.metrics import TooFewItemsError, segmentation_scores, sentence_f1
from glyph_hf.evaluation.published_scores import PUBLISHED
from glyph_hf.evaluation.scoring import Scorer
from glyph_hf.evaluation.sets import SETS
from glyph_hf.support.progress import logger
from glyph_hf.vectors.segmenters import open_cutter
from glyph_hf.vectors.stored import StoredModel

from .models import Paper
from .seeds import Measured, over_seeds, p_value
from .tables import Cell

ModelFolders = dict[str, list[Path]]  # each model's folders, a seed each

RANDOM_START = "random"  # the name of the segmenter that starts from no model
_SEGMENTATION_METRICS = ("f1", "precision", "recall")
_SEGMENTATION_TITLE = (
    "Word segmentation, by the characters that it starts from (F1, precision and recall)"
)


class _Column(NamedTuple):
    table: str
    task: str
    kind: str
    items: Sequence[Any]


def _cells(
    column: _Column, measured: Mapping[str, Measured | None], baselines: Mapping[str, str | None]
) -> Iterator[Cell]:
    """A cell for each model. One that covers too little of the set has None in `measured`."""
    for name, result in measured.items():
        baseline = baselines.get(name)
        if baseline not in measured:
            baseline = None
        baseline_result = measured[baseline] if baseline else None
        scores = result.scores if result else []
        yield Cell(
            table=column.table,
            model=name,
            task=column.task,
            mean=float(np.mean(scores)) if scores else None,
            deviation=float(np.std(scores, ddof=1)) if len(scores) > 1 else None,
            seeds=len(scores),
            used=_count_numbers(result.items) if result else 0,
            total=len(column.items),
            baseline=baseline,
            p=p_value(result, baseline_result) if result and baseline_result else None,
            published=PUBLISHED.get(name, {}).get(column.task),
        )


def _count_numbers(values: np.ndarray) -> int:
    return int(np.count_nonzero(~np.isnan(values)))


def word_cells(
    paper: Paper, runs: ModelFolders, script: str, oov: str, own_categories: list[Member] | None
) -> Iterator[Cell]:
    columns = list(_word_columns(paper, script, own_categories))
    by_model = {name: _measure_model(folders, columns, oov) for name, folders in runs.items()}
    baselines = {name: model.baseline for name, model in paper.models.items()}
    for position, column in enumerate(columns):
        measured = {name: results[position] for name, results in by_model.items()}
        yield from _cells(column, measured, baselines)


def _word_columns(
    paper: Paper, script: str, own_categories: list[Member] | None
) -> Iterator[_Column]:
    """One for each test set, or for each section of a set of analogies."""
    for table, tasks in paper.tables.items():
        for task in tasks:
            kind = SETS[task].kind
            items = _items_at_hand(task, script)
            if kind == "analogies":
                for section in dict.fromkeys(item.section for item in items):
                    questions = [item for item in items if item.section == section]
                    yield _Column(table, section, kind, questions)
            else:
                yield _Column(table, task, kind, items)
            if own_categories and kind == "categories":
                yield _Column(table, "your_categories", kind, own_categories)


def _items_at_hand(task: str, script: str) -> list[Any]:
    try:
        return SETS[task].items(script)
    except OutOfReachError as error:
        logger.warning("%s is not scored: %s", task, error)
        return []


def _measure_model(
    folders: Sequence[Path], columns: Sequence[_Column], oov: str
) -> list[Measured | None]:
    scorers = [Scorer(StoredModel.load(folder), oov) for folder in folders]
    results: list[Measured | None] = []
    for column in columns:
        try:
            by_seed = [scorer.per_item(column.kind, column.items) for scorer in scorers]
            results.append(over_seeds(by_seed, column.items, column.kind))
        except TooFewItemsError:
            results.append(None)
    return results


def segmenter_cells(
    paper: Paper, runs: ModelFolders, task: str, gold: Sequence[list[str]]
) -> Iterator[Cell]:
    """`runs` are the segmenters, by the model that they started from."""
    by_start = {name: _measure_segmenter(folders, gold) for name, folders in runs.items()}
    baselines = {name: model.baseline or RANDOM_START for name, model in paper.models.items()}
    for metric in _SEGMENTATION_METRICS:
        column = _Column(_SEGMENTATION_TITLE, task if metric == "f1" else metric, "sentences", gold)
        measured = {name: results[metric] for name, results in by_start.items()}
        for cell in _cells(column, measured, baselines):
            yield cell if metric == "f1" else cell._replace(p=None)  # only F1 is tested


def _measure_segmenter(folders: Sequence[Path], gold: Sequence[list[str]]) -> dict[str, Measured]:
    scores_by_seed = []
    sentence_f1s_by_seed = []
    for folder in folders:
        cutter = open_cutter(folder)
        predicted = [cutter.cut("".join(words)) for words in gold]
        scores_by_seed.append(segmentation_scores(predicted, gold))
        sentence_f1s_by_seed.append(list(map(sentence_f1, predicted, gold)))
    sentence_f1s = np.mean(sentence_f1s_by_seed, axis=0)
    return {
        metric: Measured([scores[metric] for scores in scores_by_seed], sentence_f1s)
        for metric in _SEGMENTATION_METRICS
    }
