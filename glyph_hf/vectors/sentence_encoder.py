"""A sentence-transformers model, as a teacher or as the dense side of a search."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.models.lazy import lazy
from glyph_hf.support.devices import choose_device, keep_to_usable_cores
from glyph_hf.support.extras import require
from glyph_hf.support.linear_algebra import unit

_HIGHEST_UNRELATED_COSINE = 0.95  # which leaves some room above it for texts that are related
# Model-written. No two have anything to do with each other.
_UNRELATED = [
    "明天下午可能会下雨",
    "如何申请退税",
    "这道菜要先把鱼蒸熟",
    "数据库的索引坏了",
    "他在比赛中摔伤了膝盖",
    "唐代的诗人喜欢写月亮",
    "火车站旁边有没有旅馆",
    "植物靠阳光制造养分",
]


def load_sentence_transformer(name: str, role: str) -> Any:
    library = require("sentence_transformers", "distill")
    keep_to_usable_cores()
    device = choose_device()
    device_name = None if device is None else str(device)
    try:
        return library.SentenceTransformer(name, device=device_name)
    except Exception as error:  # it passes on the errors of the Hub client and of every loader
        raise GlyphError(
            f"cannot load the {role} {name} ({first_line(error)}); "
            "give a sentence-transformers Hub id or folder"
        ) from None


class SentenceEncoder:
    """Unit vectors for passages and queries, each with the prompt that the model asks for."""

    def __init__(self, model: Any) -> None:
        """`model` is a Hub id, a folder, or a `SentenceTransformer`."""
        if isinstance(model, str | Path):
            model = load_sentence_transformer(os.path.expanduser(model), "encoder")
        if not hasattr(model, "encode_query"):
            kind = type(model).__name__
            raise GlyphError(f"`encoder` is a name, a folder or a SentenceTransformer, not {kind}")
        self._model = model
        self._lock = threading.Lock()  # its tokenizer is not for two threads

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return SentenceEncoder, (self._model,)

    def _vectors(self, encode: Any, texts: Sequence[str]) -> np.ndarray:
        encodable = [text.encode(errors="replace").decode() for text in texts]
        with self._lock:
            return unit(np.asarray(encode(encodable, show_progress_bar=False), np.float32))

    def passages(self, texts: Sequence[str]) -> np.ndarray:
        return self._vectors(self._model.encode_document, texts)

    def queries(self, texts: Sequence[str]) -> np.ndarray:
        return self._vectors(self._model.encode_query, texts)

    @lazy
    def unrelated_cosine(self) -> float:
        """Some models give any two texts a cosine of .8, and others one of 0."""
        cosines = self.queries(_UNRELATED) @ self.passages(_UNRELATED).T
        off_diagonal = cosines[~np.eye(len(cosines), dtype=bool)]
        return min(float(off_diagonal.mean()), _HIGHEST_UNRELATED_COSINE)

    def save(self, folder: Path) -> None:
        with self._lock:
            self._model.save(str(folder), create_model_card=False)
