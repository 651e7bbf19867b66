"""`glyph-hf export`."""

import math
from dataclasses import dataclass
from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import option

from .shared_options import ModelOptions

_OWN_FORMAT = "glyph-hf"


@dataclass(kw_only=True)
class ExportOptions(ModelOptions):
    format: str = option(
        "what to write",
        required=True,
        choices=("word2vec", "word2vec-binary", "sentence-transformers", "projector", _OWN_FORMAT),
    )
    output: str = option("a file for word2vec, else a folder", required=True)
    dtype: str = option(
        "for --format glyph-hf (default float32)",
        default="float32",
        choices=("float32", "float16", "int8"),
    )
    max_words: int | None = option("keep only the commonest words", int, range=(1, math.inf))
    overwrite: bool = option("replace an earlier export", bool, False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.format != _OWN_FORMAT and self.dtype != "float32":
            raise GlyphError("--dtype applies only to --format glyph-hf")


def run(options: ExportOptions) -> None:
    if options.format == _OWN_FORMAT:  # which may replace the model itself
        options.open_vectors().save_pretrained(
            options.output,
            dtype=options.dtype,
            max_words=options.max_words,
            overwrite=options.overwrite,
        )
    else:
        _check_output_is_not_the_model(options)
        options.open_vectors().export(
            options.output, options.format, max_words=options.max_words, overwrite=options.overwrite
        )


def _check_output_is_not_the_model(options: ExportOptions) -> None:
    output = Path(options.output).expanduser()
    if not (options.model and output.exists()):
        return
    if Path(options.model).expanduser().resolve() == output.resolve():
        raise GlyphError(f"{output} is the model to export; choose another `output`")
