"""The cells of a paper's tables, from the models that `reproduce` trained."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.evaluation.downloads import OutOfReachError
from glyph_hf.evaluation.lists import Pair
from glyph_hf.evaluation.metrics import TooFewItemsError, segmentation_scores, sentence_f1
from glyph_hf.evaluation.published_scores import PUBLISHED
from glyph_hf.evaluation.scoring import Scorer
from glyph_hf.evaluation.sets import SETS
from glyph_hf.hanzi.scripts import written_in
from glyph_hf.support.progress import logger
from glyph_hf.vectors.segmenters import open_cutter
from glyph_hf.vectors.stored import StoredModel

from .models import Paper
from .seeds import Measured, over_seeds, p_value
from .tables import Cell

ModelFolders = dict[str, list[Path]]  # each row's folders, a seed each
_MOVED_MOST = 2  # pairs in each direction


def _cells(
    table: str,
    task: str,
    total: int,
    measured: Mapping[str, Measured | None],
    baselines: Mapping[str, str | None],
) -> Iterator[Cell]:
    for name, own in measured.items():
        baseline = baselines[name] if baselines[name] in measured else None
        other, scores = measured.get(baseline or ""), own.scores if own else []
        yield Cell(
            table,
            name,
            task,
            float(np.mean(scores)) if scores else None,
            float(np.std(scores, ddof=1)) if scores[1:] else None,
            len(scores),
            int(np.count_nonzero(~np.isnan(own.items))) if own else 0,
            total,
            baseline,
            p_value(own, other) if own and other else None,
            PUBLISHED.get(name, {}).get(task),
        )


def word_cells(
    paper: Paper, runs: ModelFolders, script: str, oov: str, own: list[Any] | None
) -> Iterator[Cell]:
    columns: list[tuple[str, str, str, list[Any]]] = []
    for table, tasks in paper.tables.items():
        for task in tasks:
            kind = SETS[task].kind
            try:
                items = SETS[task].items(script)
            except OutOfReachError as error:
                logger.warning("%s is not scored: %s", task, error)
                items = []
            if kind == "analogies":
                for section in dict.fromkeys(item.section for item in items):
                    questions = [item for item in items if item.section == section]
                    columns.append((table, section, kind, questions))
            else:
                columns.append((table, task, kind, items))
            if own and kind == "categories":
                columns.append((table, "your_categories", kind, own))
    measured: list[dict[str, Measured | None]] = [dict.fromkeys(runs) for _ in columns]
    for name, folders in runs.items():
        scorers = [Scorer(StoredModel.load(folder), oov) for folder in folders]
        for found, (_, _, kind, items) in zip(measured, columns, strict=True):
            with suppress(TooFewItemsError):
                found[name] = over_seeds([s.per_item(kind, items) for s in scorers], items, kind)
    baselines = {name: row.baseline for name, row in paper.rows.items()}
    for found, (table, task, _, items) in zip(measured, columns, strict=True):
        yield from _cells(table, task, len(items), found, baselines)


def case_studies(paper: Paper, runs: ModelFolders, script: str, oov: str) -> Iterator[Cell]:
    """The paper's own pairs, then the test pairs whose cosine glyphs raise and lower most."""
    if not paper.cases:
        return
    cases = (written_in(script, case) for case in paper.cases)
    pairs = [Pair(first, second, 0) for first, second in cases]
    tasks = [task for own in paper.tables.values() for task in own if SETS[task].kind == "pairs"]
    with suppress(OutOfReachError):  # `word_cells` has said so
        pairs += [pair for task in tasks for pair in SETS[task].items(script)]
    shown = list(range(len(paper.cases)))

    def cosines_of(folder: Path) -> np.ndarray:
        """A smaller corpus may lack a word of the paper's pairs, so those are composed."""
        model = StoredModel.load(folder)
        own = Scorer(model, "compose").cosines(pairs[: len(shown)])
        return np.append(own, Scorer(model, oov).cosines(pairs[len(shown) :]))

    cosines = {name: np.array(list(map(cosines_of, folders))) for name, folders in runs.items()}
    if compared := [n for n in paper.with_glyphs if n in runs and paper.rows[n].baseline in runs]:
        with_glyphs, without = compared[0], str(paper.rows[compared[0]].baseline)
        moved = cosines[with_glyphs].mean(0) - cosines[without].mean(0)
        order = np.argsort(moved)[: np.count_nonzero(~np.isnan(moved))].tolist()
        shown += order[::-1][:_MOVED_MOST] + order[:_MOVED_MOST]
    for words, at in {"/".join(pairs[at][:2]): at for at in shown}.items():
        for name, runs_cosines in cosines.items():
            known = [cosine for cosine in runs_cosines[:, at].tolist() if not np.isnan(cosine)]
            own = {name: Measured(known, np.zeros(1)) if known else None}
            yield from _cells("Case studies (cosine)", words, 1, own, {name: None})


def segmenter_cells(
    paper: Paper, runs: ModelFolders, task: str, gold: Sequence[list[str]]
) -> Iterator[Cell]:
    """`runs` are the segmenters, by what they started from."""
    measured: dict[str, dict[str, Measured | None]] = {"f1": {}, "precision": {}, "recall": {}}
    for name, folders in runs.items():
        cutters = map(open_cutter, folders)
        cuts = [[cutter.cut("".join(words)) for words in gold] for cutter in cutters]
        scores = [segmentation_scores(own, gold) for own in cuts]
        by_sentence = np.mean([list(map(sentence_f1, own, gold)) for own in cuts], axis=0)
        for metric, found in measured.items():
            found[name] = Measured([own[metric] for own in scores], by_sentence)
    baselines = {n: (paper.rows[n].baseline or "random") if n in paper.rows else None for n in runs}
    title = "Word segmentation, by the characters that it starts from (F1, precision and recall)"
    for metric, found in measured.items():
        cells = _cells(title, task, len(gold), found, baselines)
        # Only F1 is tested.
        yield from (c if metric == "f1" else c._replace(task=metric, p=None) for c in cells)
