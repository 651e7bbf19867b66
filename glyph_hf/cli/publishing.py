"""The commands that hand models and test sets to other tools, or to the Hub."""

from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.inert_text import one_line

from . import arguments as common
from .arguments import Arguments, Parser, Run, add_choice, add_switch

_FORMATS = "word2vec word2vec-binary sentence-transformers projector glyph-hf"


def export(parser: Parser) -> Run:
    common.add_model(parser)
    add_choice(parser, "--format", _FORMATS, "what to write", required=True)
    parser.add_argument("--output", required=True, help="a file for word2vec, else a folder")
    add_choice(
        parser, "--dtype", "float32 float16 int8", "for --format glyph-hf", default="float32"
    )
    parser.add_argument("--max-words", type=common.positive, help="keep only the commonest words")
    add_switch(parser, "--overwrite", "replace an earlier export")

    def run(arguments: Arguments) -> None:
        if arguments.format != "glyph-hf" and arguments.dtype != "float32":
            raise GlyphError("--dtype applies only to --format glyph-hf")
        source, output = (
            Path(name or "").expanduser() for name in (arguments.model, arguments.output)
        )
        is_source = arguments.model and output.exists() and source.resolve() == output.resolve()
        if is_source and arguments.format != "glyph-hf":
            raise GlyphError(f"{output} is the model to export; choose another `output`")
        vectors = common.open_vectors(arguments)
        shared = {"max_words": arguments.max_words, "overwrite": arguments.overwrite}
        if arguments.format == "glyph-hf":
            vectors.save_pretrained(arguments.output, dtype=arguments.dtype, **shared)
        else:
            vectors.export(arguments.output, arguments.format, **shared)

    return run


def push(parser: Parser) -> Run:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("repository", metavar="REPO")
    add_switch(parser, "--public", "make a new repository public, not private")
    add_switch(parser, "--private", "refuse a repository that exists and is public")

    def run(arguments: Arguments) -> None:
        from glyph_hf.publishing.hub import privacy, push_folder

        private = privacy(arguments.private or None, arguments.public)
        print(push_folder(arguments.folder.expanduser(), arguments.repository, private))

    return run


def datasets(parser: Parser) -> Run:
    parser.add_argument("names", nargs="*", metavar="NAME", type=str.lower, help="default: all")
    parser.add_argument("--output-dir", type=Path, required=True, help="gets a folder for each set")
    add_switch(parser, "--overwrite", "replace earlier copies")
    parser.add_argument(
        "--push-to-hub", metavar="REPO", help="for one set, REPO; for several, REPO-NAME each"
    )
    add_switch(parser, "--public", "some sets state no licence, so the default is private")

    def run(arguments: Arguments) -> None:
        from glyph_hf.evaluation.sets import SETS
        from glyph_hf.publishing.dataset_repositories import write_repositories
        from glyph_hf.publishing.hub import check_can_push, push_folder

        names, repository = list(dict.fromkeys(arguments.names or SETS)), arguments.push_to_hub
        if repository:
            check_can_push(repository)
        write_repositories(names, arguments.output_dir, arguments.overwrite)
        for name in names:
            place = arguments.output_dir / name
            if repository:
                target = repository if len(names) == 1 else f"{repository}-{name}"
                place = push_folder(place, target, not arguments.public)
            print(one_line(place))

    return run
