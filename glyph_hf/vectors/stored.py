"""A word model as arrays, and its folder. Nothing here imports torch or runs a folder's code."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.hanzi.spellings import Spellings
from glyph_hf.models.crf import CrfCutter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.models.lexicon import FILES, HASH_BANKS, SPECIAL_ROWS, Lexicon
from glyph_hf.models.storage import (
    CONFIG_FILE,
    FORMAT_VERSION,
    WEIGHTS_FILE,
    check_finite,
    damaged,
    map_tensors,
    read_config,
    write_json,
)
from glyph_hf.models.subwords import subwords_of_word
from glyph_hf.models.upgrade import upgraded_provenance
from glyph_hf.support.quantizing import quantize

from .glyph_rnn import read_glyphs
from .provenance import Provenance
from .records import RECORD_FILE, read_record, without_file_names, write_record
from .remote_code import CODE_FILES, copy_code

# All that `StoredModel.write` may write. Each release's code is among today's names.
WRITTEN_FILES = (
    CONFIG_FILE,
    WEIGHTS_FILE,
    RECORD_FILE,
    *FILES.values(),
    "tokenizer_config.json",
    *CODE_FILES,
)
DTYPES = ("float32", "float16", "int8")
_QUANTIZABLE = {
    "words.weight": "words_scale",
    "characters": "characters_scale",
    "glyph_codes": "glyph_codes_scale",
    "text_offsets": "text_offsets_scale",
}
# A word with this share of the corpus counts half in a text.
_HALF_WEIGHT_SHARE = 1e-3
AUTO_MAP = {
    "AutoConfig": "configuration_glyph.GlyphConfig",
    "AutoModel": "modeling_glyph.GlyphModel",
    "AutoModelForSequenceClassification": "modeling_glyph.GlyphForSequenceClassification",
    "AutoModelForTokenClassification": "modeling_glyph.GlyphForTokenClassification",
}


def word_table(vectors: np.ndarray) -> np.ndarray:
    """The vectors, followed by rows of zeros for the padding and the unknown token."""
    return np.pad(vectors.astype(np.float32, copy=False), [(0, SPECIAL_ROWS), (0, 0)])


def rarity_weights(counts: Sequence[int]) -> np.ndarray:
    shares = np.array(counts, np.float64) / max(sum(counts), 1)
    return (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)).astype(np.float32)


def _shapes(lexicon: Lexicon, config: dict[str, Any]) -> dict[str, tuple[int, ...]]:
    """The tensors that a folder must hold, with their shapes."""
    vocabulary = lexicon.vocabulary
    dim, size = config.get("hidden_size", 0), config.get("glyph_size", 0)
    shapes: dict[str, tuple[int, ...]] = {
        "words.weight": (len(vocabulary.words) + SPECIAL_ROWS, dim),
        "characters": (vocabulary.character_row_count, dim),
        "glyph_codes": (len(vocabulary.glyphs), size),
    }
    if vocabulary.composition != "rnn":
        shapes["glyph_basis"] = (size, dim)
    if not vocabulary.plain_mean:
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
    # Named as in `GlyphModel`: words.weight, characters, glyph_codes, glyph_basis or reader.*, and
    # text_weights, text_offsets and text_projection. Only the first has to be given.
    tensors: dict[str, np.ndarray]
    arch: str
    # How it was trained and how it scored: settings, corpus, loss and results.
    record: dict[str, Any] = field(default_factory=dict)
    dtype: str = "float32"  # of the folder that it came from
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        self.dim = self.tensors["words.weight"].shape[1]
        self.tensors.setdefault("characters", np.zeros((0, self.dim), np.float32))
        self.tensors.setdefault("glyph_codes", np.zeros((0, 0), np.float32))
        if self.lexicon.vocabulary.composition != "rnn":
            self.tensors.setdefault("glyph_basis", np.zeros((0, self.dim), np.float32))
        if "text_weights" not in self.tensors:
            self.tensors |= self._untrained_text_rule()

    def text_rule(self) -> dict[str, np.ndarray]:
        """The tensors of the rule for a text's vector."""
        return {name: t for name, t in self.tensors.items() if name.startswith("text_")}

    def _untrained_text_rule(self) -> dict[str, np.ndarray]:
        """A word counts by its rarity. A character counts as one, as do a word's hashed rows."""
        lexicon = self.lexicon
        parts = np.ones(lexicon.first_word, np.float32)
        parts[lexicon.hashed_subwords] /= HASH_BANKS
        return {
            "text_weights": np.append(parts, rarity_weights(lexicon.vocabulary.counts)),
            "text_offsets": np.zeros((0, self.dim), np.float32),
            "text_projection": np.eye(self.dim, dtype=np.float32),
        }

    @property
    def words(self) -> np.ndarray:
        return self.tensors["words.weight"][:-SPECIAL_ROWS]

    @lazy
    def spellings(self) -> Spellings:
        return Spellings(self.lexicon)

    def __getstate__(self) -> dict[str, Any]:
        # Without what is worked out on use, so that `datasets` fingerprints do not change.
        return {name: value for name, value in vars(self).items() if name != "spellings"}

    def vector(self, word: str, hashed: bool = True) -> np.ndarray | None:
        """Looked up under any spelling, else composed; None if nothing is known of the word.

        With `hashed=False`, the random rows that tell unknown Latin words apart are left out.
        """
        if (row := self.lexicon.find(word)) is not None:
            return self.words[row].copy()
        subwords = subwords_of_word(self.lexicon, word)
        if not hashed:
            subwords = [s for s in subwords if s not in self.lexicon.hashed_subwords]
        return self.compose(subwords) if subwords else None

    def compose(self, subwords: Sequence[int]) -> np.ndarray:
        if self.lexicon.vocabulary.composition == "rnn":
            return read_glyphs(self.tensors["glyph_codes"][list(subwords)], self.tensors)
        return np.sum(list(map(self.subword_vector, subwords)), axis=0) / len(subwords)

    def subword_vector(self, subword: int) -> np.ndarray:
        if subword >= self.lexicon.first_word:
            return self.words[subword - self.lexicon.first_word]
        if subword >= self.lexicon.first_character:
            return self.tensors["characters"][subword - self.lexicon.first_character]
        return self.tensors["glyph_codes"][subword] @ self.tensors["glyph_basis"]

    def detached(self) -> "StoredModel":
        """With no mapped file, since Windows cannot replace a folder that has one open."""
        old = self.lexicon
        crf = old.crf and CrfCutter({name: t.copy() for name, t in old.crf.tensors.items()})
        tensors = {n: t if t.flags.writeable else t.copy() for n, t in self.tensors.items()}
        return replace(self, lexicon=Lexicon(old.vocabulary, old.rules, crf), tensors=tensors)

    def with_vocabulary(self, tensors: dict[str, np.ndarray], **changes: Any) -> "StoredModel":
        """A copy with some of its tensors, and the fields of its vocabulary that go with them."""
        old = self.lexicon
        lexicon = Lexicon(replace(old.vocabulary, **changes), old.rules, old.crf)
        return replace(self, lexicon=lexicon, tensors=self.tensors | tensors)

    def pruned(self, max_words: int) -> "StoredModel":
        """The commonest words alone; the rest are then composed like any unknown word."""
        if max_words < 1:
            raise GlyphError(f"`max_words` must be at least 1, not {max_words}")
        return self.without_words(set(self.lexicon.vocabulary.words[max_words:]))

    def without_words(self, gone: Collection[str]) -> "StoredModel":
        """A copy in which these words have no row."""
        old = self.lexicon.vocabulary
        kept = np.array([word not in gone for word in old.words], bool)
        kept_offsets = np.array([len(key) == 1 or key not in gone for key in old.offsets], bool)
        features = np.concatenate([kept_offsets, np.ones(self.lexicon.first_word, bool), kept])
        tensors = {
            "words.weight": self.tensors["words.weight"][np.append(kept, [True] * SPECIAL_ROWS)],
            "text_weights": self.tensors["text_weights"][features],
            "text_offsets": self.tensors["text_offsets"][kept_offsets],
        }
        new_rows = (kept.cumsum() - 1).tolist()
        return self.with_vocabulary(
            tensors,
            words=list(compress(old.words, kept)),
            counts=list(compress(old.counts, kept)),
            written_forms={s: list(compress(own, kept)) for s, own in old.written_forms.items()},
            aliases={alias: new_rows[row] for alias, row in old.aliases.items() if kept[row]},
            offsets=list(compress(old.offsets, kept_offsets)),
        )

    @classmethod
    def load(cls, folder: Path) -> "StoredModel":
        config = read_config(folder, "glyph", "word model")
        lexicon = Lexicon.load(*(folder / name for name in FILES.values()))
        path, record = folder / WEIGHTS_FILE, read_record(folder)
        stored = {name.removeprefix("glyph."): t for name, t in map_tensors(path).items()}
        tensors = {n: np.asarray(t, "f4") for n, t in stored.items() if n.startswith("reader.")}
        for name, shape in _shapes(lexicon, config).items():
            table, scale = stored.get(name), stored.get(_QUANTIZABLE.get(name, ""))
            # Rows past the vocabulary belong to tokens that were added in transformers.
            expected = (config.get("vocab_size"), *shape[1:]) if name == "words.weight" else shape
            if table is None or table.shape != expected or len(table) < shape[0]:
                raise damaged(path, f"{name} does not match the config and vocabulary")
            if table.dtype == np.int8 and (scale is None or scale.shape != (len(table), 1)):
                raise damaged(path, f"{name} has no scales")
            table = np.asarray(table, np.float32) if scale is None else table * scale
            tensors[name] = table[: shape[0]]
        check_finite(stored, path)
        provenance = Provenance.from_json(upgraded_provenance(config, record), folder / CONFIG_FILE)
        dtype = stored["words.weight"].dtype.name
        return cls(lexicon, tensors, str(config.get("arch")), record, dtype, provenance)

    def write(self, folder: Path, dtype: str = "float32") -> None:
        """Everything but the card, into a folder that exists."""
        if dtype not in DTYPES:
            raise GlyphError(f"unknown dtype {dtype!r}; choose from {', '.join(DTYPES)}")
        tensors = {name: np.ascontiguousarray(tensor) for name, tensor in self.tensors.items()}
        if self.lexicon.vocabulary.plain_mean:
            tensors = {name: t for name, t in tensors.items() if not name.startswith("text_")}
        for name, scale in _QUANTIZABLE.items():
            if name not in tensors:
                continue
            if dtype == "float16" and np.abs(tensors[name]).max(initial=0) > np.finfo(dtype).max:
                raise GlyphError("the vectors are too large for float16; use float32 or int8")
            if dtype == "int8":
                tensors[name], tensors[scale] = quantize(tensors[name])
            else:
                tensors[name] = tensors[name].astype(dtype, copy=False)
        save_file(tensors, folder / WEIGHTS_FILE, {"format": "pt"})
        self.lexicon.save(folder, self.spellings.completed())
        write_json(folder / CONFIG_FILE, self._config(tensors), indent=2)
        write_record(folder, self.record)
        tokenizer = {
            "tokenizer_class": "GlyphTokenizer",
            "auto_map": {"AutoTokenizer": ["tokenization_glyph.GlyphTokenizer", None]},
        }
        write_json(folder / "tokenizer_config.json", tokenizer, indent=2)
        copy_code(folder)

    def _config(self, written: dict[str, np.ndarray]) -> dict[str, Any]:
        recurrent = self.tensors.get("reader.gru.weight_hh_l0")
        return {
            "model_type": "glyph",
            "format_version": FORMAT_VERSION,
            "architectures": ["GlyphModel"],
            "auto_map": AUTO_MAP,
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
            "text_feature_count": len(written.get("text_weights", ())),
            "text_offset_count": len(written.get("text_offsets", ())),
            "quantized": "words_scale" in written,
            "training_options": without_file_names(self.record).get("settings", {}),
            "provenance": self.provenance.as_json(),
        }
