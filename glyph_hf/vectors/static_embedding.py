"""A model as a stock `StaticEmbedding` folder, for sentence-transformers and model2vec."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.hanzi.tables import is_common
from glyph_hf.linear_algebra import row_blocks
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.models.storage import WEIGHTS_FILE, write_json
from glyph_hf.progress import logger

from .pooling import TextEncoder
from .stored import StoredModel, rarity_weights

_UNKNOWN = "[UNK]"
_BYTES_PER_TOKEN = 30  # in tokenizer.json


def spellings(model: StoredModel) -> dict[str, int]:
    """Other tools do not convert scripts, so a model with both gives each spelling a row."""
    lexicon = model.lexicon
    others = lexicon.simplified_index | lexicon.vocabulary.aliases
    return lexicon.index | {word: row for word, row in others.items() if word not in lexicon.index}


def _format_1_rows(model: StoredModel) -> Iterator[tuple[str, int, np.ndarray]]:
    """Every word weighted by rarity, then every other character."""
    vocabulary, rows = model.lexicon.vocabulary, spellings(model)
    weights = rarity_weights(vocabulary.counts)
    for word, row in rows.items():
        yield word, vocabulary.counts[row], model.words[row] * weights[row]
    characters = vocabulary.characters
    for c in dict.fromkeys(characters + vocabulary.glyphs + model.lexicon.simplify(characters)):
        if c not in rows and HAN_CHARACTER.match(c) and (vector := model.vector(c)) is not None:
            yield c, 1, vector


def _unigram(counts: dict[str, int]) -> Any:
    """Scored by log frequency, which cuts as jieba's dictionary does."""
    from tokenizers import Tokenizer, models

    total = math.log(sum(counts.values()) + 1)
    scores = [(word, math.log(max(count, 1)) - total) for word, count in counts.items()]
    return Tokenizer(models.Unigram([(_UNKNOWN, -total), *scores], unk_id=0))


def _format_1(model: StoredModel) -> tuple[Any, np.ndarray]:
    from tokenizers import Regex, normalizers, pre_tokenizers

    words, counts, vectors = zip(*_format_1_rows(model), strict=True)
    tokenizer = _unigram(dict(zip(words, counts, strict=True)))
    tokenizer.normalizer = normalizers.NFKC()
    # sentence-transformers would average punctuation in as the unknown token.
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[^\p{L}\p{N}+#.&-]+"), "removed")
    return tokenizer, np.pad(np.array(vectors, np.float32), [(1, 0), (0, 0)])


def _normalizer(model: StoredModel) -> Any:
    """One spelling for both scripts and letter cases, so that a word needs one row."""
    from sentencepiece import SentencePieceNormalizer
    from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec  # type: ignore[attr-defined]
    from tokenizers import Regex, normalizers

    variants = SentencePieceNormalizer(
        norm_map=list(zip(*model.lexicon.rules.variants, strict=True))
    )
    table = NormalizerSpec.FromString(variants.serialized_normalizer_spec()).precompiled_charsmap
    return normalizers.Sequence(
        [
            normalizers.NFKC(),
            normalizers.Lowercase(),
            normalizers.Precompiled(table),
            normalizers.Replace(Regex(r"\A|[^\p{L}\p{N}+#.&-]+"), " "),
            # Marked at both ends, an unknown Latin word or number is not read as its letters.
            normalizers.Replace(Regex(r"(?<=[^a-z\d])(?=[a-z\d])|(?<=[a-z\d])(?![a-z\d])"), "_"),
        ]
    )


def _stored_bytes(model: StoredModel) -> int:
    return sum(tensor.size for tensor in model.tensors.values()) * np.dtype(model.dtype).itemsize


def _by_text_rule(model: StoredModel) -> tuple[Any, np.ndarray]:
    """Each row is all that the word adds to a text's vector."""
    from tokenizers import pre_tokenizers

    vocabulary, normalizer = model.lexicon.vocabulary, _normalizer(model)
    rare = sorted(filter(HAN_CHARACTER.match, vocabulary.glyphs), key=is_common, reverse=True)
    words, counts, needed = dict[str, str](), Counter[str](), 0
    for listed, uses in (
        (vocabulary.words, vocabulary.counts),
        (vocabulary.characters, ()),
        (rare, ()),
    ):
        needed = len(words)
        for word, count in zip_longest(listed, uses):
            key = normalizer.normalize_str(word).strip()
            words.setdefault(key, word)
            counts[key] += count or 0
    # At most twice the model's size: in half precision if need be, then without the rarest glyphs.
    budget = 2 * _stored_bytes(model)
    dtype = np.dtype("f4" if len(words) * (4 * model.dim + _BYTES_PER_TOKEN) <= budget else "f2")
    size = max(needed, budget // (dtype.itemsize * model.dim + _BYTES_PER_TOKEN))
    if size < len(words):
        logger.info("left out the %s rarest characters, for size", f"{len(words) - size:,}")
    keys, encoder = list(words)[:size], TextEncoder(model)
    table = np.zeros((1 + len(keys), model.dim), np.float32)
    for rows in row_blocks(len(keys)):
        sums = encoder.word_rows([words[key] for key in keys[rows]])[0]
        table[1:][rows] = sums @ encoder.rule["text_projection"]
    if dtype == np.float16:  # only directions count, so a common scale keeps it in range
        table /= max(table.max(), -table.min(), 1e-30)
    tokenizer = _unigram({key: counts[key] for key in keys})
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizers.WhitespaceSplit()
    return tokenizer, table.astype(dtype)


def write_static_embedding(model: StoredModel, folder: Path, name: Path) -> None:
    tokenizer, table = (_format_1 if model.lexicon.vocabulary.offsets is None else _by_text_rule)(
        model
    )
    folder.mkdir()
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), encoding="utf-8")
    save_file({"embedding.weight": table}, folder / WEIGHTS_FILE)
    kind = "sentence_transformers.models.StaticEmbedding"
    write_json(
        folder / "modules.json", [{"idx": 0, "name": "0", "path": "", "type": kind}], indent=2
    )
    config = {"similarity_fn_name": "cosine"}
    write_json(folder / "config_sentence_transformers.json", config, indent=2)
