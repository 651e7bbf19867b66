"""A model as a stock `StaticEmbedding` folder, for sentence-transformers and model2vec."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.hanzi.characters import is_common
from glyph_hf.models.normalization import HAN, HAN_CHARACTER
from glyph_hf.models.storage import WEIGHTS_FILE, map_tensors, read_json, write_json
from glyph_hf.models.upgrade import words_of_earlier_export
from glyph_hf.support.linear_algebra import row_blocks
from glyph_hf.support.progress import logger

from .stored import StoredModel

WORDS_FILE = "words.json"  # the tokens as people spell them
_TABLE = "embedding.weight"
_UNKNOWN = "[UNK]"  # has the table's first row
_BYTES_PER_FLOAT = 4
_BYTES_PER_TOKEN = 42  # in the JSON files
_LARGEST_SIZE_RATIO = 2  # of the export to the model in float32; the rarest glyphs go to keep it


class _Tokens(NamedTuple):
    words: dict[str, str]  # for each token, the commonest word that is normalised to it
    counts: Counter[str]
    needed: int  # so many come first, and the rest are rare characters that only have a glyph


def write_static_embedding(model: StoredModel, folder: Path, final_path: Path) -> None:
    """Each token's row is all that its word adds to a text's vector."""
    normalizer = _normalizer(model)
    tokens = _tokens(model, normalizer)
    kept = _tokens_that_fit(model, tokens)
    words = [tokens.words[token] for token in kept]
    tokenizer = _tokenizer({token: tokens.counts[token] for token in kept}, normalizer)
    folder.mkdir()
    write_json(folder / WORDS_FILE, {"words": words})
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), encoding="utf-8")
    save_file({_TABLE: _table(model, words)}, folder / WEIGHTS_FILE)
    kind = "sentence_transformers.models.StaticEmbedding"
    modules = [{"idx": 0, "name": "0", "path": "", "type": kind}]
    write_json(folder / "modules.json", modules, indent=2)
    # model2vec reads this file too, and would otherwise cut texts at 512 tokens.
    config = {"similarity_fn_name": "cosine", "max_length": None}
    write_json(folder / "config_sentence_transformers.json", config, indent=2)


def read_static_embedding(folder: Path) -> tuple[list[str], np.ndarray]:
    """The words and their rows."""
    if (folder / WORDS_FILE).is_file():
        words = read_json(folder / WORDS_FILE)["words"]
    else:
        words = words_of_earlier_export(read_json(folder / "tokenizer.json"))
    return words, map_tensors(folder / WEIGHTS_FILE)[_TABLE][1:]


def _normalizer(model: StoredModel) -> Any:
    """One spelling for both scripts and letter cases, so that a word needs one row."""
    from tokenizers import Regex, normalizers

    steps: list[Any] = [normalizers.NFKC()]
    if not model.lexicon.segmenter.keeps_spaces:
        steps.append(normalizers.Replace(Regex(f"(?<=[{HAN}]) +(?=[{HAN}])"), ""))
    steps += [
        normalizers.Lowercase(),
        normalizers.Precompiled(_compiled_variants(model)),
        # A space at the start, and in place of whatever cannot be part of a word.
        normalizers.Replace(Regex(r"\A|[^\p{L}\p{N}+#.&-]+"), " "),
        # Marked at both ends, an unknown Latin word or number is not read as its letters.
        normalizers.Replace(Regex(r"(?<=[^a-z\d])(?=[a-z\d])|(?<=[a-z\d])(?![a-z\d])"), "_"),
    ]
    return normalizers.Sequence(steps)


def _compiled_variants(model: StoredModel) -> bytes:
    """The table that folds each character's variants, in SentencePiece's form."""
    from sentencepiece import SentencePieceNormalizer, set_min_log_level
    from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec  # type: ignore[attr-defined]

    set_min_log_level(1)  # it reports each table that it builds
    variants = list(zip(*model.lexicon.rules.variants, strict=True))
    specification = SentencePieceNormalizer(norm_map=variants).serialized_normalizer_spec()
    return NormalizerSpec.FromString(specification).precompiled_charsmap


def _tokens(model: StoredModel, normalizer: Any) -> _Tokens:
    vocabulary = model.lexicon.vocabulary
    words: dict[str, str] = {}
    counts = Counter[str]()

    def token_of(word: str) -> str:
        return normalizer.normalize_str(word).strip()

    def add(word_counts: Iterable[tuple[str, int]]) -> None:
        for word, count in word_counts:
            token = token_of(word)
            words.setdefault(token, word)
            counts[token] += count

    add(zip(vocabulary.words, vocabulary.counts, strict=True))
    new_aliases = [alias for alias in vocabulary.aliases if token_of(alias) not in words]
    add((alias, vocabulary.counts[vocabulary.aliases[alias]]) for alias in new_aliases)
    add((character, 0) for character in vocabulary.characters)
    needed = len(words)
    glyphs = filter(HAN_CHARACTER.match, vocabulary.glyphs)
    add((character, 0) for character in sorted(glyphs, key=is_common, reverse=True))
    return _Tokens(words, counts, needed)


def _tokens_that_fit(model: StoredModel, tokens: _Tokens) -> list[str]:
    model_bytes = _BYTES_PER_FLOAT * sum(tensor.size for tensor in model.tensors.values())
    token_bytes = _BYTES_PER_FLOAT * model.dim + _BYTES_PER_TOKEN
    room = max(tokens.needed, _LARGEST_SIZE_RATIO * model_bytes // token_bytes)
    left_out = len(tokens.words) - room
    if left_out > 0:
        logger.info("left out the %s rarest characters, for size", f"{left_out:,}")
    return list(tokens.words)[:room]


def _tokenizer(counts: dict[str, int], normalizer: Any) -> Any:
    """Tokens are scored by their log frequency, which cuts as jieba's dictionary does."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    log_total = math.log(sum(counts.values()) + 1)
    scores = [(token, math.log(max(count, 1)) - log_total) for token, count in counts.items()]
    tokenizer = Tokenizer(models.Unigram([(_UNKNOWN, -log_total), *scores], unk_id=0))
    tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return tokenizer


def _table(model: StoredModel, words: list[str]) -> np.ndarray:
    from .text_encoder import TextEncoder  # SciPy takes a while to import

    encoder = TextEncoder(model)
    # Not float16, in which sentence-transformers normalises an empty text to NaN.
    table = np.zeros((1 + len(words), model.dim), np.float32)
    word_rows = table[1:]
    for block in row_blocks(len(words)):
        word_rows[block] = encoder.word_rows(words[block]).rows @ encoder.rule["text_projection"]
    return table
