import argparse

from glyph_hf.models.errors import GlyphError

from .arguments import add_model, open_vectors, positive

_FORMATS = ("word2vec", "word2vec-binary", "sentence-transformers", "projector", "glyph-hf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--format", required=True, choices=_FORMATS)
    parser.add_argument("--output", required=True, help="a file for word2vec, else a folder")
    parser.add_argument(
        "--dtype",
        choices=("float32", "float16", "int8"),
        default="float32",
        help="for --format glyph-hf",
    )
    parser.add_argument("--max-words", type=positive, help="keep only the commonest words")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier export")


def run(arguments: argparse.Namespace) -> None:
    shared = {"max_words": arguments.max_words, "overwrite": arguments.overwrite}
    if arguments.format == "glyph-hf":
        open_vectors(arguments).save_pretrained(arguments.output, dtype=arguments.dtype, **shared)
    elif arguments.dtype != "float32":
        raise GlyphError("--dtype applies only to --format glyph-hf")
    else:
        open_vectors(arguments).export(arguments.output, arguments.format, **shared)
