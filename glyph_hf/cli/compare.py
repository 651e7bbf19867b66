import argparse
import json
from typing import Any

from .arguments import MODEL_HELP, add_json, add_selection, positive, print_table, selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument(
        "others", nargs="+", metavar="OTHER", help="each is compared with the first"
    )
    add_selection(parser)
    add_json(parser)
    parser.add_argument(
        "--encoding", default="utf-8", help="of a vector file or list (default utf-8)"
    )
    parser.add_argument(
        "--topn", type=positive, default=5, help="how many of the pairs that moved most to print"
    )


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.jobs.evaluate import compare

    results = compare(
        arguments.first, *arguments.others, topn=arguments.topn, **selection(arguments)
    )
    if arguments.json:
        print(json.dumps(results, ensure_ascii=False, indent=2))
    elif not arguments.others[1:]:
        _print(results)
    else:
        for label, own in results.items():
            print(label)
            _print(own)
            print()


def _print(results: dict[str, Any]) -> None:
    rows = [["task", "first", "second", "difference", "95% interval", "Steiger's p", "used"]]
    moved = [["moved most", "pair", "human", "first", "second"]]
    for name, result in results.items():
        scores = [f"{score:.3f}" for score in result["scores"]]
        interval = "{:+.3f} to {:+.3f}".format(*result["interval"])
        p = f"{result['p']:.3g}" if "p" in result else ""
        rows.append(
            [
                name,
                *scores,
                f"{result['difference']:+.3f}",
                interval,
                p,
                f"{result['used']} of {result['total']}",
            ]
        )
        for pair in result.get("moved", []):
            moved.append(
                [
                    name,
                    " ".join(pair["words"]),
                    f"{pair['human']:.2f}",
                    *(f"{c:.3f}" for c in pair["cosines"]),
                ]
            )
    print_table(rows)
    if moved[1:]:
        print()
        print_table(moved)
