import argparse
import json
from typing import Any

from .arguments import add_errors, add_json, add_model, add_selection, print_table, selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser, many=True)
    add_selection(parser)
    add_json(parser)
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

    models = arguments.model or [None]
    results = evaluate(
        models if models[1:] else models[0],
        script=arguments.script,
        revision=arguments.revision,
        typos=arguments.typos,
        errors=arguments.errors,
        **selection(arguments),
    )
    if arguments.json:
        print(json.dumps(results, ensure_ascii=False, indent=2))
    elif not models[1:]:
        _print(results)
    else:
        for label, own in results.items():
            print(label)
            _print(own)
            print()


def _print(results: dict[str, Any]) -> None:
    words = "words" * any("words" in result for result in results.values())
    rows = [["task", "score", "95% interval", "used", words, "metric", "script"]]
    for name, result in results.items():
        rows.append(_row(name, result))
        rows += [_row(f"  {part}", r) for part, r in result.get("sections", {}).items()]
        if "top5" in result:
            rows.append(["  in the first 5", f"{result['top5']:.3f}", *[""] * 5])
    print_table(rows)
