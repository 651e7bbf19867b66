import argparse
import json
from typing import Any

from .arguments import add_errors, add_model, add_selection, print_table, selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_selection(parser)
    parser.add_argument("--typos", metavar="FILE", help="your own list of misspellings")
    add_errors(parser)
    parser.add_argument(
        "--script",
        choices=("traditional", "simplified"),
        help="default: the one that suits the model",
    )


def _row(name: str, result: dict[str, Any]) -> list[str]:
    scored = result["score"] is not None
    return [
        name,
        f"{result['score']:.3f}" if scored else "-",
        "{:.3f} to {:.3f}".format(*result["interval"]) if scored else "",
        f"{result['used']} of {result['total']}",
        "{composed} composed, {missing} missing of {words}".format(**result)
        if "words" in result
        else "",
        result.get("metric", ""),
        result.get("script", ""),
    ]


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.jobs.evaluate import evaluate

    results = evaluate(
        arguments.model,
        script=arguments.script,
        revision=arguments.revision,
        typos=arguments.typos,
        errors=arguments.errors,
        **selection(arguments),
    )
    if arguments.json:
        print(json.dumps(results, ensure_ascii=False, indent=2))
        return
    rows = [
        [
            "task",
            "score",
            "95% interval",
            "used",
            "words" if arguments.oov == "compose" else "",
            "metric",
            "script",
        ]
    ]
    for name, result in results.items():
        rows += [
            _row(name, result),
            *(_row(f"  {part}", r) for part, r in result.get("sections", {}).items()),
        ]
    print_table(rows)
