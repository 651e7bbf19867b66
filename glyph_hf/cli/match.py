"""`glyph-hf match`."""

import sys
from dataclasses import dataclass
from pathlib import Path

from glyph_hf.io.rows import has_delimited_suffix, is_workbook
from glyph_hf.io.table_writer import check_table_target, delimited_text, write_table
from glyph_hf.io.text_files import plain_suffix
from glyph_hf.jobs.match import MatchOptions, match
from glyph_hf.support.inert_text import without_controls
from glyph_hf.support.options import option
from glyph_hf.support.progress import logger


@dataclass(kw_only=True)
class MatchCommandOptions(MatchOptions):
    output: Path | None = option(
        "a new .csv, .tsv or .xlsx file (default: standard output)", Path, metavar="FILE"
    )


def run(options: MatchCommandOptions) -> None:
    source = options.table.expanduser()
    target = options.output.expanduser() if options.output else None
    if target:
        check_table_target(target, "output")
    rows, own_columns = match(options)
    if target:
        write_table(target, rows, source, options.encoding, own_columns)
        logger.info("saved %s", target)
        return
    separator = "," if plain_suffix(source) == ".csv" or is_workbook(source) else "\t"
    text = delimited_text(rows, separator, own_columns if has_delimited_suffix(source) else 0)
    if sys.stdout.isatty():
        text = without_controls(text)
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
