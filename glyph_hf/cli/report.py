import argparse
from pathlib import Path

from .arguments import MODEL_HELP, add_selection, selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        nargs="+",
        action="extend",
        help=f"each {MODEL_HELP} (default: the bundled model)",
    )
    parser.add_argument(
        "--output", type=Path, default=Path("report.html"), help="default: report.html"
    )
    parser.add_argument(
        "--font", nargs="+", default=[], help="to draw glyphs with (default: Noto Sans CJK)"
    )
    parser.add_argument(
        "--glyph-model", help="the encoder to reconstruct them with (default: the bundled one)"
    )
    add_selection(parser)
    parser.add_argument(
        "--encoding", default="utf-8", help="of a vector file or list (default utf-8)"
    )


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.jobs.evaluate import chosen_sets
    from glyph_hf.publishing.report import write_report

    sets = selection(arguments)
    scoring = sets.pop("oov"), chosen_sets(**sets)
    drawing = arguments.font, arguments.glyph_model
    write_report(arguments.model or [None], arguments.output, *drawing, *scoring)
    print(arguments.output)
