"""Which files of a folder are the model or the dataset, and so may be uploaded."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from glyph_hf.hanzi.scripts import SCRIPTS
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import LEXICON_FILES, Lexicon
from glyph_hf.models.sentence_modules import SENTENCE_MODULES
from glyph_hf.models.storage import CONFIG_FILE, WEIGHTS_FILE, damaged
from glyph_hf.support.folders import held_files, is_among
from glyph_hf.vectors.exports import EXPORTED_FILES
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.privacy import identifiers_of
from glyph_hf.vectors.records import RECORD_FILE
from glyph_hf.vectors.remote_code import code_for, has_its_code

from .model_folder import MODEL_FILES, is_model

# What transformers' own `save_pretrained` may add.
_TRANSFORMERS_FILES = (
    "added_tokens.json",
    "special_tokens_map.json",
    "model.safetensors.index.json",
    "model-?????-of-?????.safetensors",
)
# What a loader would find beside a later model, and take for a part of it.
_LOADED_FILES = (
    CONFIG_FILE,
    WEIGHTS_FILE,
    RECORD_FILE,
    *_TRANSFORMERS_FILES,
    *SENTENCE_MODULES,
    *EXPORTED_FILES["sentence-transformers"],
)
_SPLITS = ("train", "validation", "test")
_PARQUET_FILES = [f"{script}/{split}.parquet" for script in SCRIPTS for split in _SPLITS]
DATASET_FILES = ["README.md", *_PARQUET_FILES]


class Upload(NamedTuple):
    kind: str  # model or dataset, as the Hub calls them
    files: dict[str, Path]  # by their names in the repository
    left_out: list[str]

    def outdates(self, names: Iterable[str]) -> list[str]:
        """Which of a repository's files are an earlier model's, and would be read with this one."""
        if self.kind != "model":
            return []
        unreplaced = set(names).difference(self.files)
        return sorted(name for name in unreplaced if is_among(name, _LOADED_FILES))


def upload_of(folder: Path) -> Upload:
    """Raises GlyphError if the folder is neither, or if uploading it would leak something."""
    kind, patterns = _kind_and_patterns(folder)
    held = list(held_files(folder))
    files = {name: folder / name for name in held if is_among(name, patterns)}
    for name in files:
        _check_is_no_link(folder, name)
    if kind == "model":
        _check_has_no_identifiers(folder)
        files |= _missing_code(folder)
    return Upload(kind, files, left_out=sorted(set(held).difference(files)))


def _kind_and_patterns(folder: Path) -> tuple[str, list[str]]:
    if is_model(folder):
        return "model", [*MODEL_FILES, *_TRANSFORMERS_FILES]
    if _is_export(folder):
        return "model", ["README.md", *EXPORTED_FILES["sentence-transformers"]]
    has_data = any((folder / name).is_file() for name in _PARQUET_FILES)
    if has_data and (folder / "README.md").is_file():
        return "dataset", DATASET_FILES
    raise GlyphError(f"{folder} is not a model or dataset of glyph-hf's; check the path")


def _is_export(folder: Path) -> bool:
    modules = folder / "modules.json"
    return modules.is_file() and b"StaticEmbedding" in modules.read_bytes()


def _missing_code(folder: Path) -> dict[str, Path]:
    """If the folder lacks any of its code, all comes from the package: releases do not mix."""
    try:
        if has_its_code(folder):
            return {}
    except (ValueError, AttributeError) as error:  # a config that is no JSON object
        raise damaged(folder, error) from None
    return {source.name: source for source in code_for(folder)}


def _check_has_no_identifiers(folder: Path) -> None:
    if _is_export(folder):
        lexicon = open_model(folder).lexicon
    elif (folder / LEXICON_FILES["vocab_file"]).is_file():
        lexicon = Lexicon.load(*(folder / name for name in LEXICON_FILES.values()))
    else:
        return
    if identifiers := identifiers_of(lexicon):
        raise GlyphError(
            f"{folder} has {len(identifiers):,} words that look like ID, phone or card numbers, so "
            "nothing was uploaded; `glyph-hf export` writes a copy without them"
        )


def _check_is_no_link(folder: Path, name: str) -> None:
    """The Hub's own cache is the exception: each file of a snapshot links to a blob."""
    if not (folder / name).is_symlink():
        return
    target = (folder / name).resolve()
    parent = folder.resolve().parent
    is_cached = parent.name == "snapshots" and target.parent == parent.parent / "blobs"
    if not is_cached:
        raise GlyphError(
            f"{folder / name} is a link to {target}, so nothing was uploaded; "
            "if that file belongs here, put a copy in the link's place"
        )
