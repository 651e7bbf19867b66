"""`glyph-hf proofread`."""

import difflib
import io
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.inert_text import one_line
from glyph_hf.support.options import option

from .correcting import CorrectorOptions, in_its_sentence
from .printing import print_json
from .shared_options import encoding_option

if TYPE_CHECKING:
    from glyph_hf.spelling.correction.findings import ProofreadFile

_FOUND_SOMETHING = 1
_QUOTED_BY_GIT = re.compile(rb'[\x00-\x1f\x7f"\\]')


@dataclass(kw_only=True)
class ProofreadOptions(CorrectorOptions):
    paths: Sequence[str] = option(
        "files, or folders of Markdown and text files",
        many=True,
        positional=True,
        required=True,
        metavar="PATH",
    )
    json: bool = option("print a line of JSON for each finding", bool, False)
    diff: bool = option("print the changes as a diff that git apply takes", bool, False)
    write: bool = option("mend the files", bool, False)
    exclude: Sequence[str] = option(
        "leave out these files or folders", default=(), many=True, repeated=True, metavar="GLOB"
    )
    threshold: float | None = option(
        "the least confidence that a finding needs (default 0.4)", float, range=(0, 1)
    )
    encoding: str = encoding_option("the files")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.json + self.diff + self.write > 1:
            raise GlyphError("choose one of `json`, `diff` and `write`")


def run(options: ProofreadOptions) -> int:
    from glyph_hf.spelling.correction.corrector import PROOFREADING_THRESHOLD
    from glyph_hf.spelling.correction.findings import proofread_files

    threshold = PROOFREADING_THRESHOLD if options.threshold is None else options.threshold
    reader = options.open_proofreader(threshold)
    files = proofread_files(reader, options.paths, options.exclude, options.encoding)
    for file in files:
        if options.write:
            file.write()
        if options.diff:
            sys.stdout.buffer.writelines(_diff(file))
        else:
            _print_findings(file, options.json)
    return _FOUND_SOMETHING if files else 0


def _print_findings(file: "ProofreadFile", as_json: bool) -> None:
    for finding, edit in zip(file.findings(), file.edits, strict=True):
        if as_json:
            print_json(finding._asdict())
        else:
            phrase = in_its_sentence(file.text, edit, in_colour=sys.stdout.isatty())
            place = f"{one_line(finding.path)}:{finding.line}:{finding.column}"
            print(f"{place}: {phrase} ({finding.confidence:.2f})")


def _diff(file: "ProofreadFile") -> Iterator[bytes]:
    """In the file's own bytes, with its real path from the working folder."""
    path = os.fsencode(Path(os.path.relpath(file.path.resolve())).as_posix())
    old, new = (io.BytesIO(content).readlines() for content in (file.content, file.mended()))
    names = _as_git_reads(b"a/" + path), _as_git_reads(b"b/" + path)
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, *names):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _as_git_reads(name: bytes) -> bytes:
    if _QUOTED_BY_GIT.search(name):
        return b'"' + _QUOTED_BY_GIT.sub(lambda match: b"\\%03o" % ord(match[0]), name) + b'"'
    return name + b"\t" if b" " in name else name
