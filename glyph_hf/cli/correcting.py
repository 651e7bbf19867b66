"""The `correct` command."""

import codecs
import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from glyph_hf.models.errors import GlyphError

from . import arguments as common
from .arguments import Arguments, Parser, Run
from .printing import DIM, GREEN, RED, print_json, styled

if TYPE_CHECKING:
    from glyph_hf.spelling.correction.edits import Correction, Edit

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SENTENCE_END = re.compile(r"(?<=[。！？!?\r\n])")
_SHOWN = 30  # characters on either side of an edit, at most
_LINES_AT_ONCE = 500


def correct(parser: Parser) -> Run:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="default: standard input")
    common.add_errors(parser)
    common.add_list(parser, "terms that are right")
    text = "a folder or Hub id from train-corrector (default: the bundled corrector)"
    parser.add_argument("--model", help=text)
    parser.add_argument("--revision", help="the Hub model's branch, tag or commit")
    common.add_corrector_settings(parser)
    common.add_switch(parser, "--json", "print a line of JSON for each text, with its edits")
    common.add_encoding(parser, "standard input and output")
    return _correct


def _correct(arguments: Arguments) -> None:
    from glyph_hf.io.text_files import checked_encoding
    from glyph_hf.io.word_lists import in_either_encoding, read_entries
    from glyph_hf.spelling.correction.corrector import THRESHOLD, Corrector, proofreader

    common.check_column(arguments)
    encoding = checked_encoding(arguments.encoding)
    if files := list(filter(os.path.isfile, arguments.text)):
        raise GlyphError(
            f"{files[0]} is a file, and TEXT is the text itself; put < before its name"
        )
    words = arguments.words and in_either_encoding(
        lambda encoding: read_entries(arguments.words, encoding, arguments.column), encoding
    )
    corrector = Corrector.from_pretrained(
        arguments.model, arguments.masked_lm, revision=arguments.revision
    )
    threshold = THRESHOLD if arguments.threshold is None else arguments.threshold
    reader = proofreader(corrector, arguments.errors, words, threshold)
    for_programs = not (arguments.json or sys.stdout.isatty())
    if for_programs and not arguments.text:
        show = _writer(encoding)
    else:
        show = _print_json if arguments.json else _print_text if for_programs else _print_edits
    for texts in [arguments.text] if arguments.text else _input(encoding, for_programs):
        for text, result in zip(texts, reader.correct(texts, not arguments.text), strict=True):
            show(text, result)
        sys.stdout.flush()


def _input(encoding: str, verbatim: bool) -> Iterator[list[str]]:
    """Lines as they come. With `verbatim` they keep their ends."""
    from glyph_hf.io.text_files import available_lines

    for block in available_lines(sys.stdin.buffer, encoding, verbatim):
        lines = _LINE.findall(block) if verbatim else block.split("\n")[:-1]
        for start in range(0, len(lines), _LINES_AT_ONCE):
            yield lines[start : start + _LINES_AT_ONCE]


def _writer(encoding: str) -> Callable[[str, "Correction"], None]:
    from glyph_hf.spelling.correction.edits import applied

    encoder = codecs.getincrementalencoder(encoding)()

    def write(text: str, result: "Correction") -> None:
        # Big5 cannot hold a simplified character, which a line of neither script may be given.
        edits = [
            e
            for e in result.edits
            if "?" not in e.replacement.encode(encoding, "replace").decode(encoding)
        ]
        sys.stdout.buffer.write(encoder.encode(applied(text, edits).text))

    return write


def _print_text(text: str, result: "Correction") -> None:
    print(result.text)


def _print_json(text: str, result: "Correction") -> None:
    edits = [edit._asdict() for edit in result.edits]
    print_json({"text": result.text, "edits": edits})


def _print_edits(text: str, result: "Correction") -> None:
    for line in result.text.splitlines() or [""]:
        print(styled(line))
    for edit in result.edits:
        print(f"  {styled(f'{edit.confidence:.2f}', DIM)}  {_in_its_sentence(text, edit)}")


def _in_its_sentence(text: str, edit: "Edit") -> str:
    before = _SENTENCE_END.split(text[max(edit.start - _SHOWN, 0) : edit.start])[-1]
    after = _SENTENCE_END.split(text[edit.end : edit.end + _SHOWN])[0]
    change = f"[{styled(edit.original, RED)}→{styled(edit.replacement, GREEN)}]"
    opening, closing = ("…" * (len(part) == _SHOWN) for part in (before, after))
    return opening + styled(before) + change + styled(after) + closing
