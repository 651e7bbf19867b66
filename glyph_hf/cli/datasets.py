"""`glyph-hf datasets`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from glyph_hf.support.inert_text import one_line
from glyph_hf.support.options import Options, option


@dataclass(kw_only=True)
class DatasetsOptions(Options):
    names: Sequence[str] = option(
        "default: all", default=(), many=True, positional=True, metavar="NAME"
    )
    output_dir: Path = option("gets a folder for each set", Path, required=True)
    overwrite: bool = option("replace earlier copies", bool, False)
    push_to_hub: str | None = option(
        "for one set, REPO; for several, REPO-NAME each", metavar="REPO"
    )
    public: bool = option("some sets state no licence, so the default is private", bool, False)


def run(options: DatasetsOptions) -> None:
    from glyph_hf.evaluation.sets import SETS
    from glyph_hf.publishing.dataset_repositories import write_repositories
    from glyph_hf.publishing.hub import check_can_push, push_folder

    names = list(dict.fromkeys(name.lower() for name in options.names or SETS))
    if options.push_to_hub:
        check_can_push(options.push_to_hub)
    write_repositories(names, options.output_dir, options.overwrite)
    for name in names:
        folder = options.output_dir / name
        if options.push_to_hub:
            repository = options.push_to_hub if len(names) == 1 else f"{options.push_to_hub}-{name}"
            print(one_line(push_folder(folder, repository, private=not options.public)))
        else:
            print(one_line(folder))
