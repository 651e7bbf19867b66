import argparse
import sys
from collections.abc import Callable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="a segmenter or word model (default: rjieba, as in training)"
    )
    parser.add_argument("--revision", help="the Hub model's branch, tag or commit")
    parser.add_argument("--encoding", default="utf-8", help="of standard input (default utf-8)")


def _spaced(cut: Callable[[str], list[str]], lines: str) -> str:
    return "\n".join(" ".join(line.split()) for line in " ".join(cut(lines)).split("\n"))


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.corpus.text_files import available_lines
    from glyph_hf.hanzi.tables import default_segmenter
    from glyph_hf.locating import locate
    from glyph_hf.vectors.segmenters import cutting_function

    cut: Callable[[str], list[str]] = default_segmenter().cut_as_given
    if arguments.model:
        cut = cutting_function(locate(arguments.model, arguments.revision))
    for lines in available_lines(sys.stdin.buffer, arguments.encoding):
        sys.stdout.buffer.write(_spaced(cut, lines).encode())
        sys.stdout.buffer.flush()
