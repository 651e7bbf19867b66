"""A model as a stock `StaticEmbedding` folder, for sentence-transformers and model2vec."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.hanzi.characters import is_common
from glyph_hf.models.normalization import HAN, HAN_CHARACTER
from glyph_hf.models.storage import WEIGHTS_FILE, write_json
from glyph_hf.support.linear_algebra import row_blocks
from glyph_hf.support.progress import logger

from .stored import StoredModel
from .text_encoder import TextEncoder
from .vector_files import WORDS_FILE

_UNKNOWN = "[UNK]"
_BYTES_PER_TOKEN = 42  # in the JSON files


def _unigram(counts: dict[str, int]) -> Any:
    """Scored by log frequency, which cuts as jieba's dictionary does."""
    from tokenizers import Tokenizer, models

    total = math.log(sum(counts.values()) + 1)
    scores = [(word, math.log(max(count, 1)) - total) for word, count in counts.items()]
    return Tokenizer(models.Unigram([(_UNKNOWN, -total), *scores], unk_id=0))


def _normalizer(model: StoredModel) -> Any:
    """One spelling for both scripts and letter cases, so that a word needs one row."""
    from sentencepiece import SentencePieceNormalizer, set_min_log_level
    from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec  # type: ignore[attr-defined]
    from tokenizers import Regex, normalizers

    set_min_log_level(1)  # it reports each table that it builds
    variants = SentencePieceNormalizer(
        norm_map=list(zip(*model.lexicon.rules.variants, strict=True))
    )
    table = NormalizerSpec.FromString(variants.serialized_normalizer_spec()).precompiled_charsmap
    closing_up = normalizers.Replace(Regex(f"(?<=[{HAN}]) +(?=[{HAN}])"), "")
    return normalizers.Sequence(
        [
            normalizers.NFKC(),
            *([] if model.lexicon.segmenter.keeps_spaces else [closing_up]),
            normalizers.Lowercase(),
            normalizers.Precompiled(table),
            normalizers.Replace(Regex(r"\A|[^\p{L}\p{N}+#.&-]+"), " "),
            # Marked at both ends, an unknown Latin word or number is not read as its letters.
            normalizers.Replace(Regex(r"(?<=[^a-z\d])(?=[a-z\d])|(?<=[a-z\d])(?![a-z\d])"), "_"),
        ]
    )


def _tokens(model: StoredModel, normalizer: Any) -> tuple[dict[str, str], Counter[str], int]:
    """Each token's word and count, and how many tokens come before the rare characters."""
    vocabulary, words, counts = model.lexicon.vocabulary, dict[str, str](), Counter[str]()

    def add(spellings: Iterable[str], uses: Iterable[int] = ()) -> None:
        for word, count in zip_longest(spellings, uses):
            token = normalizer.normalize_str(word).strip()
            words.setdefault(token, word)
            counts[token] += count or 0

    add(vocabulary.words, vocabulary.counts)
    aliases = [a for a in vocabulary.aliases if normalizer.normalize_str(a).strip() not in words]
    add(aliases, (vocabulary.counts[vocabulary.aliases[alias]] for alias in aliases))
    add(vocabulary.characters)
    needed = len(words)
    add(sorted(filter(HAN_CHARACTER.match, vocabulary.glyphs), key=is_common, reverse=True))
    return words, counts, needed


def write_static_embedding(model: StoredModel, folder: Path, name: Path) -> None:
    """Each token's row is all that its word adds to a text's vector."""
    from tokenizers import pre_tokenizers

    normalizer = _normalizer(model)
    words, counts, needed = _tokens(model, normalizer)
    # The rarest glyphs go if they would make it over twice the model's size in float32.
    budget = 2 * 4 * sum(tensor.size for tensor in model.tensors.values())
    size = max(needed, budget // (4 * model.dim + _BYTES_PER_TOKEN))
    if size < len(words):
        logger.info("left out the %s rarest characters, for size", f"{len(words) - size:,}")
    keys, encoder = list(words)[:size], TextEncoder(model)
    table = np.zeros((1 + len(keys), model.dim), np.float32)
    for rows in row_blocks(len(keys)):
        sums = encoder.word_rows([words[key] for key in keys[rows]])[0]
        table[1:][rows] = sums @ encoder.rule["text_projection"]
    tokenizer = _unigram({key: counts[key] for key in keys})
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizers.WhitespaceSplit()
    folder.mkdir()
    write_json(folder / WORDS_FILE, {"words": [words[key] for key in keys]})
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), encoding="utf-8")
    # Not float16, in which sentence-transformers normalises an empty text to NaN.
    save_file({"embedding.weight": table}, folder / WEIGHTS_FILE)
    kind = "sentence_transformers.models.StaticEmbedding"
    write_json(
        folder / "modules.json", [{"idx": 0, "name": "0", "path": "", "type": kind}], indent=2
    )
    # model2vec reads this file too, and would otherwise cut texts at 512 tokens.
    config = {"similarity_fn_name": "cosine", "max_length": None}
    write_json(folder / "config_sentence_transformers.json", config, indent=2)
