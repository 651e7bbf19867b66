"""A word model as arrays, and its folder. Nothing here imports torch or runs a folder's code."""

import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from glyph_hf import models
from glyph_hf.models.crf import CrfCutter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import FILES, HASH_BANKS, SPECIAL_ROWS, Lexicon
from glyph_hf.models.storage import (
    CONFIG_FILE,
    FORMAT_VERSION,
    WEIGHTS_FILE,
    check_finite,
    damaged,
    map_tensors,
    read_config,
    read_json,
    write_json,
)

from .reader import read_glyphs

RECORD_FILE = "training.json"
DTYPES = ("float32", "float16", "int8")
_QUANTIZABLE = {
    "words.weight": "words_scale",
    "characters": "characters_scale",
    "glyph_codes": "glyph_codes_scale",
    "text_offsets": "text_offsets_scale",
}
# A word with this share of the corpus counts half in a text.
_HALF_WEIGHT_SHARE = 1e-3
_SIBLING_IMPORT = re.compile(r"^from \.(\w+) import", re.MULTILINE)
_AUTO_MAP = {
    "AutoConfig": "configuration_glyph.GlyphConfig",
    "AutoModel": "modeling_glyph.GlyphModel",
    "AutoModelForSequenceClassification": "modeling_glyph.GlyphForSequenceClassification",
}


def word_table(vectors: np.ndarray) -> np.ndarray:
    """With the zero rows of the padding and unknown tokens."""
    return np.pad(vectors.astype(np.float32, copy=False), [(0, SPECIAL_ROWS), (0, 0)])


def rarity_weights(counts: Sequence[int]) -> np.ndarray:
    shares = np.array(counts, np.float64) / max(sum(counts), 1)
    return (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)).astype(np.float32)


def copy_code(modules: Iterable[str], folder: Path) -> None:
    """Copy these files of `models/`, and those that they import, for `trust_remote_code`."""
    for module in modules:
        source = Path(models.__file__).with_name(f"{module}.py")
        if not (folder / source.name).exists():
            shutil.copyfile(source, folder / source.name)
            copy_code(_SIBLING_IMPORT.findall(source.read_text(encoding="utf-8")), folder)


def read_record(folder: Path) -> dict[str, Any]:
    return read_json(folder / RECORD_FILE) if (folder / RECORD_FILE).exists() else {}


def write_record(folder: Path, record: dict[str, Any]) -> None:
    write_json(folder / RECORD_FILE, record)


def _shapes(lexicon: Lexicon, config: dict[str, Any]) -> dict[str, tuple[int, ...]]:
    """What each table's shape must be."""
    vocabulary, dim, size = (
        lexicon.vocabulary,
        config.get("hidden_size", 0),
        config.get("glyph_size", 0),
    )
    shapes: dict[str, tuple[int, ...]] = {
        "words.weight": (len(vocabulary.words) + SPECIAL_ROWS, dim),
        "characters": (vocabulary.character_row_count, dim),
        "glyph_codes": (len(vocabulary.glyphs), size),
    }
    if vocabulary.composition != "rnn":
        shapes["glyph_basis"] = (size, dim)
    if vocabulary.offsets is not None:
        features = len(vocabulary.offsets) + lexicon.first_word + len(vocabulary.words)
        shapes |= {
            "text_weights": (features,),
            "text_offsets": (len(vocabulary.offsets), dim),
            "text_projection": (dim, dim),
        }
    return shapes


