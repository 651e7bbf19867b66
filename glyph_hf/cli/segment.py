import argparse
import sys
from pathlib import Path

_CHARACTERS_AT_ONCE = 1 << 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="a segmenter or word model (default: rjieba, as in training)"
    )
    parser.add_argument("--revision", help="the Hub model's branch, tag or commit")
    parser.add_argument("--user-dict", type=Path, help="words for the segmenter, one a line")
    parser.add_argument(
        "--encoding", default="utf-8", help="of standard input and the dictionary (default utf-8)"
    )


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.corpus.cutting import chunks
    from glyph_hf.corpus.text_files import available_lines
    from glyph_hf.corpus.word_lists import read_dictionary
    from glyph_hf.locating import locate
    from glyph_hf.vectors.segmenters import cutting_function

    words = read_dictionary(arguments.user_dict, arguments.encoding) if arguments.user_dict else {}
    cut = cutting_function(arguments.model and locate(arguments.model, arguments.revision), words)
    inside_line = False
    for lines in available_lines(sys.stdin.buffer, arguments.encoding):
        for chunk in chunks([lines], _CHARACTERS_AT_ONCE):
            spaced = "\n".join(" ".join(line.split()) for line in " ".join(cut(chunk)).split("\n"))
            if spaced:
                sys.stdout.buffer.write(
                    (" " * (inside_line and spaced[0] != "\n") + spaced).encode()
                )
                inside_line = spaced[-1] != "\n"
        sys.stdout.buffer.flush()
