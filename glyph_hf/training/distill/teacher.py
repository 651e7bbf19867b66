"""A sentence-transformers model's vectors for words, cached a chunk at a time."""

import hashlib
from collections.abc import Sequence

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.extras import require
from glyph_hf.files import cache_dir, cache_entry
from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.models.storage import map_tensors
from glyph_hf.progress import Progress
from glyph_hf.training.run.devices import may_have_gpu

_CHUNK = 4096
_BATCH = 128
# Everyday words. A teacher that cannot spell most of them has not learned Chinese.
_PROBES = (
    "医生",
    "学校",
    "电脑",
    "经济",
    "喜欢",
    "吃饭",
    "银行",
    "飞机",
    "问题",
    "历史",
    "音乐",
    "朋友",
)


class Teacher:
    def __init__(self, name: str) -> None:
        library = require("sentence_transformers", "distill")
        self._name = name
        try:
            self._model = library.SentenceTransformer(
                name, device=None if may_have_gpu() else "cpu"
            )
        except Exception as error:  # it passes on the errors of the Hub client and of every loader
            raise GlyphError(
                f"cannot load the teacher {name} ({first_line(error)}); "
                "give a sentence-transformers Hub id or folder"
            ) from None

    def check_knows_chinese(self) -> "Teacher":
        if self.knows(_PROBES).mean() < 0.5:
            raise GlyphError(
                f"{self._name} knows almost no Chinese; "
                "try sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
            )
        return self

    def knows(self, words: Sequence[str]) -> np.ndarray:
        """False for a word that holds the teacher's unknown token."""
        tokenizer = self._model.tokenizer
        if hasattr(tokenizer, "encode_batch"):  # a static model has a bare `tokenizers` object
            rows = [
                row.ids for row in tokenizer.encode_batch(list(words), add_special_tokens=False)
            ]
            unknown = {tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        else:
            rows = tokenizer(list(words), add_special_tokens=False)["input_ids"]
            unknown = {tokenizer.unk_token_id}
        return np.array([bool(ids) and unknown.isdisjoint(ids) for ids in rows])

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """Only words that no earlier run gave to the same weights are encoded."""
        weights = hashlib.sha256(repr(self._model).encode())
        for tensor in self._model.state_dict().values():
            weights.update(tensor.detach().float().cpu().contiguous().numpy().data)
        folder = cache_dir("teachers") / weights.hexdigest()[:32]
        known: dict[str, np.ndarray] = {}
        for path in sorted(folder.glob("*.safetensors")):
            chunk = map_tensors(path)
            known.update(
                zip(chunk["words"].tobytes().decode().split("\n"), chunk["vectors"], strict=True)
            )
        missing = sorted(set(words) - known.keys(), key=lambda word: (len(word), word))
        with Progress("teacher", len(missing), "words") as progress:
            for start in range(0, len(missing), _CHUNK):
                batch = missing[start : start + _CHUNK]
                vectors = self._model.encode(
                    batch, batch_size=_BATCH, show_progress_bar=False
                ).astype(np.float32)
                known.update(zip(batch, vectors, strict=True))
                spelled = "\n".join(batch).encode()
                with cache_entry(
                    folder / f"{hashlib.sha256(spelled).hexdigest()[:32]}.safetensors"
                ) as draft:
                    if draft is not None:
                        save_file(
                            {"words": np.frombuffer(spelled, np.int8), "vectors": vectors}, draft
                        )
                progress.advance(len(batch))
        return np.array([known[word] for word in words])
