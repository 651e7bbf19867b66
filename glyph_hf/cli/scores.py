"""The commands that score models."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import glyph_hf
from glyph_hf.support.inert_text import one_line, without_formula

from . import arguments as common
from .arguments import MODEL_HELP, Arguments, Parser, Run, given_options
from .printing import print_cells, print_json, print_table

_LISTS = ("pairs", "analogies", "categories", "queries")
_DETAILS = {
    "top5": "in the first 5",
    "sentence_precision": "precision",
    "sentence_recall": "recall",
    "left_alone": "right ones left alone",
}
Results = dict[str, Any]


def _add_test_sets(parser: Parser) -> None:
    parser.add_argument(
        "--tasks", nargs="+", default=[], metavar="NAME", type=str.lower, help="test sets by name"
    )
    for name in _LISTS:
        parser.add_argument(f"--{name}", type=Path, metavar="FILE", help=f"your own list of {name}")
    text = "drop items with unknown words, or score them all"
    common.add_choice(parser, "--oov", "drop compose", text, default="drop")


def _show(results: Results, as_json: bool, several: bool, show: Callable[[Results], None]) -> None:
    if as_json:
        print_json(results, indent=2)
    elif not several:
        show(results)
    else:
        for label, own in results.items():
            print_cells(label)
            show(own)
            print()


def evaluate(parser: Parser) -> Run:
    common.add_model(parser, many=True)
    _add_test_sets(parser)
    common.add_switch(parser, "--json", "print JSON instead of a table")
    parser.add_argument("--typos", metavar="FILE", help="your own list of misspellings")
    common.add_errors(parser)
    common.add_switch(parser, "--correct", "score the bundled corrector, on whole sentences")
    common.add_corrector_settings(parser)
    parser.add_argument("--words", type=Path, metavar="FILE", help="for a corrector, right terms")
    common.add_script(parser, "the one that suits the model")

    def run(arguments: Arguments) -> None:
        first, *others = arguments.model or [None]
        options = given_options(arguments, "model", "json")
        results = glyph_hf.evaluate(arguments.model if others else first, **options)
        _show(results, arguments.json, bool(others), _print_scores)

    return run


def _score_row(name: str, result: Results) -> list[str]:
    scored, counted = result["score"] is not None, "words" in result
    return [
        without_formula(name),
        f"{result['score']:.3f}" if scored else "-",
        "{:.3f} to {:.3f}".format(*result["interval"]) if scored else "",
        f"{result['used']} of {result['total']}",
        "{composed} composed, {missing} missing of {words}".format(**result) if counted else "",
        result.get("metric", ""),
        result.get("script", ""),
    ]


def _print_scores(results: Results) -> None:
    words = "words" if any("words" in result for result in results.values()) else ""
    rows = [["task", "score", "95% interval", "used", words, "metric", "script"]]
    for name, result in results.items():
        rows.append(_score_row(name, result))
        rows += [_score_row(f"  {part}", r) for part, r in result.get("sections", {}).items()]
        shown = ((label, result[key]) for key, label in _DETAILS.items() if key in result)
        rows += [[f"  {label}", f"{value:.3f}", *[""] * 5] for label, value in shown]
    print_table(rows)


def compare(parser: Parser) -> Run:
    parser.add_argument("first", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument("others", nargs="+", metavar="OTHER", help="each is set against the first")
    _add_test_sets(parser)
    common.add_switch(parser, "--json", "print JSON instead of a table")
    common.add_encoding(parser)
    common.add_top(parser, 5, "of the pairs that moved most to print")

    def run(arguments: Arguments) -> None:
        options = given_options(arguments, "first", "others", "json", "top")
        models = arguments.first, *arguments.others
        results = glyph_hf.compare(*models, topn=arguments.top, **options)
        _show(results, arguments.json, len(models) > 2, _print_differences)

    return run


def _print_differences(results: Results) -> None:
    rows = [["task", "first", "second", "difference", "95% interval", "Steiger's p", "used"]]
    moved = [["moved most", "pair", "human", "first", "second"]]
    for name, result in results.items():
        scores = [f"{score:.3f}" for score in result["scores"]]
        change = f"{result['difference']:+.3f}", "{:+.3f} to {:+.3f}".format(*result["interval"])
        p = f"{result['p']:.3g}" if "p" in result else ""
        rows.append([name, *scores, *change, p, f"{result['used']} of {result['total']}"])
        for pair in result.get("moved", []):
            cosines = [f"{cosine:.3f}" for cosine in pair["cosines"]]
            moved.append(
                [name, without_formula(" ".join(pair["words"])), f"{pair['human']:.2f}", *cosines]
            )
    print_table(rows)
    if moved[1:]:
        print()
        print_table(moved)


def report(parser: Parser) -> Run:
    models = f"each {MODEL_HELP} (default: the bundled model)"
    parser.add_argument("--model", nargs="+", action="extend", help=models)
    parser.add_argument("--output", type=Path, default="report.html", help="default: report.html")
    fonts = "to draw glyphs with (default: Noto Sans CJK)"
    parser.add_argument("--font", nargs="+", default=[], help=fonts)
    encoder = "the encoder to reconstruct them with (default: the bundled one)"
    parser.add_argument("--glyph-model", help=encoder)
    _add_test_sets(parser)
    common.add_encoding(parser)

    def run(arguments: Arguments) -> None:
        from glyph_hf.jobs.evaluate import chosen_sets
        from glyph_hf.publishing.report import write_report

        lists = {name: getattr(arguments, name) for name in _LISTS}
        scoring = arguments.oov, chosen_sets(arguments.tasks, arguments.encoding, **lists)
        drawing = arguments.font, arguments.glyph_model
        write_report(arguments.model or [None], arguments.output, *drawing, *scoring)
        print(one_line(arguments.output))

    return run
