"""A model as a stock `StaticEmbedding` folder, for sentence-transformers and model2vec."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.hanzi.characters import is_common
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.models.storage import WEIGHTS_FILE, map_tensors, read_json, write_json
from glyph_hf.models.upgrade import words_of_earlier_export
from glyph_hf.support.linear_algebra import row_blocks
from glyph_hf.support.progress import logger

from .stock_tokenizer import WordScores, spelling_tokens, stock_normalizer, stock_tokenizer
from .stored import StoredModel

WORDS_FILE = "words.json"  # the tokens as people spell them
_TABLE = "embedding.weight"
_BYTES_PER_FLOAT = 4
_BYTES_PER_TOKEN = 42  # in the JSON files
_LARGEST_SIZE_RATIO = 2  # of the export to the model in float32; the rarest glyphs go to keep it


class _Tokens(NamedTuple):
    words: dict[str, str]  # for each token, the commonest word that is normalised to it
    scores: dict[str, float]
    needed: int  # so many come first, and the rest are rare characters that only have a glyph


def write_static_embedding(model: StoredModel, folder: Path, final_path: Path) -> None:
    """Each token's row is all that its word adds to a text's vector."""
    normalizer = stock_normalizer(model.lexicon)
    tokens = _tokens(model, normalizer)
    kept = _tokens_that_fit(model, tokens)
    words = [tokens.words[token] for token in kept]
    scores = {token: tokens.scores[token] for token in kept}
    spelling = spelling_tokens(model.lexicon)
    tokenizer = stock_tokenizer(scores, list(spelling), normalizer)
    folder.mkdir()
    write_json(folder / WORDS_FILE, {"words": words, "spelling_rows": len(spelling)})
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), encoding="utf-8")
    save_file({_TABLE: _table(model, words, spelling.values())}, folder / WEIGHTS_FILE)
    kind = "sentence_transformers.models.StaticEmbedding"
    modules = [{"idx": 0, "name": "0", "path": "", "type": kind}]
    write_json(folder / "modules.json", modules, indent=2)
    # model2vec reads this file too, and would otherwise cut texts at 512 tokens.
    config = {"similarity_fn_name": "cosine", "max_length": None}
    write_json(folder / "config_sentence_transformers.json", config, indent=2)


def read_static_embedding(folder: Path) -> tuple[list[str], np.ndarray]:
    """The words and their rows."""
    table = map_tensors(folder / WEIGHTS_FILE)[_TABLE][1:]
    if not (folder / WORDS_FILE).is_file():
        return words_of_earlier_export(read_json(folder / "tokenizer.json")), table
    listed = read_json(folder / WORDS_FILE)
    return listed["words"], table[: len(table) - listed.get("spelling_rows", 0)]


def _tokens(model: StoredModel, normalizer: Any) -> _Tokens:
    vocabulary = model.lexicon.vocabulary
    word_scores = WordScores(model.lexicon)
    words: dict[str, str] = {}
    scores: dict[str, float] = {}

    def token_of(word: str) -> str:
        return normalizer.normalize_str(word).strip()

    def add(word_counts: Iterable[tuple[str, int]]) -> None:
        for word, count in word_counts:
            token = token_of(word)
            words.setdefault(token, word)
            scores[token] = max(scores.get(token, -math.inf), word_scores.of(word, count))

    add(zip(vocabulary.words, vocabulary.counts, strict=True))
    add((alias, vocabulary.counts[row]) for alias, row in vocabulary.aliases.items())
    add((character, 0) for character in vocabulary.characters)
    needed = len(words)
    glyphs = filter(HAN_CHARACTER.match, vocabulary.glyphs)
    add((character, 0) for character in sorted(glyphs, key=is_common, reverse=True))
    return _Tokens(words, scores, needed)


def _tokens_that_fit(model: StoredModel, tokens: _Tokens) -> list[str]:
    model_bytes = _BYTES_PER_FLOAT * sum(
        math.prod(model.tensors.shape(name)) for name in model.tensors
    )
    token_bytes = _BYTES_PER_FLOAT * model.dim + _BYTES_PER_TOKEN
    room = max(tokens.needed, _LARGEST_SIZE_RATIO * model_bytes // token_bytes)
    left_out = len(tokens.words) - room
    if left_out > 0:
        logger.info("left out the %s rarest characters, for size", f"{left_out:,}")
    return list(tokens.words)[:room]


def _table(model: StoredModel, words: list[str], spelling: Iterable[list[int]]) -> np.ndarray:
    """Rows for the unknown token, for the words, and for these lists of subwords."""
    from .text_encoder import TextEncoder  # llvmlite takes a while to import

    encoder = TextEncoder(model)
    projection = model.tensors["text_projection"]
    spelling_rows = encoder.subword_rows(list(spelling)) @ projection
    # Not float16, in which sentence-transformers normalises an empty text to NaN.
    table = np.zeros((1 + len(words) + len(spelling_rows), model.dim), np.float32)
    word_rows = table[1 : 1 + len(words)]
    for block in row_blocks(len(words)):
        word_rows[block] = encoder.word_rows(words[block]).rows @ projection
    table[1 + len(words) :] = spelling_rows
    return table
