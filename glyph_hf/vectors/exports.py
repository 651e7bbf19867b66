"""Writing a model's vocabulary in other tools' formats, and reading back those that are folders."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from glyph_hf.io.text_files import create_bytes
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import CONFIG_FILE, WEIGHTS_FILE, damaged
from glyph_hf.support.inert_text import with_formula, without_formula
from glyph_hf.support.progress import logger

from .static_embedding import WORDS_FILE, read_static_embedding, write_static_embedding
from .stored import StoredModel, word_table
from .vector_files import imported_model

_SEPARATORS = re.compile("[ \t\r\n]")


def _rows_by_spelling(model: StoredModel) -> dict[str, int]:
    """Other tools do not convert scripts, so a model with both gives each spelling a row."""
    lexicon = model.lexicon
    rows = dict(lexicon.index)
    if not lexicon.vocabulary.both_scripts:
        return rows
    for row in range(len(lexicon.index)):
        for spelling in model.spellings.of_row(row):
            if spelling not in rows:
                looked_up = lexicon.find(spelling)
                rows[spelling] = row if looked_up is None else looked_up
    return rows


def _rows_without_spaces(model: StoredModel) -> dict[str, int]:
    spelled = _rows_by_spelling(model)
    rows = {_SEPARATORS.sub("_", word): row for word, row in spelled.items()}
    if len(rows) < len(spelled):
        raise GlyphError(
            "two words differ only by a space and an underscore, "
            "which this format cannot tell apart"
        )
    if changed := len(rows.keys() - spelled.keys()):
        logger.warning("%d words have spaces, which are written as underscores", changed)
    return rows


def _as_text(vector: np.ndarray, separator: str) -> str:
    # Nine significant digits bring every float32 back exactly.
    template = separator.join(["%.9g"] * len(vector))
    return template % tuple(vector.tolist())


def _write_word2vec(model: StoredModel, path: Path, final_path: Path, binary: bool = False) -> None:
    rows = _rows_without_spaces(model)
    with create_bytes(path, like=final_path) as file:
        file.write(f"{len(rows)} {model.dim}\n".encode())
        for word, row in rows.items():
            vector = model.words[row]
            values = vector.astype("<f4").tobytes() if binary else _as_text(vector, " ").encode()
            file.write(f"{word} ".encode() + values + b"\n")


def _write_projector(model: StoredModel, folder: Path, final_path: Path) -> None:
    folder.mkdir()
    rows = _rows_without_spaces(model)
    with (folder / "vectors.tsv").open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(_as_text(model.words[row], "\t") + "\n" for row in rows.values())
    labels = "".join(without_formula(word) + "\n" for word in rows)
    (folder / "metadata.tsv").write_bytes(labels.encode())
    config = 'embeddings { tensor_path: "vectors.tsv" metadata_path: "metadata.tsv" }'
    (folder / "projector_config.pbtxt").write_text(config, encoding="utf-8")


def _read_projector(folder: Path) -> tuple[list[str], np.ndarray]:
    labels = (folder / "metadata.tsv").read_bytes().decode().split("\n")[:-1]
    table = np.loadtxt(folder / "vectors.tsv", np.float32, delimiter="\t", ndmin=2)
    return list(map(with_formula, labels)), table


def read_exported_folder(folder: Path) -> StoredModel | None:
    """The words of a projector or sentence-transformers export; None for any other folder."""
    try:
        if (folder / "vectors.tsv").is_file():
            words, table = _read_projector(folder)
        elif (folder / "modules.json").is_file() and not (folder / CONFIG_FILE).exists():
            words, table = read_static_embedding(folder)
        else:
            return None
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from None
    if len(words) != len(table):
        raise damaged(folder, "its words and vectors differ in number")
    return imported_model(words, word_table(table))


# Each takes the model, the draft's path to write at, and the path that the export will have.
WRITERS: dict[str, Callable[[StoredModel, Path, Path], None]] = {
    "word2vec": _write_word2vec,
    "word2vec-binary": partial(_write_word2vec, binary=True),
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
