"""`glyph-hf compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import glyph_hf
from glyph_hf.evaluation.options import TaskOptions
from glyph_hf.support.inert_text import without_formula
from glyph_hf.support.options import as_keywords, option

from .printing import print_each_model, print_json, print_table
from .shared_options import MODEL_HELP, top_option

_DIFFERENCE_TITLES = (
    "task",
    "first",
    "second",
    "difference",
    "95% interval",
    "Steiger's p",
    "used",
)
_MOVED_TITLES = ("moved most", "pair", "human", "first", "second")


@dataclass(kw_only=True)
class CompareOptions(TaskOptions):
    first: str = option(MODEL_HELP, required=True, positional=True, metavar="MODEL")
    others: Sequence[str] = option(
        "each is set against the first", required=True, many=True, positional=True, metavar="OTHER"
    )
    top: int = top_option("how many of the pairs that moved most to print", 5)
    json: bool = option("print JSON instead of a table", bool, False)


def run(options: CompareOptions) -> None:
    results = glyph_hf.compare(
        options.first, *options.others, topn=options.top, **as_keywords(options, TaskOptions)
    )
    if options.json:
        print_json(results, indent=2)
    elif len(options.others) > 1:
        print_each_model(results, _print_differences)
    else:
        _print_differences(results)


def _print_differences(results: Mapping[str, Any]) -> None:
    differences = []
    moved = []
    for task, result in results.items():
        differences.append(_difference_row(task, result))
        moved += [_moved_row(task, pair) for pair in result.get("moved", [])]
    print_table([_DIFFERENCE_TITLES, *differences])
    if moved:
        print()
        print_table([_MOVED_TITLES, *moved])


def _difference_row(task: str, result: Mapping[str, Any]) -> list[str]:
    return [
        task,
        *(f"{score:.3f}" for score in result["scores"]),
        f"{result['difference']:+.3f}",
        "{:+.3f} to {:+.3f}".format(*result["interval"]),
        f"{result['p']:.3g}" if "p" in result else "",
        f"{result['used']} of {result['total']}",
    ]


def _moved_row(task: str, pair: Mapping[str, Any]) -> list[str]:
    return [
        task,
        without_formula(" ".join(pair["words"])),
        f"{pair['human']:.2f}",
        *(f"{cosine:.3f}" for cosine in pair["cosines"]),
    ]
