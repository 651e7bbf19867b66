"""`evaluate` and `compare` from start to end."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.evaluation.model_names import labels
from glyph_hf.evaluation.options import EvaluateOptions, TaskOptions
from glyph_hf.evaluation.significance import compare_models
from glyph_hf.evaluation.tasks import (
    Selection,
    evaluate_corrector,
    evaluate_segmenter,
    evaluate_words,
)
from glyph_hf.models.errors import GlyphError
from glyph_hf.spelling.correction.corrector import THRESHOLD, Corrector
from glyph_hf.spelling.correction.edits import Correction
from glyph_hf.spelling.language.language_model import is_corrector
from glyph_hf.support.checks import checked_count
from glyph_hf.support.model_paths import locate
from glyph_hf.support.options import PathName, takes
from glyph_hf.vectors.loading import ModelName, open_model
from glyph_hf.vectors.records import read_record
from glyph_hf.vectors.segmenters import is_segmenter


class _Scored(NamedTuple):
    results: dict[str, Any]  # by task
    record: dict[str, Any]  # how the model was made, which may tell it from others of its name


@takes(EvaluateOptions)
def evaluate(options: EvaluateOptions) -> dict[str, dict[str, Any]]:
    """Score a word model, a vector file, a segmenter or a corrector.

    Returns:
        For each task its `score`, `interval`, `used`, `total` and `metric`, as `--json` prints.
        For a list of models, that for each, under a name that tells it from the others.

    Raises:
        GlyphError: An option is not usable, or the model or a chosen set cannot be read or scored.
    """
    selection = Selection.of(options)
    if not isinstance(options.model, list | tuple):
        return _score(options.model, selection, options).results
    scored = [_score(model, selection, options) for model in options.model]
    names = labels(options.model, [model.record for model in scored])
    return {name: model.results for name, model in zip(names, scored, strict=True)}


def _score(model: Any, selection: Selection, options: EvaluateOptions) -> _Scored:
    """Scores one model as what it is."""
    if options.asks_for_corrector and isinstance(model, str) and model == "bundled":
        model = None  # the bundled corrector, where `locate` would give the word model
    if isinstance(model, str | os.PathLike):
        model = locate(model if isinstance(model, str) else Path(model), options.revision)

    if options.asks_for_corrector or (isinstance(model, Path) and is_corrector(model)):
        scored = _score_corrector(model, selection, options)
    elif isinstance(model, Path) and is_segmenter(model):
        scored = _score_segmenter(model, selection, options)
    else:
        scored = _score_word_model(model, selection, options)
    if not scored.results:
        raise GlyphError("no test set could be scored; see the lines above, or pass `pairs`")
    return scored


def _score_word_model(
    model: ModelName | None, selection: Selection, options: EvaluateOptions
) -> _Scored:
    stored = open_model(model, encoding=options.encoding)
    results = evaluate_words(stored, selection, options.oov, options.script, options.errors)
    return _Scored(results, stored.record)


def _score_segmenter(folder: Path, selection: Selection, options: EvaluateOptions) -> _Scored:
    return _Scored(evaluate_segmenter(folder, selection, options.script), read_record(folder))


def _score_corrector(folder: object, selection: Selection, options: EvaluateOptions) -> _Scored:
    if not isinstance(folder, Path | None):
        raise GlyphError(
            f"a corrector's `model` is a name or a folder, not {type(folder).__name__}"
        )
    corrector = Corrector.from_pretrained(folder, options.masked_lm)
    threshold = THRESHOLD if options.threshold is None else options.threshold

    def correct(texts: list[str]) -> list[Correction]:
        return corrector.correct(
            texts, errors=options.errors, words=options.words, threshold=threshold
        )

    return _Scored(evaluate_corrector(correct, selection, options.script), record={})


def compare(
    first: ModelName,
    second: ModelName,
    *others: ModelName,
    tasks: str | Sequence[str] | None = None,
    pairs: PathName | None = None,
    analogies: PathName | None = None,
    categories: PathName | None = None,
    queries: PathName | None = None,
    oov: str = "drop",
    topn: int = 5,
    encoding: str = "utf-8",
) -> dict[str, dict[str, Any]]:
    """Test whether models really differ, on the items that both cover.

    Args:
        first: A name, a folder or a `WordVectors`.
        second: The model to compare with it.
        *others: More models, each compared with the first.
        tasks: Test sets by name. With no task or list, every word set that can be scored.
        pairs: Your own file of two words and a score a row.
        analogies: Your own file of four words a row.
        categories: Your own file of a character and its category a row.
        queries: Your own file of a query, a passage and perhaps a grade a row.
        oov: "drop" leaves out items with unknown words, and "compose" scores them all.
        topn: How many of the pairs whose cosine moved most to list.
        encoding: Of a vector file or list.

    Returns:
        For each task both `scores`, their `difference` (second less first) and its `interval`,
        and for pairs Steiger's `p`, as `--json` prints them. With `others`, that for each
        model after the first, under a name that tells it from the rest.

    Raises:
        GlyphError: An argument is not usable, or a model or a chosen set cannot be read or scored.
    """
    topn = checked_count(topn, "topn")
    options = TaskOptions(
        tasks=tasks,
        pairs=pairs,
        analogies=analogies,
        categories=categories,
        queries=queries,
        oov=oov,
        encoding=encoding,
    )
    selection = Selection.of(options)
    names = [first, second, *others]
    models = [open_model(name, encoding=encoding) for name in names]
    results = [
        compare_models(models[0], model, selection, options.oov, moved=topn) for model in models[1:]
    ]
    if not all(results):
        raise GlyphError(
            "two of the models cover no test set together; see the lines above, or pass `pairs`"
        )
    if not others:
        return results[0]
    model_labels = labels(names, [model.record for model in models])
    return dict(zip(model_labels[1:], results, strict=True))
