"""`glyph-hf push`."""

from dataclasses import dataclass
from pathlib import Path

from glyph_hf.support.options import Options, option


@dataclass(kw_only=True)
class PushOptions(Options):
    folder: Path = option("a model or dataset", Path, required=True, positional=True, metavar="DIR")
    repository: str = option("OWNER/NAME", required=True, positional=True, metavar="REPO")
    public: bool = option("make a new repository public, not private", bool, False)
    private: bool | None = option("refuse a repository that exists and is public", bool)


def run(options: PushOptions) -> None:
    from glyph_hf.publishing.hub import private_setting, push_folder

    private = private_setting(options.private, options.public)
    print(push_folder(options.folder.expanduser(), options.repository, private))
