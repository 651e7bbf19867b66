import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", type=str.lower, help="default: every test set"
    )
    parser.add_argument("--output-dir", type=Path, required=True, help="gets a folder for each set")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier copies")
    parser.add_argument(
        "--push-to-hub", metavar="REPO", help="for one set, REPO; for several, REPO-NAME each"
    )
    parser.add_argument(
        "--public",
        action="store_true",
        help="some sets state no licence, so the default is private",
    )


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.evaluation.sets import SETS
    from glyph_hf.publishing.dataset_repositories import write_repositories
    from glyph_hf.publishing.hub import check_can_push, push_folder

    names, repository = list(dict.fromkeys(arguments.names or SETS)), arguments.push_to_hub
    if repository:
        check_can_push(repository)
    write_repositories(names, arguments.output_dir, arguments.overwrite)
    for name in names:
        folder = arguments.output_dir / name
        target = repository if len(names) == 1 else f"{repository}-{name}"
        print(
            push_folder(folder, target, not arguments.public, "dataset") if repository else folder
        )
