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
        "an account, which gets ACCOUNT/NAME for each set; or OWNER/REPO", metavar="ACCOUNT"
    )
    public: bool = option("some sets state no licence, so the default is private", bool, False)


def run(options: DatasetsOptions) -> None:
    from glyph_hf.evaluation.sets import SETS
    from glyph_hf.publishing.dataset_repositories import write_repositories
    from glyph_hf.publishing.hub import check_can_push, push_folder

    names = list(dict.fromkeys(name.lower() for name in options.names or SETS))
    target = options.push_to_hub
    if target:
        check_can_push(_repository(target, names[0], len(names)))
    write_repositories(names, options.output_dir, options.overwrite)
    for name in names:
        folder = options.output_dir / name
        if target:
            repository = _repository(target, name, len(names))
            print(one_line(push_folder(folder, repository, private=not options.public)))
        else:
            print(one_line(folder))


def _repository(target: str, name: str, set_count: int) -> str:
    owner, _, repository = target.partition("/")
    if not repository:
        return f"{owner}/{name}"
    return target if set_count == 1 else f"{target}-{name}"
