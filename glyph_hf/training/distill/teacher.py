"""A sentence-transformers model's vectors for words, cached a chunk at a time."""

import hashlib
from collections.abc import Sequence
from functools import partial

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import map_tensors
from glyph_hf.support.files import cache_dir, cached
from glyph_hf.support.progress import Progress
from glyph_hf.vectors.sentence_encoder import load_sentence_transformer

_CHUNK = 4096
_BATCH = 64
# Everyday words. A teacher that cannot spell most of them has not learned Chinese.
_PROBES = "医生 学校 电脑 经济 喜欢 吃饭 银行 飞机 问题 历史 音乐 朋友".split()  # noqa: SIM905


class Teacher:
    def __init__(self, name: str) -> None:
        self._name = name
        self._model = load_sentence_transformer(name, "teacher")

    def check_knows_chinese(self) -> "Teacher":
        if self.knows(_PROBES).mean() < 0.5:
            raise GlyphError(
                f"{self._name} knows almost no Chinese; "
                "try sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
            )
        return self

    def _token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        tokenizer = self._model.tokenizer
        if hasattr(tokenizer, "encode_batch"):  # a static model has a bare `tokenizers` object
            return [r.ids for r in tokenizer.encode_batch(list(texts), add_special_tokens=False)]
        return tokenizer(list(texts), add_special_tokens=False)["input_ids"] if texts else []

    def knows(self, words: Sequence[str]) -> np.ndarray:
        """False for a word that holds the teacher's unknown token."""
        tokenizer = self._model.tokenizer
        if hasattr(tokenizer, "token_to_id"):
            unknown = {tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        else:
            unknown = {tokenizer.unk_token_id}
        return np.array([bool(ids) and unknown.isdisjoint(ids) for ids in self._token_ids(words)])

    def _encode(self, texts: list[str]) -> np.ndarray:
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return np.vstack(
            [self._model.encode(b, batch_size=_BATCH, show_progress_bar=False) for b in batches]
        ).astype(np.float32)

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """Only words that no earlier run gave to the same weights are encoded."""
        weights = hashlib.sha256(repr(self._model).encode())
        for tensor in self._model.state_dict().values():
            weights.update(tensor.detach().float().cpu().contiguous().numpy().data)
        folder = cache_dir("teachers") / weights.hexdigest()[:32]
        known: dict[str, np.ndarray] = {}
        for path in sorted(folder.glob("*.safetensors")):
            chunk = map_tensors(path)
            stored = chunk["words"].tobytes().decode().split("\n")
            known.update(zip(stored, chunk["vectors"], strict=True))
        # By tokens, where the library would sort by characters, so that batches need no padding.
        missing = list(set(words) - known.keys())
        by_length = sorted(zip(map(len, self._token_ids(missing)), missing, strict=True))
        missing = [word for _, word in by_length]
        with Progress("teacher", len(missing), "words") as progress:
            for start in range(0, len(missing), _CHUNK):
                batch = missing[start : start + _CHUNK]
                vectors = self._encode(batch)
                known.update(zip(batch, vectors, strict=True))
                spelled = "\n".join(batch).encode()
                path = folder / f"{hashlib.sha256(spelled).hexdigest()[:32]}.safetensors"
                tensors = {"words": np.frombuffer(spelled, np.int8), "vectors": vectors}
                cached(path, partial(save_file, tensors))
                progress.advance(len(batch))
        return np.array([known[word] for word in words])
