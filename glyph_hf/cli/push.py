import argparse
from pathlib import Path

from glyph_hf.models.errors import GlyphError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("repository", metavar="REPO")
    parser.add_argument("--private", action="store_true", help="make a new repository private")
    parser.add_argument("--public", action="store_true", help="make a new repository public")


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.publishing.hub import push_folder
    from glyph_hf.publishing.output import is_model

    folder = arguments.folder
    if is_model(folder) or (folder / "modules.json").is_file():
        private = arguments.private or (False if arguments.public else None)
        print(push_folder(folder, arguments.repository, private))
    elif (folder / "README.md").is_file() and any(folder.glob("**/*.parquet")):
        print(
            push_folder(
                folder, arguments.repository, arguments.private or not arguments.public, "dataset"
            )
        )
    else:
        raise GlyphError(
            f"{folder} is not a model or dataset folder that glyph-hf wrote; check the path"
        )
