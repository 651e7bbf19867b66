"""`glyph-hf correct`."""

import os
import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import option

from .correcting import CorrectorOptions, in_its_sentence
from .printing import DIM, print_json, styled
from .shared_options import encoding_option

if TYPE_CHECKING:
    from glyph_hf.spelling.correction.edits import Edit
    from glyph_hf.spelling.correction.proofreading import Stream


@dataclass(kw_only=True)
class CorrectOptions(CorrectorOptions):
    text: Sequence[str] = option(
        "default: standard input", default=(), many=True, positional=True, metavar="TEXT"
    )
    threshold: float | None = option(
        "the least confidence that an edit needs (default 0.65)", float, range=(0, 1)
    )
    json: bool = option("print a line of JSON for each text, with its edits", bool, False)
    encoding: str = encoding_option("standard input and output")


def run(options: CorrectOptions) -> None:
    from glyph_hf.io.text_files import available_lines
    from glyph_hf.spelling.correction.corrector import THRESHOLD, correct_each
    from glyph_hf.spelling.correction.proofreading import Stream

    for text in options.text:
        if os.path.isfile(text):
            advice = "put < before its name, or use `glyph-hf proofread`"
            raise GlyphError(f"{text} is a file, and TEXT is the text itself; {advice}")
    reader = options.open_proofreader(THRESHOLD if options.threshold is None else options.threshold)

    if options.text:
        texts = list(options.text)
        for text, correction in zip(texts, correct_each(reader, texts), strict=True):
            _show(text, correction.edits, options.json)
    elif options.json or sys.stdout.isatty():
        stream = Stream(reader)
        for lines in available_lines(sys.stdin.buffer, options.encoding):
            for line, edits in _by_line(lines, stream.edits(lines)):
                _show(line, edits, options.json)
            sys.stdout.flush()
    else:
        _filter(Stream(reader), options.encoding)


def _filter(stream: "Stream", encoding: str) -> None:
    """From standard input to standard output, changing no byte but those of the edits."""
    from glyph_hf.io.splicing import Splicer, can_encode
    from glyph_hf.io.text_files import available_lines

    splicer = Splicer(sys.stdin.buffer, encoding)
    for lines in available_lines(splicer, encoding, verbatim=True):
        # Big5 cannot hold a simplified character, which a text of neither script may be given.
        edits = [edit for edit in stream.edits(lines) if can_encode(edit.replacement, encoding)]
        sys.stdout.buffer.write(splicer.changed(lines, (edit.change for edit in edits)))
        sys.stdout.flush()


def _by_line(lines: str, edits: list["Edit"]) -> Iterator[tuple[str, list["Edit"]]]:
    """Each line, and its edits with their offsets in it."""
    starts = [edit.start for edit in edits]
    first = 0
    for line in lines.split("\n")[:-1]:
        following = first + len(line) + 1
        of_line = edits[bisect_left(starts, first) : bisect_left(starts, following)]
        yield (
            line,
            [edit._replace(start=edit.start - first, end=edit.end - first) for edit in of_line],
        )
        first = following


def _show(text: str, edits: list["Edit"], as_json: bool) -> None:
    from glyph_hf.spelling.correction.edits import apply_edits

    corrected = apply_edits(text, edits).text
    if as_json:
        print_json({"text": corrected, "edits": [edit._asdict() for edit in edits]})
    elif sys.stdout.isatty():
        for line in corrected.splitlines() or [""]:
            print(styled(line))
        for edit in edits:
            confidence = styled(f"{edit.confidence:.2f}", DIM)
            print(f"  {confidence}  {in_its_sentence(text, edit, in_colour=True)}")
    else:
        print(corrected)
