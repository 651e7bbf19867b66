"""Which files of a folder are the model or the dataset, and so may be uploaded."""

from pathlib import Path
from typing import NamedTuple

from glyph_hf.hanzi.scripts import SCRIPTS
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import FILES, Lexicon
from glyph_hf.support.folders import held_files, is_among
from glyph_hf.vectors.exports import EXPORTED_FILES
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.privacy import identifiers_of

from .model_folder import MODEL_FILES, is_model

# What transformers' own `save_pretrained` may add.
_TRANSFORMERS_FILES = (
    "added_tokens.json",
    "special_tokens_map.json",
    "model.safetensors.index.json",
    "model-?????-of-?????.safetensors",
)
_SPLITS = ("train", "validation", "test")
_PARQUET_FILES = [f"{script}/{split}.parquet" for script in SCRIPTS for split in _SPLITS]
DATASET_FILES = ["README.md", *_PARQUET_FILES]


class Upload(NamedTuple):
    kind: str  # model or dataset, as the Hub calls them
    files: list[str]
    left_out: list[str]


def upload_of(folder: Path) -> Upload:
    """Raises GlyphError if the folder is neither, or if uploading it would leak something."""
    kind, own = _kind_and_patterns(folder)
    held = list(held_files(folder))
    files = [name for name in held if is_among(name, own)]
    for name in files:
        _check_is_no_link(folder, name)
    if kind == "model" and (lexicon := _lexicon(folder)) and (found := identifiers_of(lexicon)):
        raise GlyphError(
            f"{folder} has {len(found):,} words that look like ID, phone or card numbers, so "
            "nothing was uploaded; `glyph-hf export` writes a copy without them"
        )
    return Upload(kind, files, sorted(set(held).difference(files)))


def _kind_and_patterns(folder: Path) -> tuple[str, list[str]]:
    if is_model(folder):
        return "model", [*MODEL_FILES, *_TRANSFORMERS_FILES]
    if _is_export(folder):
        return "model", ["README.md", *EXPORTED_FILES["sentence-transformers"]]
    if (folder / "README.md").is_file() and any((folder / n).is_file() for n in _PARQUET_FILES):
        return "dataset", DATASET_FILES
    raise GlyphError(f"{folder} is not a model or dataset of glyph-hf's; check the path")


def _is_export(folder: Path) -> bool:
    modules = folder / "modules.json"
    return modules.is_file() and b"StaticEmbedding" in modules.read_bytes()


def _lexicon(folder: Path) -> Lexicon | None:
    if _is_export(folder):
        return open_model(folder).lexicon
    if (folder / FILES["vocab_file"]).is_file():
        return Lexicon.load(*(folder / name for name in FILES.values()))
    return None


def _check_is_no_link(folder: Path, name: str) -> None:
    """The Hub's own cache is the exception: each file of a snapshot links to a blob."""
    home, real = folder.resolve(), (folder / name).resolve()
    is_cached = home.parent.name == "snapshots" and real.parent == home.parent.parent / "blobs"
    if (folder / name).is_symlink() and not is_cached:
        raise GlyphError(
            f"{folder / name} is a link to {real}, so nothing was uploaded; "
            "if that file belongs here, put a copy in the link's place"
        )
