"""`glyph-hf evaluate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import glyph_hf
from glyph_hf.evaluation.options import EvaluateOptions
from glyph_hf.support.inert_text import without_formula
from glyph_hf.support.options import as_keywords, option

from .printing import print_each_model, print_json, print_table
from .shared_options import MODEL_HELP

Result = Mapping[str, Any]

# The further figures of a result that get a row under it, with their labels.
_DETAILS = {
    "top5": "in the first 5",
    "sentence_precision": "precision",
    "sentence_recall": "recall",
    "left_alone": "right ones left alone",
}


@dataclass(kw_only=True)
class EvaluateCommandOptions(EvaluateOptions):
    model: Sequence[str] = option(
        f"{MODEL_HELP} (default: the bundled model)", default=(), many=True
    )
    words: Path | None = option(
        "for a corrector, terms that are right. It implies `correct`", Path, metavar="FILE"
    )
    json: bool = option("print JSON instead of a table", bool, False)


class _Row(NamedTuple):
    task: str
    score: str
    interval: str = ""
    used: str = ""
    words: str = ""
    metric: str = ""
    script: str = ""


def run(options: EvaluateCommandOptions) -> None:
    keywords = as_keywords(options, EvaluateOptions)
    several = len(options.model) > 1
    if not several:
        keywords["model"] = options.model[0] if options.model else None
    results = glyph_hf.evaluate(**keywords)
    if options.json:
        print_json(results, indent=2)
    elif several:
        print_each_model(results, _print_scores)
    else:
        _print_scores(results)


def _print_scores(results: Mapping[str, Result]) -> None:
    counts_words = any("words" in result for result in results.values())
    words_title = "words" if counts_words else ""
    rows = [_Row("task", "score", "95% interval", "used", words_title, "metric", "script")]
    for task, result in results.items():
        rows.append(_score_row(task, result))
        for section, section_result in result.get("sections", {}).items():
            rows.append(_score_row(f"  {section}", section_result))
        for key, label in _DETAILS.items():
            if key in result:
                rows.append(_Row(f"  {label}", f"{result[key]:.3f}"))
    print_table(rows)


def _score_row(task: str, result: Result) -> _Row:
    is_scored = result["score"] is not None
    word_counts = "{composed} composed, {missing} missing of {words}"
    return _Row(
        task=without_formula(task),
        score=f"{result['score']:.3f}" if is_scored else "-",
        interval="{:.3f} to {:.3f}".format(*result["interval"]) if is_scored else "",
        used=f"{result['used']} of {result['total']}",
        words=word_counts.format(**result) if "words" in result else "",
        metric=result.get("metric", ""),
        script=result.get("script", ""),
    )
