"""An index's folder: JSON, safetensors, and a copy of its model."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scipy import sparse

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import check_finite, check_version, damaged, map_tensors, read_json
from glyph_hf.support.files import check_replaceable, writing
from glyph_hf.vectors.stored import StoredModel

from .bm25 import Shard

FORMAT_VERSION = 1
_FACTS, _DOCUMENTS, _TENSORS, _MODEL = "index.json", "documents.json", "index.safetensors", "model"
_SHARD_PARTS = ("data", "indices", "indptr")
Id = int | str


@dataclass
class Contents:
    model: StoredModel
    ids: list[Id]
    texts: list[str]
    next_position: int  # the next default id, which is never one that was removed
    passages: np.ndarray  # a row for each: its document's number, its start and its end
    vectors: np.ndarray  # a unit row for each
    shards: list[Shard]  # each has a run of the passages; the newest passages may be in none yet


def is_index(folder: Path) -> bool:
    return (folder / _FACTS).is_file() and (folder / _TENSORS).is_file()


def check_index_output(folder: Path) -> None:
    own = (_FACTS, _DOCUMENTS, _TENSORS, _MODEL) if is_index(folder) else ()
    check_replaceable(folder, own, "an index", overwrite=True)


def write_index(contents: Contents, folder: Path) -> None:
    check_index_output(folder)
    tensors = {"passages": contents.passages, "vectors": contents.vectors}
    for number, shard in enumerate(contents.shards):
        tensors[f"{number}.terms"] = shard.terms
        tensors |= {f"{number}.{part}": getattr(shard.matrix, part) for part in _SHARD_PARTS}
    facts = {
        "format_version": FORMAT_VERSION,
        "next_position": contents.next_position,
        "shards": list(map(len, contents.shards)),
    }
    with writing(folder) as draft:
        (draft / _MODEL).mkdir(parents=True)
        contents.model.write(draft / _MODEL, contents.model.dtype)
        save_file(tensors, draft / _TENSORS)
        documents = {"ids": contents.ids, "texts": contents.texts}
        for name, content in ((_FACTS, facts), (_DOCUMENTS, documents)):
            # A lone surrogate becomes the escape that JSON reads back as the same.
            with (draft / name).open("w", encoding="utf-8", errors="backslashreplace") as file:
                json.dump(content, file, ensure_ascii=False)


def read_index(folder: Path) -> Contents:
    """All in memory, so that the folder can be replaced while the index is in use."""
    if not (folder / _FACTS).is_file():
        raise GlyphError(f"{folder} is not a search index; `glyph-hf index` makes one")
    facts = read_json(folder / _FACTS)
    check_version(facts.get("format_version"), "index", FORMAT_VERSION)
    model, documents = StoredModel.load(folder / _MODEL).detached(), read_json(folder / _DOCUMENTS)
    tensors = {name: t.copy() for name, t in map_tensors(folder / _TENSORS).items()}
    check_finite(tensors, folder / _TENSORS)
    try:
        shards = []
        for number, size in enumerate(facts["shards"]):
            terms = tensors[f"{number}.terms"]
            parts = (tensors[f"{number}.{part}"] for part in _SHARD_PARTS)
            shards.append(Shard(terms, sparse.csc_array(tuple(parts), (size, len(terms)))))
            shards[-1].matrix.check_format()
        ids, texts = documents["ids"], documents["texts"]
        passages, vectors = tensors["passages"], tensors["vectors"]
        if not (
            len(ids) == len(texts) == passages[:, 0].max(initial=-1) + 1
            and vectors.shape == (len(passages), model.dim) == (sum(facts["shards"]), model.dim)
        ):
            raise ValueError("its files do not match")
        return Contents(model, ids, texts, facts["next_position"], passages, vectors, shards)
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise damaged(folder, error) from None
