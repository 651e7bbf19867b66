import argparse
import json
from pathlib import Path

from .arguments import positive, print_cells, queries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", nargs="*", metavar="QUERY", help="default: one a line from standard input"
    )
    parser.add_argument("--index", type=Path, required=True, help="what `glyph-hf index` wrote")
    parser.add_argument("--top", type=positive, default=10, help="how many documents to print")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each query")
    parser.add_argument("--encoding", default="utf-8", help="of standard input (default utf-8)")


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.search.index import SearchIndex

    index = SearchIndex.load(arguments.index)
    for query in queries(arguments.query, arguments.encoding):
        hits = index.search(query, arguments.top)
        if arguments.json:
            found = {"query": query, "hits": [hit._asdict() for hit in hits]}
            print(json.dumps(found, ensure_ascii=False))
            continue
        asked = [] if len(arguments.query) == 1 else [query]
        for hit in hits:
            print_cells(*asked, hit.id, f"{hit.score:.4f}", hit.passage)
