"""Writing a model's vocabulary in other tools' formats."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from glyph_hf.io.text_files import create_bytes
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import WEIGHTS_FILE
from glyph_hf.support.inert_text import without_formula
from glyph_hf.support.progress import logger

from .static_embedding import write_static_embedding
from .stored import StoredModel
from .vector_files import WORDS_FILE

_SEPARATORS = re.compile("[ \t\r\n]")


def _spelled_rows(model: StoredModel) -> dict[str, int]:
    """Other tools do not convert scripts, so a model with both gives each spelling a row."""
    lexicon, rows = model.lexicon, dict(model.lexicon.index)
    for row in range(len(rows) * lexicon.vocabulary.both_scripts):
        for spelling in model.spellings.of_row(row):
            if spelling not in rows:
                found = lexicon.find(spelling)
                rows[spelling] = row if found is None else found
    return rows


def _unspaced(model: StoredModel) -> dict[str, int]:
    known = _spelled_rows(model)
    rows = {_SEPARATORS.sub("_", word): row for word, row in known.items()}
    if len(rows) < len(known):
        raise GlyphError(
            "two words differ only by a space and an underscore, "
            "which this format cannot tell apart"
        )
    if changed := len(rows.keys() - known.keys()):
        logger.warning("%d words have spaces, which are written as underscores", changed)
    return rows


def _numbers(vector: np.ndarray, separator: str) -> str:
    # Nine significant digits bring every float32 back exactly.
    return separator.join(["%.9g"] * len(vector)) % tuple(vector.tolist())


def _write_word2vec(model: StoredModel, path: Path, name: Path, binary: bool = False) -> None:
    rows = _unspaced(model)
    with create_bytes(path, like=name) as file:
        file.write(f"{len(rows)} {model.dim}\n".encode())
        for word, row in rows.items():
            vector = model.words[row]
            values = vector.astype("<f4").tobytes() if binary else _numbers(vector, " ").encode()
            file.write(f"{word} ".encode() + values + b"\n")


def _write_projector(model: StoredModel, folder: Path, name: Path) -> None:
    folder.mkdir()
    rows = _unspaced(model)
    with (folder / "vectors.tsv").open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(_numbers(model.words[row], "\t") + "\n" for row in rows.values())
    labels = "".join(without_formula(word) + "\n" for word in rows)
    (folder / "metadata.tsv").write_bytes(labels.encode())
    config = 'embeddings { tensor_path: "vectors.tsv" metadata_path: "metadata.tsv" }'
    (folder / "projector_config.pbtxt").write_text(config, encoding="utf-8")


# Each takes the model, the path to write, and the path that it will have.
WRITERS: dict[str, Callable[[StoredModel, Path, Path], None]] = {
    "word2vec": _write_word2vec,
    "word2vec-binary": lambda model, path, name: _write_word2vec(model, path, name, binary=True),
    "sentence-transformers": write_static_embedding,
    "projector": _write_projector,
}
# What an export that is a folder consists of, beside its card.
EXPORTED_FILES = {
    "sentence-transformers": (
        "modules.json",
        "config_sentence_transformers.json",
        "tokenizer.json",
        WEIGHTS_FILE,
        WORDS_FILE,
    ),
    "projector": ("vectors.tsv", "metadata.tsv", "projector_config.pbtxt"),
}
