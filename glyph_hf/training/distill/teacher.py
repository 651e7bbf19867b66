"""A sentence-transformers model's vectors for words, cached a chunk at a time."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import map_tensors
from glyph_hf.support.devices import has_bfloat16
from glyph_hf.support.files import cache_dir, cached
from glyph_hf.support.progress import Progress
from glyph_hf.vectors.sentence_encoder import load_sentence_transformer

_CHUNK = 4096  # texts in one file of the cache, and so the most that a stopped run loses
_BATCH = 64
# Everyday words. A teacher that cannot spell most of them has not learned Chinese.
PROBE_WORDS = "医生 学校 电脑 经济 喜欢 吃饭 银行 飞机 问题 历史 音乐 朋友".split()  # noqa: SIM905


class Teacher:
    """A sentence-transformers model, by its Hub id or its folder."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._model = load_sentence_transformer(name, "teacher")

    def check_knows_chinese(self) -> "Teacher":
        if self.knows(PROBE_WORDS).mean() < 0.5:
            raise GlyphError(
                f"{self._name} knows almost no Chinese; "
                "try sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
            )
        return self

    def _token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        tokenizer = self._model.tokenizer
        if not texts:
            return []
        if hasattr(tokenizer, "encode_batch"):  # a static model has a bare `tokenizers` object
            encodings = tokenizer.encode_batch(list(texts), add_special_tokens=False)
            return [encoding.ids for encoding in encodings]
        return tokenizer(list(texts), add_special_tokens=False)["input_ids"]

    def knows(self, words: Sequence[str]) -> np.ndarray:
        """False for a word that holds the teacher's unknown token."""
        tokenizer = self._model.tokenizer
        if hasattr(tokenizer, "token_to_id"):
            unknown = {tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        else:
            unknown = {tokenizer.unk_token_id}
        return np.array([bool(ids) and unknown.isdisjoint(ids) for ids in self._token_ids(words)])

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word or text. Those that these weights have encoded before are cached."""
        folder = self._cache_folder()
        by_word = _read_chunks(folder)
        missing = self._shortest_first(list(set(words) - by_word.keys()))
        with Progress("teacher", len(missing), "words") as progress:
            for start in range(0, len(missing), _CHUNK):
                chunk = missing[start : start + _CHUNK]
                vectors = self._encode(chunk)
                _write_chunk(folder, chunk, vectors)
                by_word.update(zip(chunk, vectors, strict=True))
                progress.advance(len(chunk))
        return np.array([by_word[word] for word in words])

    def _cache_folder(self) -> Path:
        """Named for the model's layers and weights, whatever the model is called."""
        digest = hashlib.sha256(repr(self._model).encode())
        for tensor in self._model.state_dict().values():
            digest.update(tensor.detach().float().cpu().contiguous().numpy().data)
        return cache_dir("teachers") / digest.hexdigest()[:32]

    def _shortest_first(self, texts: list[str]) -> list[str]:
        """By tokens, where the library sorts by characters, so that batches need no padding."""
        lengths = [len(ids) for ids in self._token_ids(texts)]
        return [text for _, text in sorted(zip(lengths, texts, strict=True))]

    def _encode(self, texts: list[str]) -> np.ndarray:
        import torch

        device = self._model.device
        encode = partial(self._model.encode, batch_size=_BATCH, show_progress_bar=False)
        # Only the products are rounded, which leaves a cosine of .9999 with the exact vectors.
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            starts = range(0, len(texts), _BATCH)
            tables = [encode(texts[start : start + _BATCH]) for start in starts]
        return np.vstack(tables).astype(np.float32)


def _read_chunks(folder: Path) -> dict[str, np.ndarray]:
    by_word: dict[str, np.ndarray] = {}
    for path in sorted(folder.glob("*.safetensors")):
        chunk = map_tensors(path)
        words = chunk["words"].tobytes().decode().split("\n")
        by_word.update(zip(words, chunk["vectors"], strict=True))
    return by_word


def _write_chunk(folder: Path, words: list[str], vectors: np.ndarray) -> None:
    lines = "\n".join(words).encode()
    path = folder / f"{hashlib.sha256(lines).hexdigest()[:32]}.safetensors"
    tensors = {"words": np.frombuffer(lines, np.int8), "vectors": vectors}
    cached(path, partial(save_file, tensors))
