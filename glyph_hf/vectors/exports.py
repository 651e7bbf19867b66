"""Writing a model's vocabulary in other tools' formats."""

import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.corpus.text_files import create_bytes
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.models.storage import WEIGHTS_FILE, write_json
from glyph_hf.progress import logger

from .stored import StoredModel, rarity_weights

_SEPARATORS = re.compile("[ \t\r\n]")


def _spellings(model: StoredModel) -> dict[str, int]:
    """Other tools do not convert scripts, so a model with both gives each spelling a row."""
    lexicon = model.lexicon
    return lexicon.index | {
        word: row for word, row in lexicon.simplified_index.items() if word not in lexicon.index
    }


def _unspaced(model: StoredModel) -> dict[str, int]:
    spellings = _spellings(model)
    rows = {_SEPARATORS.sub("_", word): row for word, row in spellings.items()}
    if len(rows) < len(spellings):
        raise GlyphError(
            "two words differ only by a space and an underscore, "
            "which this format cannot tell apart"
        )
    if changed := len(rows.keys() - spellings.keys()):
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
            file.write(
                f"{word} ".encode()
                + (vector.astype("<f4").tobytes() if binary else _numbers(vector, " ").encode())
                + b"\n"
            )


def _write_projector(model: StoredModel, folder: Path, name: Path) -> None:
    folder.mkdir()
    rows = _unspaced(model)
    with (folder / "vectors.tsv").open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(_numbers(model.words[row], "\t") + "\n" for row in rows.values())
    (folder / "metadata.tsv").write_bytes("".join(word + "\n" for word in rows).encode())
    config = 'embeddings { tensor_path: "vectors.tsv" metadata_path: "metadata.tsv" }'
    (folder / "projector_config.pbtxt").write_text(config, encoding="utf-8")


def _static_rows(model: StoredModel) -> Iterator[tuple[str, int, np.ndarray]]:
    """Every word weighted by rarity, as `encode` weighs it, then every other character."""
    vocabulary, spellings = model.lexicon.vocabulary, _spellings(model)
    weights = rarity_weights(vocabulary.counts)
    for word, row in spellings.items():
        yield word, vocabulary.counts[row], model.words[row] * weights[row]
    others = dict.fromkeys(
        vocabulary.characters + vocabulary.glyphs + model.lexicon.simplify(vocabulary.characters)
    )
    for character in others:
        if (
            character not in spellings
            and HAN_CHARACTER.match(character)
            and (vector := model.vector(character)) is not None
        ):
            yield character, 1, vector


def _write_static_embedding(model: StoredModel, folder: Path, name: Path) -> None:
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

    words, counts, vectors = zip(*_static_rows(model), strict=True)
    total = math.log(sum(counts) + 1)
    scores = [
        (word, math.log(max(count, 1)) - total) for word, count in zip(words, counts, strict=True)
    ]
    tokenizer = Tokenizer(models.Unigram([("[UNK]", -total), *scores], unk_id=0))
    tokenizer.normalizer = normalizers.NFKC()
    # sentence-transformers would average punctuation in as the unknown token.
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[^\p{L}\p{N}+#.&-]+"), "removed")
    folder.mkdir()
    tokenizer.save(str(folder / "tokenizer.json"))
    table = np.pad(np.array(vectors, np.float32), [(1, 0), (0, 0)])
    save_file({"embedding.weight": table}, folder / WEIGHTS_FILE)
    module = {
        "idx": 0,
        "name": "0",
        "path": "",
        "type": "sentence_transformers.models.StaticEmbedding",
    }
    write_json(folder / "modules.json", [module], indent=2)
    write_json(
        folder / "config_sentence_transformers.json", {"similarity_fn_name": "cosine"}, indent=2
    )


# Each takes the model, the path to write, and the path that it will have.
WRITERS: dict[str, Callable[[StoredModel, Path, Path], None]] = {
    "word2vec": _write_word2vec,
    "word2vec-binary": lambda model, path, name: _write_word2vec(model, path, name, binary=True),
    "sentence-transformers": _write_static_embedding,
    "projector": _write_projector,
}
