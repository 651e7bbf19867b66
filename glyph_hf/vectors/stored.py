"""A word model as arrays, and its folder. Nothing here imports torch or runs a folder's code."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors.numpy import save_file

from glyph_hf.hanzi.spellings import Spellings
from glyph_hf.models.crf import CrfCutter
from glyph_hf.models.lazy import lazy
from glyph_hf.models.lexicon import HASH_BANKS, LEXICON_FILES, SPECIAL_ROWS, Lexicon
from glyph_hf.models.sentence_modules import SENTENCE_MODULES, write_sentence_modules
from glyph_hf.models.storage import (
    CONFIG_FILE,
    FORMAT_VERSION,
    WEIGHTS_FILE,
    read_config,
    write_json,
)
from glyph_hf.models.subwords import subwords_of_word
from glyph_hf.models.upgrade import upgraded_provenance
from glyph_hf.support.checks import checked_count
from glyph_hf.support.linear_algebra import row_blocks

from .glyph_rnn import read_glyphs
from .provenance import Provenance
from .records import RECORD_FILE, read_record, without_file_names, write_record
from .remote_code import CODE_FILES, copy_code
from .tensor_files import in_dtype, read_tensors
from .tensors import Tensors, unmapped

if TYPE_CHECKING:
    from glyph_hf.compiled.segmenter import CompiledSegmenter

_TOKENIZER_CONFIG_FILE = "tokenizer_config.json"
# All that `StoredModel.write` may write, or wrote in an earlier release.
WRITTEN_FILES = (
    CONFIG_FILE,
    WEIGHTS_FILE,
    RECORD_FILE,
    *LEXICON_FILES.values(),
    _TOKENIZER_CONFIG_FILE,
    *SENTENCE_MODULES,
    *CODE_FILES,
)
# A word with this share of the corpus counts half in a text.
_HALF_WEIGHT_SHARE = 1e-3
AUTO_MAP = {
    "AutoConfig": "configuration_glyph.GlyphConfig",
    "AutoModel": "modeling_glyph.GlyphModel",
    "AutoModelForSequenceClassification": "modeling_glyph.GlyphForSequenceClassification",
    "AutoModelForTokenClassification": "modeling_glyph.GlyphForTokenClassification",
}
_TOKENIZER_CONFIG = {
    "tokenizer_class": "GlyphTokenizer",
    "auto_map": {"AutoTokenizer": ["tokenization_glyph.GlyphTokenizer", None]},
}


def word_table(vectors: np.ndarray) -> np.ndarray:
    """The vectors, followed by rows of zeros for the padding and the unknown token."""
    return np.pad(vectors.astype(np.float32, copy=False), [(0, SPECIAL_ROWS), (0, 0)])


def rarity_weights(counts: Sequence[int]) -> np.ndarray:
    """How much each word counts in a text: smooth inverse frequency, a / (a + its share)."""
    shares = np.array(counts, np.float64) / max(sum(counts), 1)
    return (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)).astype(np.float32)


@dataclass
class StoredModel:
    lexicon: Lexicon
    # Named as in `GlyphModel`: words.weight, characters, glyph_codes, glyph_basis or reader.*, and
    # text_weights, text_offsets and text_projection. Only the first has to be given.
    # Any mapping will do, and becomes `Tensors`.
    tensors: Any
    arch: str
    # How it was trained and how it scored: settings, corpus, loss and results.
    record: dict[str, Any] = field(default_factory=dict)
    dtype: str = "float32"  # of the folder that it came from
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        given = self.tensors.data if isinstance(self.tensors, Tensors) else self.tensors
        self.dim: int = given["words.weight"].shape[1]
        defaults = {
            "characters": np.zeros((0, self.dim), np.float32),
            "glyph_codes": np.zeros((0, 0), np.float32),
        }
        if self.lexicon.vocabulary.composition != "rnn":
            defaults["glyph_basis"] = np.zeros((0, self.dim), np.float32)
        if "text_weights" not in given:
            defaults |= self._untrained_text_rule()
        self.tensors = Tensors(defaults | given)

    def text_rule(self) -> dict[str, np.ndarray]:
        """The tensors of the rule for a text's vector."""
        return {name: self.tensors[name] for name in self.tensors if name.startswith("text_")}

    def _untrained_text_rule(self) -> dict[str, np.ndarray]:
        """A word counts by its rarity. A character counts as one, as do a word's hashed rows."""
        lexicon = self.lexicon
        subword_weights = np.ones(lexicon.first_word, np.float32)
        subword_weights[lexicon.hashed_subwords] /= HASH_BANKS
        return {
            "text_weights": np.append(subword_weights, rarity_weights(lexicon.vocabulary.counts)),
            "text_offsets": np.zeros((0, self.dim), np.float32),
            "text_projection": np.eye(self.dim, dtype=np.float32),
        }

    @property
    def words(self) -> np.ndarray:
        return self.tensors["words.weight"][:-SPECIAL_ROWS]

    def word_vectors(self, rows: Any) -> np.ndarray:
        """`words[rows]`, which spares an int8 model the work of turning every word to floats."""
        return self.tensors.rows("words.weight", rows)

    @lazy
    def spellings(self) -> Spellings:
        return Spellings(self.lexicon)

    @lazy
    def segmenter(self) -> "CompiledSegmenter":
        """The lexicon's, in compiled code."""
        from glyph_hf.compiled.segmenter import (
            CompiledSegmenter,
        )  # llvmlite takes a while to import

        return CompiledSegmenter(self.lexicon.segmenter)

    def __getstate__(self) -> dict[str, Any]:
        # Without what is worked out on use, so that `datasets` fingerprints do not change.
        worked_out = ("spellings", "segmenter")
        return {name: value for name, value in vars(self).items() if name not in worked_out}

    def vector(self, word: str, hashed: bool = True) -> np.ndarray | None:
        """Looked up under any spelling or by sight, else composed; None if nothing is known of it.

        With `hashed=False`, the random rows that tell unknown Latin words apart are left out.
        """
        row = self.lexicon.read(word)
        if row is not None:
            return self.word_vectors(row).copy()
        subwords = subwords_of_word(self.lexicon, word)
        if not hashed:
            hashed_subwords = self.lexicon.hashed_subwords
            subwords = [subword for subword in subwords if subword not in hashed_subwords]
        return self.compose(subwords) if subwords else None

    def compose(self, subwords: Sequence[int]) -> np.ndarray:
        if self.lexicon.vocabulary.composition == "rnn":
            return read_glyphs(self.tensors.rows("glyph_codes", list(subwords)), self.tensors)
        return np.sum(list(map(self.subword_vector, subwords)), axis=0) / len(subwords)

    def subword_vector(self, subword: int) -> np.ndarray:
        if subword >= self.lexicon.first_word:
            return self.word_vectors(subword - self.lexicon.first_word)
        if subword >= self.lexicon.first_character:
            return self.tensors.rows("characters", subword - self.lexicon.first_character)
        return self.tensors.rows("glyph_codes", subword) @ self.tensors["glyph_basis"]

    def detached(self) -> "StoredModel":
        """A copy with no mapped file, since Windows cannot replace a folder that has one open."""
        crf = self.lexicon.crf
        if crf is not None:
            crf = CrfCutter({name: unmapped(tensor) for name, tensor in crf.tensors.items()})
        lexicon = Lexicon(self.lexicon.vocabulary, self.lexicon.rules, crf)
        return replace(self, lexicon=lexicon, tensors=self.tensors.detached())

    def with_vocabulary(self, tensors: dict[str, np.ndarray], **changes: Any) -> "StoredModel":
        """A copy with other values for these tensors, and for these fields of its vocabulary."""
        vocabulary = replace(self.lexicon.vocabulary, **changes)
        lexicon = Lexicon(vocabulary, self.lexicon.rules, self.lexicon.crf)
        return replace(self, lexicon=lexicon, tensors=self.tensors | tensors)

    def pruned(self, max_words: int) -> "StoredModel":
        """The commonest words alone; the rest are then composed like any unknown word."""
        count = checked_count(max_words, "max_words", least=1)
        return self.without_words(set(self.lexicon.vocabulary.words[count:]))

    def without_words(self, gone: Collection[str], reuse_table: bool = False) -> "StoredModel":
        """A copy in which these words have no row. `reuse_table` saves memory, and spoils this."""
        old = self.lexicon.vocabulary
        kept_words = np.array([word not in gone for word in old.words], bool)
        # A character's offset stays, since other words have that character too.
        kept_offsets = np.array([len(key) == 1 or key not in gone for key in old.offsets], bool)
        kept_subwords = np.ones(self.lexicon.first_word, bool)
        kept_features = np.concatenate([kept_offsets, kept_subwords, kept_words])
        kept_rows = np.flatnonzero(np.append(kept_words, np.ones(SPECIAL_ROWS, bool)))
        table = self.tensors["words.weight"]
        kept_table = (
            table[: len(kept_rows)] if reuse_table else np.empty_like(table[: len(kept_rows)])
        )
        for rows in row_blocks(len(kept_rows)):
            kept_table[rows] = table[kept_rows[rows]]
        tensors = {
            "words.weight": kept_table,
            "text_weights": self.tensors["text_weights"][kept_features],
            "text_offsets": self.tensors["text_offsets"][kept_offsets],
        }
        new_rows = (kept_words.cumsum() - 1).tolist()
        written_forms = {
            script: list(compress(forms, kept_words)) for script, forms in old.written_forms.items()
        }
        return self.with_vocabulary(
            tensors,
            words=list(compress(old.words, kept_words)),
            counts=list(compress(old.counts, kept_words)),
            written_forms=written_forms,
            aliases={alias: new_rows[row] for alias, row in old.aliases.items() if kept_words[row]},
            offsets=list(compress(old.offsets, kept_offsets)),
        )

    @classmethod
    def load(cls, folder: Path) -> "StoredModel":
        config = read_config(folder, "glyph", "word model")
        lexicon = Lexicon.load(*(folder / name for name in LEXICON_FILES.values()))
        record = read_record(folder)
        tensors, dtype = read_tensors(folder / WEIGHTS_FILE, lexicon, config)
        provenance = Provenance.from_json(upgraded_provenance(config, record), folder / CONFIG_FILE)
        arch = str(config.get("arch"))
        return cls(lexicon, tensors, arch, record=record, dtype=dtype, provenance=provenance)

    def write(self, folder: Path, dtype: str = "float32") -> None:
        """Everything but the card, into a folder that exists."""
        tensors = in_dtype(self.tensors, dtype)
        if self.lexicon.vocabulary.plain_mean:
            tensors = {name: tensors[name] for name in tensors if not name.startswith("text_")}
        save_file(tensors, folder / WEIGHTS_FILE, {"format": "pt"})
        self.lexicon.save(folder, self.spellings.completed())
        write_json(folder / CONFIG_FILE, self._config(tensors), indent=2)
        write_json(folder / _TOKENIZER_CONFIG_FILE, _TOKENIZER_CONFIG, indent=2)
        write_sentence_modules(folder)
        write_record(folder, self.record)
        copy_code(folder)

    def _config(self, written: dict[str, np.ndarray]) -> dict[str, Any]:
        """The fields of `GlyphConfig`, written without importing transformers."""
        recurrent = self.tensors.get("reader.gru.weight_hh_l0")
        head_count = sum(
            name.startswith("reader.heads") and name.endswith("0.bias") for name in self.tensors
        )
        return {
            "model_type": "glyph",
            "format_version": FORMAT_VERSION,
            "architectures": ["GlyphModel"],
            "auto_map": AUTO_MAP,
            "dtype": "float32",
            "arch": self.arch,
            "vocab_size": len(written["words.weight"]),
            "pad_token_id": len(self.lexicon.vocabulary.words),
            "hidden_size": self.dim,
            "character_count": len(written["characters"]),
            "glyph_count": len(written["glyph_codes"]),
            "glyph_size": written["glyph_codes"].shape[1],
            "rnn_size": 0 if recurrent is None else recurrent.shape[1],
            "rnn_heads": head_count,
            "text_feature_count": len(written.get("text_weights", ())),
            "text_offset_count": len(written.get("text_offsets", ())),
            "quantized": "words_scale" in written,
            "training_options": without_file_names(self.record).get("settings", {}),
            "provenance": self.provenance.as_json(),
        }