@dataclass
class StoredModel:
    lexicon: Lexicon
    # Named as in `GlyphModel`: words.weight, characters, glyph_codes, and glyph_basis or reader.*;
    # from format 2, text_weights, text_offsets and text_projection.
    tensors: dict[str, np.ndarray]
    arch: str
    # How it was made and how it scored: settings, corpus, loss, results.
    record: dict[str, Any] = field(default_factory=dict)
    dtype: str = "float32"  # of the folder that it came from

    def __post_init__(self) -> None:
        self.dim = self.tensors["words.weight"].shape[1]
        self.tensors.setdefault("characters", np.zeros((0, self.dim), np.float32))
        self.tensors.setdefault("glyph_codes", np.zeros((0, 0), np.float32))
        if self.lexicon.vocabulary.composition != "rnn":
            self.tensors.setdefault("glyph_basis", np.zeros((0, self.dim), np.float32))
        if self.lexicon.vocabulary.offsets is not None and "text_weights" not in self.tensors:
            self.tensors |= self.text_rule()

    def text_rule(self) -> dict[str, np.ndarray]:
        """The stored tensors of the rule for a text's vector, or else weights by rarity."""
        if "text_weights" in self.tensors:
            return {name: t for name, t in self.tensors.items() if name.startswith("text_")}
        lexicon, hashed = self.lexicon, self.lexicon.vocabulary.hashed_rows
        parts = np.repeat([1, 1 / HASH_BANKS], [lexicon.first_word - hashed, hashed])
        return {
            "text_weights": np.append(parts, rarity_weights(lexicon.vocabulary.counts)).astype(
                np.float32
            ),
            "text_offsets": np.zeros((0, self.dim), np.float32),
            "text_projection": np.eye(self.dim, dtype=np.float32),
        }

    @property
    def words(self) -> np.ndarray:
        return self.tensors["words.weight"][:-SPECIAL_ROWS]

    def vector(self, word: str) -> np.ndarray | None:
        """Looked up under any spelling, else composed; None if nothing is known of the word."""
        if (row := self.lexicon.find(word)) is not None:
            return self.words[row].copy()
        subwords = self.lexicon.subword_ids(word)
        return self.compose(subwords) if subwords else None

    def compose(self, subwords: Sequence[int]) -> np.ndarray:
        if self.lexicon.vocabulary.composition == "rnn":
            return read_glyphs(self.tensors["glyph_codes"][list(subwords)], self.tensors)
        return sum(map(self.subword_vector, subwords), np.zeros(self.dim, np.float32)) / len(
            subwords
        )

    def subword_vector(self, subword: int) -> np.ndarray:
        if subword >= self.lexicon.first_word:
            return self.words[subword - self.lexicon.first_word]
        if subword >= self.lexicon.first_character:
            return self.tensors["characters"][subword - self.lexicon.first_character]
        return self.tensors["glyph_codes"][subword] @ self.tensors["glyph_basis"]

    def detached(self) -> "StoredModel":
        """With no mapped file, since Windows cannot replace a folder that has one open."""
        crf = self.lexicon.crf and CrfCutter(
            {n: t.copy() for n, t in self.lexicon.crf.tensors.items()}
        )
        tensors = {n: t if t.flags.writeable else t.copy() for n, t in self.tensors.items()}
        return replace(
            self, lexicon=Lexicon(self.lexicon.vocabulary, self.lexicon.rules, crf), tensors=tensors
        )

    @property
    def hashed(self) -> np.ndarray | None:
        count = self.lexicon.vocabulary.hashed_rows
        return self.tensors["characters"][-count:] if count else None

    def pruned(self, max_words: int) -> "StoredModel":
        """The commonest words alone; the rest are then composed like any unknown word."""
        if max_words < 1:
            raise GlyphError(f"`max_words` must be at least 1, not {max_words}")
        old = self.lexicon.vocabulary
        aliases = {spelling: row for spelling, row in old.aliases.items() if row < max_words}
        vocabulary = replace(
            old, words=old.words[:max_words], counts=old.counts[:max_words], aliases=aliases
        )
        tensors = self.tensors | {"words.weight": word_table(self.words[:max_words])}
        if old.offsets is not None:
            gone = set(old.words[max_words:])
            kept = np.array([len(key) == 1 or key not in gone for key in old.offsets], bool)
            vocabulary.offsets = list(compress(old.offsets, kept))
            offsets, others = np.split(tensors["text_weights"], [len(kept)])
            tensors["text_weights"] = np.append(
                offsets[kept], others[: self.lexicon.first_word + max_words]
            )
            tensors["text_offsets"] = tensors["text_offsets"][kept]
        lexicon = Lexicon(vocabulary, self.lexicon.rules, self.lexicon.crf)
        return replace(self, lexicon=lexicon, tensors=tensors)

    @classmethod
    def load(cls, folder: Path) -> "StoredModel":
        config = read_config(folder, "glyph", "word model")
        lexicon = Lexicon.load(*(folder / name for name in FILES.values()))
        stored = {
            name.removeprefix("glyph."): t for name, t in map_tensors(folder / WEIGHTS_FILE).items()
        }
        tensors = {}
        for name, shape in _shapes(lexicon, config).items():
            table, scale = stored.get(name), stored.get(_QUANTIZABLE.get(name, ""))
            # Rows past the vocabulary belong to tokens that were added in transformers.
            expected = (config.get("vocab_size"), *shape[1:]) if name == "words.weight" else shape
            if table is None or table.shape != expected or len(table) < shape[0]:
                raise damaged(
                    folder / WEIGHTS_FILE, f"{name} does not match the config and vocabulary"
                )
            if table.dtype == np.int8 and (scale is None or scale.shape != (len(table), 1)):
                raise damaged(folder / WEIGHTS_FILE, f"{name} has no scales")
            tensors[name] = (np.asarray(table, np.float32) if scale is None else table * scale)[
                : shape[0]
            ]
        tensors |= {
            n: np.asarray(t, np.float32) for n, t in stored.items() if n.startswith("reader.")
        }
        check_finite(stored, folder / WEIGHTS_FILE)
        return cls(
            lexicon,
            tensors,
            str(config.get("arch")),
            read_record(folder),
            stored["words.weight"].dtype.name,
        )

    def write(self, folder: Path, dtype: str = "float32") -> None:
        """Everything but the card, into a folder that exists."""
        if dtype not in DTYPES:
            raise GlyphError(f"unknown dtype {dtype!r}; choose from {', '.join(DTYPES)}")
        tensors = {name: np.ascontiguousarray(tensor) for name, tensor in self.tensors.items()}
        for name, scale in _QUANTIZABLE.items():
            if name not in tensors:
                continue
            if dtype == "float16" and np.abs(tensors[name]).max(initial=0) > np.finfo(dtype).max:
                raise GlyphError("the vectors are too large for float16; use float32 or int8")
            if dtype == "int8":
                tensors[scale] = np.abs(tensors[name]).max(1, keepdims=True, initial=1e-30) / 127
                tensors[name] = np.rint(tensors[name] / tensors[scale]).astype(np.int8)
            else:
                tensors[name] = tensors[name].astype(dtype, copy=False)
        save_file(tensors, folder / WEIGHTS_FILE, {"format": "pt"})
        self.lexicon.save(folder)
        write_json(folder / CONFIG_FILE, self._config(dtype == "int8"), indent=2)
        write_record(folder, self.record)
        tokenizer = {
            "tokenizer_class": "GlyphTokenizer",
            "auto_map": {"AutoTokenizer": ["tokenization_glyph.GlyphTokenizer", None]},
        }
        write_json(folder / "tokenizer_config.json", tokenizer, indent=2)
        copy_code(["modeling_glyph", "tokenization_glyph"], folder)

    def _config(self, quantized: bool) -> dict[str, Any]:
        recurrent = self.tensors.get("reader.gru.weight_hh_l0")
        return {
            "model_type": "glyph",
            "format_version": FORMAT_VERSION,
            "architectures": ["GlyphModel"],
            "auto_map": _AUTO_MAP,
            "dtype": "float32",
            "arch": self.arch,
            "vocab_size": len(self.tensors["words.weight"]),
            "pad_token_id": len(self.words),
            "hidden_size": self.dim,
            "character_count": len(self.tensors["characters"]),
            "glyph_count": len(self.tensors["glyph_codes"]),
            "glyph_size": self.tensors["glyph_codes"].shape[1],
            "rnn_size": 0 if recurrent is None else recurrent.shape[1],
            "rnn_heads": sum(
                n.startswith("reader.heads") and n.endswith("0.bias") for n in self.tensors
            ),
            "text_feature_count": len(self.tensors.get("text_weights", ())),
            "text_offset_count": len(self.tensors.get("text_offsets", ())),
            "quantized": quantized,
            "training_options": self.record.get("settings", {}),
        }
