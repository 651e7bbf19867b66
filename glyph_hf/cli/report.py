import argparse
from pathlib import Path

from .arguments import MODEL_HELP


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


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.publishing.report import write_report

    write_report(arguments.model or [None], arguments.output, arguments.font, arguments.glyph_model)
    print(arguments.output)
