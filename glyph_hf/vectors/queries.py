"""Lookup, similarity and text encoding over a stored model, under gensim's method names."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from glyph_hf.corpus.memory import each_text
from glyph_hf.extras import require
from glyph_hf.linear_algebra import unit
from glyph_hf.models.errors import GlyphError, UnknownWordError

from .opening import open_model
from .stored import StoredModel

# A word with this share of the corpus counts half in `encode`.
_HALF_WEIGHT_SHARE = 1e-3
_TEXTS_AT_ONCE = 16_384
Key = str | np.ndarray


def rarity_weights(counts: Sequence[int]) -> np.ndarray:
    shares = np.array(counts, np.float64) / max(sum(counts), 1)
    return (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)).astype(np.float32)


class Vectors:
    def __init__(self, stored: StoredModel) -> None:
        self._stored = stored
        self._lexicon = stored.lexicon

    @classmethod
    def from_pretrained(
        cls,
        model: str | Path | None = None,
        *,
        revision: str | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """A model folder, a Hub id or a vector file (in `encoding`); by default the bundled one."""
        return cls(open_model(model, revision, encoding))

    @property
    def vectors(self) -> np.ndarray:
        return self._stored.words

    @property
    def vector_size(self) -> int:
        return self._stored.dim

    @property
    def index_to_key(self) -> list[str]:
        return self._lexicon.vocabulary.words

    @property
    def key_to_index(self) -> dict[str, int]:
        return self._lexicon.index

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and word in self._lexicon

    def __repr__(self) -> str:
        return (
            f"<WordVectors {self._stored.arch}: {len(self):,} words, {self.vector_size} dimensions>"
        )

    def __getitem__(self, words: str | int | Iterable[str]) -> np.ndarray:
        """One word's vector, or a row for each of several."""
        if isinstance(words, str):
            return self.get_vector(words)
        if isinstance(words, int | np.integer):
            return self.vectors[words].copy()
        rows = [self.get_vector(word) for word in words]
        return np.array(rows, np.float32).reshape(len(rows), self.vector_size)

    def get_vector(self, key: str, norm: bool = False) -> np.ndarray:
        """An unknown word is looked up under its other spellings, then composed."""
        if not isinstance(key, str):
            raise TypeError(f"expected one word as a string, not {type(key).__name__}")
        if (vector := self._stored.vector(key)) is None:
            raise UnknownWordError(
                f"{key!r} is not in the vocabulary, and the model has no vector for its characters"
            )
        return unit(vector) if norm else vector

    def similarity(self, w1: str, w2: str) -> float:
        return float(self._direction(w1) @ self._direction(w2))

    def distance(self, w1: str, w2: str) -> float:
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: str | Iterable[str], ws2: str | Iterable[str]) -> float:
        """The cosine between the means of two sets of words."""
        first, second = (self._direction(self[_listed(words)].mean(0)) for words in (ws1, ws2))
        return float(first @ second)

    def doesnt_match(self, words: Iterable[str]) -> str:
        if isinstance(words, str):
            raise TypeError("doesnt_match takes a list of words, not one string")
        words = _listed(words)
        directions = unit(self[words])
        return words[int(np.argmin(directions @ directions.mean(0)))]

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """`(word, cosine)` pairs nearest to the sum of `positive` less `negative`.

        Each is a word, a vector, or a list of those or of `(word, weight)` pairs. With
        `topn=None`, every word's cosine is returned as an array.
        """
        terms = [*_weighted(positive, 1.0), *_weighted(negative, -1.0)]
        if not terms:
            raise GlyphError("most_similar needs at least one word or vector")
        query = self._direction(np.sum([weight * self._direction(key) for key, weight in terms], 0))
        cosines = self.vectors[:restrict_vocab] @ query
        cosines *= self._inverse_lengths[:restrict_vocab]
        if topn is None:
            return cosines
        words = [key for key, _ in terms if isinstance(key, str)]
        asked = set(map(self._lexicon.find, words))
        wanted = min(max(topn, 0) + len(asked), len(cosines))
        best = np.argpartition(cosines, -wanted)[len(cosines) - wanted :]
        rows = [
            row
            for row in best[np.argsort(-cosines[best], kind="stable")].tolist()
            if row not in asked
        ]
        spell = self._lexicon.simplify if self._asked_in_simplified(words) else str
        return [
            (spell(self.index_to_key[row]), float(cosines[row])) for row in rows[: max(topn, 0)]
        ]

    def similar_by_word(
        self, word: str, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.most_similar([word], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_vector(
        self, vector: np.ndarray, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def encode(
        self, texts: str | Iterable[str | Sequence[str]], normalize: bool = False
    ) -> np.ndarray:
        """A float32 row for each text, raw or split into words: their mean, weighted by rarity.

        One string gives one vector. A text with no usable word gives zeros and a warning.
        """
        batch = [texts] if isinstance(texts, str) else list(each_text(texts))
        rows = np.empty((len(batch), self.vector_size), np.float32)
        for start in range(0, len(batch), _TEXTS_AT_ONCE):
            rows[start : start + _TEXTS_AT_ONCE] = self._means(
                batch[start : start + _TEXTS_AT_ONCE]
            )
        if len(empty := np.flatnonzero(~rows.any(1))):
            warnings.warn(
                f"{len(empty)} of {len(batch)} texts have no usable word and are all zeros; "
                f"the first is at index {empty[0]}",
                stacklevel=2,
            )
        rows = unit(rows) if normalize else rows
        return rows[0] if isinstance(texts, str) else rows

    def to_gensim(self) -> Any:
        """The vocabulary's vectors as gensim's `KeyedVectors`."""
        keyed = require("gensim.models", "gensim").KeyedVectors(self.vector_size)
        keyed.add_vectors(self.index_to_key, self.vectors)
        for word, count in zip(self.index_to_key, self._lexicon.vocabulary.counts, strict=True):
            keyed.set_vecattr(word, "count", count)
        return keyed

    def _means(self, texts: Sequence[str | Sequence[str]]) -> np.ndarray:
        from scipy import sparse

        segmenter = self._lexicon.segmenter
        numbering = _Numbering(self._stored)
        columns: list[int] = []
        starts = [0]
        for text in texts:
            if isinstance(text, str):
                columns += map(numbering.__getitem__, segmenter.tokens(segmenter.normalize(text)))
            elif isinstance(text, Iterable):
                columns += map(numbering.as_word, text)
            else:
                raise TypeError(f"a text is a string or a list of words, not {text!r}")
            starts.append(len(columns))
        numbers = np.array(columns, np.int64)
        known, unknown = numbers.clip(min=0), (~numbers).clip(min=0)
        sums, totals = np.zeros((len(texts), self.vector_size), np.float32), np.zeros(len(texts))
        for table, rows, weights in (
            (self.vectors, known, self._rarity[known] * (numbers >= 0)),
            (np.array(numbering.composed), unknown, unknown > 0),
        ):
            shape = (len(texts), len(table))
            shares = sparse.csr_array((weights, rows, starts), shape, np.float32)
            sums += shares @ table
            totals += shares.sum(1)
        return sums / np.maximum(totals, 1e-30)[:, None]

    def _direction(self, key: Key) -> np.ndarray:
        vector = (
            np.asarray(key, np.float32) if isinstance(key, np.ndarray) else self.get_vector(key)
        )
        if vector.shape != (self.vector_size,):
            raise GlyphError(f"expected a vector of {self.vector_size} numbers, not {vector.shape}")
        if not vector.any() or not np.isfinite(vector).all():
            name = repr(key) if isinstance(key, str) else "the query"
            raise GlyphError(f"{name} has a zero or non-finite vector, so it has no cosine")
        return unit(vector)

    def _asked_in_simplified(self, words: Sequence[str]) -> bool:
        lexicon = self._lexicon
        return lexicon.vocabulary.both_scripts and any(
            word not in lexicon.index and word in lexicon.simplified_index for word in words
        )

    @cached_property
    def _rarity(self) -> np.ndarray:
        return rarity_weights(self._lexicon.vocabulary.counts)

    @cached_property
    def _inverse_lengths(self) -> np.ndarray:
        lengths = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))
        return 1 / np.maximum(lengths, np.float32(1e-30))


class _Numbering(dict[str, int]):
    """Gives each token of some texts its word's row, or a row of `composed` counted from -1.

    The first of `composed` is zeros, for tokens that do not count.
    """

    def __init__(self, stored: StoredModel) -> None:
        self._stored = stored
        self._unknown: dict[str, int] = {}
        self.composed = [np.zeros(stored.dim, np.float32)]

    def __missing__(self, token: str) -> int:
        self[token] = self.as_word(token) if self._stored.lexicon.segmenter.keeps(token) else -1
        return self[token]

    def as_word(self, word: str) -> int:
        lexicon = self._stored.lexicon
        if (row := self._unknown.get(word) or lexicon.find(word)) is not None:
            return row
        if not (subwords := lexicon.subword_ids(word)):
            return -1
        self.composed.append(self._stored.compose(subwords))
        self._unknown[word] = -len(self.composed)
        return self._unknown[word]


def _listed(words: str | Iterable[str]) -> list[str]:
    listed = [words] if isinstance(words, str) else list(words)
    if not listed:
        raise GlyphError("expected at least one word, not an empty list")
    return listed


def _weighted(keys: Any, sign: float) -> list[tuple[Key, float]]:
    if keys is None:
        return []
    if isinstance(keys, str) or (
        isinstance(keys, np.ndarray) and keys.ndim == 1 and keys.dtype.kind == "f"
    ):
        keys = [keys]
    return [(key[0], key[1]) if isinstance(key, tuple) else (key, sign) for key in keys]
