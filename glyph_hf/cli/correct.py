"""`glyph-hf correct`."""

import codecs
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import option

from .printing import DIM, GREEN, RED, print_json, styled
from .shared_options import ErrorOptions, ListOptions, ModelOptions, encoding_option

if TYPE_CHECKING:
    from glyph_hf.spelling.correction.edits import Correction, Edit

Show = Callable[[str, "Correction"], None]  # takes a text as it was given, and its correction

_LINE_WITH_ITS_END = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SENTENCE_END = re.compile(r"(?<=[。！？!?\r\n])")
_CONTEXT_LENGTH = 30  # characters on either side of an edit, at most
_LINES_AT_ONCE = 500


@dataclass(kw_only=True)
class CorrectOptions(ModelOptions, ListOptions, ErrorOptions):
    text: Sequence[str] = option(
        "default: standard input", default=(), many=True, positional=True, metavar="TEXT"
    )
    words: Path | None = option("terms that are right: a list or a table", Path, metavar="FILE")
    model: str | None = option(
        "a folder or Hub id from train-corrector (default: the bundled corrector)"
    )
    masked_lm: str | None = option(
        "a Hugging Face masked language model, to judge the doubtful places", metavar="NAME"
    )
    threshold: float | None = option(
        "the least confidence that an edit needs (default 0.5)", float, range=(0, 1)
    )
    json: bool = option("print a line of JSON for each text, with its edits", bool, False)
    encoding: str = encoding_option("standard input and output")


def run(options: CorrectOptions) -> None:
    from glyph_hf.io.text_files import checked_encoding
    from glyph_hf.spelling.correction.corrector import THRESHOLD, Corrector, proofreader

    encoding = checked_encoding(options.encoding)
    for text in options.text:
        if os.path.isfile(text):
            raise GlyphError(
                f"{text} is a file, and TEXT is the text itself; put < before its name"
            )
    terms = _read_terms(options.words, encoding, options.column) if options.words else None
    corrector = Corrector.from_pretrained(
        options.model, options.masked_lm, revision=options.revision
    )
    threshold = THRESHOLD if options.threshold is None else options.threshold
    reader = proofreader(corrector, options.errors, terms, threshold)

    batches, show = _input_and_output(options, encoding)
    for texts in batches:
        # Standard input is one document, and texts on the command line stand alone.
        corrections = reader.correct(texts, one_document=not options.text)
        for text, correction in zip(texts, corrections, strict=True):
            show(text, correction)
        sys.stdout.flush()


def _read_terms(path: Path, encoding: str, column: str | None) -> list[str]:
    from glyph_hf.io.word_lists import in_either_encoding, read_entries

    return in_either_encoding(lambda tried: read_entries(path, tried, column), encoding)


def _input_and_output(options: CorrectOptions, encoding: str) -> tuple[Iterable[list[str]], Show]:
    """The texts in batches, and how to show each one's correction."""
    if options.json:
        show = _print_json
    elif sys.stdout.isatty():
        show = _print_edits
    elif options.text:
        show = _print_text
    else:  # a filter in a pipe, which changes no byte but those of its edits
        return _input_lines(encoding, verbatim=True), _verbatim_writer(encoding)
    if options.text:
        return [list(options.text)], show
    return _input_lines(encoding, verbatim=False), show


def _input_lines(encoding: str, verbatim: bool) -> Iterator[list[str]]:
    """Batches of lines, as they come. With `verbatim` they keep their ends."""
    from glyph_hf.io.text_files import available_lines

    for block in available_lines(sys.stdin.buffer, encoding, verbatim):
        lines = _LINE_WITH_ITS_END.findall(block) if verbatim else block.split("\n")[:-1]
        for start in range(0, len(lines), _LINES_AT_ONCE):
            yield lines[start : start + _LINES_AT_ONCE]


def _verbatim_writer(encoding: str) -> Show:
    from glyph_hf.spelling.correction.edits import apply_edits

    encoder = codecs.getincrementalencoder(encoding)()

    def can_be_written(edit: "Edit") -> bool:
        """Big5 cannot hold a simplified character, which a line of neither script may be given."""
        return "?" not in edit.replacement.encode(encoding, "replace").decode(encoding)

    def write(text: str, correction: "Correction") -> None:
        edits = [edit for edit in correction.edits if can_be_written(edit)]
        sys.stdout.buffer.write(encoder.encode(apply_edits(text, edits).text))

    return write


def _print_text(text: str, correction: "Correction") -> None:
    print(correction.text)


def _print_json(text: str, correction: "Correction") -> None:
    edits = [edit._asdict() for edit in correction.edits]
    print_json({"text": correction.text, "edits": edits})


def _print_edits(text: str, correction: "Correction") -> None:
    for line in correction.text.splitlines() or [""]:
        print(styled(line))
    for edit in correction.edits:
        confidence = styled(f"{edit.confidence:.2f}", DIM)
        print(f"  {confidence}  {_in_its_sentence(text, edit)}")


def _in_its_sentence(text: str, edit: "Edit") -> str:
    before = _SENTENCE_END.split(text[max(edit.start - _CONTEXT_LENGTH, 0) : edit.start])[-1]
    after = _SENTENCE_END.split(text[edit.end : edit.end + _CONTEXT_LENGTH])[0]
    opening = "…" if len(before) == _CONTEXT_LENGTH else ""
    closing = "…" if len(after) == _CONTEXT_LENGTH else ""
    change = f"[{styled(edit.original, RED)}→{styled(edit.replacement, GREEN)}]"
    return opening + styled(before) + change + styled(after) + closing
