"""The options that several commands share."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import Options, option

if TYPE_CHECKING:
    from glyph_hf.word_vectors import WordVectors

MODEL_HELP = "bundled, a model folder, a Hub id (perhaps with @REVISION) or a vector file"


def top_option(text: str, default: int | None) -> Any:
    """--top, which may be typed as Python's `topn` too."""
    if default is not None:
        text += f" (default {default})"
    return option(text, int, default, range=(1, math.inf), aliases=["topn"])


def encoding_option(of: str) -> Any:
    return option(f"of {of} (default utf-8)", default="utf-8")


@dataclass(kw_only=True)
class ModelOptions(Options):
    """For a command that opens one model, of whatever kind."""

    model: str | None = option(f"{MODEL_HELP} (default: the bundled model)")
    revision: str | None = option("the Hub model's branch, tag or commit")
    encoding: str = encoding_option("a vector file or list")

    def open_vectors(self) -> "WordVectors":
        from glyph_hf.word_vectors import WordVectors

        return WordVectors.from_pretrained(
            self.model, revision=self.revision, encoding=self.encoding
        )


@dataclass(kw_only=True)
class QueryOptions(ModelOptions):
    """For a command that answers with a model's words."""

    top: int = top_option("how many words to print", 10)
    script: str | None = option(
        "of the answers (default: the query's, or the model's own if the query reads the same in "
        "both)",
        choices=("traditional", "simplified"),
    )


@dataclass(kw_only=True)
class ListOptions(Options):
    """For a command that reads a user's own list."""

    words: Path | None = option("more words: a list or a table", Path, metavar="FILE")
    column: str | None = option("which column of the table: a name, or a number from 1")
    sheet: str | None = option("which sheet of a workbook: a name, or a number from 1")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("column", "sheet"):
            if getattr(self, name) and not self.words:
                raise GlyphError(f"`{name}` goes with `words`")


@dataclass(kw_only=True)
class ErrorOptions(Options):
    """For a command that mends misspellings."""

    errors: str = option(
        "ocr expects look-alike characters, and typing sound-alikes (default any)",
        default="any",
        choices=("any", "ocr", "typing"),
    )
