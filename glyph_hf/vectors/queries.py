"""Lookup, similarity and text encoding over a stored model, under gensim's method names."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glyph_hf.io.in_memory import each_text
from glyph_hf.models.errors import GlyphError, UnknownWordError
from glyph_hf.models.lazy import lazy
from glyph_hf.support.extras import require
from glyph_hf.support.linear_algebra import best_first, unit

from .loading import open_model
from .stored import StoredModel

if TYPE_CHECKING:
    from .text_encoder import TextEncoder

Key = str | np.ndarray


class Vectors:
    def __init__(self, stored: StoredModel) -> None:
        self._stored = stored
        self._lexicon = stored.lexicon

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Without what is worked out on use, so that `datasets` fingerprints do not change.
        return type(self), (self._stored,)

    @classmethod
    def from_pretrained(
        cls,
        model: str | Path | None = None,
        *,
        revision: str | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Open a model. No code of its folder is run.

        Args:
            model: A folder, a Hub id or a vector file; by default the bundled model.
            revision: The Hub model's branch, tag or commit.
            encoding: Of a vector file.

        Returns:
            Its vectors.

        Raises:
            GlyphError: The model is missing, damaged or from a later release.
        """
        return cls(open_model(model, revision, encoding))

    @property
    def vectors(self) -> np.ndarray:
        """A float32 row for each word of `index_to_key`."""
        return self._stored.words

    @property
    def vector_size(self) -> int:
        """The number of dimensions."""
        return self._stored.dim

    @property
    def index_to_key(self) -> list[str]:
        """The words, commonest first."""
        return self._lexicon.vocabulary.words

    @property
    def key_to_index(self) -> dict[str, int]:
        """Each stored spelling's row. `get_index` takes the other spellings too."""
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

    def get_index(self, key: str, default: int | None = None) -> int:
        """The row in `vectors` of any word that is `in` the model, in either script or any case.

        Args:
            key: The word.
            default: What to return for a word with no row.

        Returns:
            The row's number.

        Raises:
            KeyError: The word has no row, and there is no `default`.
        """
        row = self._lexicon.find(key) if key in self else default
        if row is None:
            raise UnknownWordError(f"{key!r} is not in the vocabulary")
        return row

    def get_vector(self, key: str, norm: bool = False) -> np.ndarray:
        """A word's vector. An unknown one is looked up under its other spellings, then composed.

        Args:
            key: The word.
            norm: Whether to give it length one.

        Returns:
            A float32 vector.
        """
        if not isinstance(key, str):
            raise TypeError(f"expected one word as a string, not {type(key).__name__}")
        if (vector := self._stored.vector(key)) is None:
            raise UnknownWordError(
                f"{key!r} is not in the vocabulary, and the model has no vector for its characters"
            )
        return unit(vector) if norm else vector

    def similarity(self, w1: str, w2: str) -> float:
        """How alike two words are.

        Args:
            w1: A word.
            w2: Another.

        Returns:
            Their cosine, from -1 to 1.
        """
        return float(self._direction(w1) @ self._direction(w2))

    def distance(self, w1: str, w2: str) -> float:
        """How unlike two words are.

        Args:
            w1: A word.
            w2: Another.

        Returns:
            One less their cosine.
        """
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: str | Iterable[str], ws2: str | Iterable[str]) -> float:
        """How alike two sets of words are.

        Args:
            ws1: Some words.
            ws2: Others.

        Returns:
            The cosine between their means.
        """
        first, second = (self._direction(self[_listed(words)].mean(0)) for words in (ws1, ws2))
        return float(first @ second)

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The odd one out.

        Args:
            words: Some words.

        Returns:
            The one furthest from their mean.
        """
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
        *,
        script: str | None = None,
    ) -> Any:
        """The words nearest to the sum of `positive` less `negative`.

        Args:
            positive: A word, a vector, or a list of those or of `(word, weight)` pairs.
            negative: The same.
            topn: How many to give; None gives every word's cosine as an array.
            restrict_vocab: Look only among this many of the commonest words.
            script: "traditional" or "simplified". By default it is the query's, or the model's own
                if the query reads the same in both.

        Returns:
            `(word, cosine)` pairs, best first.
        """
        terms = [*_weighted(positive, 1.0), *_weighted(negative, -1.0)]
        if not terms:
            raise GlyphError("most_similar needs at least one word or vector")
        query = self._direction(np.sum([weight * self._direction(key) for key, weight in terms], 0))
        cosines = self.vectors[:restrict_vocab] @ query
        cosines *= self._inverse_lengths[:restrict_vocab]
        words = [key for key, _ in terms if isinstance(key, str)]
        script = self._stored.spellings.answer_script(script, words)
        return cosines if topn is None else self._nearest(cosines, words, max(topn, 0), script)

    def _nearest(
        self, cosines: np.ndarray, asked: Sequence[str], topn: int, script: str | None
    ) -> list[tuple[str, float]]:
        """Two rows may be spelt alike in `script`, or like a word asked, so more are read."""
        rows, wanted = set(map(self._lexicon.find, asked)), topn + len(asked)
        written = self._stored.spellings.written
        while True:
            wanted = min(wanted + 8, len(cosines))
            found: dict[str, float] = {}
            for row in best_first(cosines, wanted).tolist():
                if row not in rows and (word := written(row, script)) not in asked:
                    found.setdefault(word, float(cosines[row]))
            if len(found) >= topn or wanted == len(cosines):
                return list(found.items())[:topn]
            wanted *= 2

    def similar_by_word(
        self, word: str, topn: int | None = 10, restrict_vocab: int | None = None, **options: Any
    ) -> Any:
        """gensim's name for `most_similar` with one word.

        Args:
            word: The word.
            topn: How many to give; None gives every word's cosine as an array.
            restrict_vocab: Look only among this many of the commonest words.
            **options: `script`, as in `most_similar`.

        Returns:
            `(word, cosine)` pairs, best first.
        """
        return self.most_similar([word], None, topn, restrict_vocab, **options)

    def similar_by_vector(
        self, vector: Any, topn: int | None = 10, restrict_vocab: int | None = None, **options: Any
    ) -> Any:
        """gensim's name for `most_similar` with one vector.

        Args:
            vector: Of `vector_size` numbers, not all zero.
            topn: How many to give; None gives every word's cosine as an array.
            restrict_vocab: Look only among this many of the commonest words.
            **options: `script`, as in `most_similar`.

        Returns:
            `(word, cosine)` pairs, best first.
        """
        return self.most_similar([np.asarray(vector)], None, topn, restrict_vocab, **options)

    def encode(
        self, texts: str | Iterable[str | Sequence[str]], normalize: bool = False
    ) -> np.ndarray:
        """Texts' vectors, by the rule that the model stores. `pooler_output` gives the same.

        Args:
            texts: One string, or any iterable of strings or word lists.
            normalize: Whether each row has length one.

        Returns:
            A float32 row for each text, or one vector for one string. A text that is null or has no
            usable word gives zeros and a warning.

        Raises:
            GlyphError: `texts` is a whole table rather than a column.
        """
        alone = isinstance(texts, str)
        batch = list(each_text([texts] if alone else texts))
        if odd := [text for text in batch if not isinstance(text, str | list)]:
            raise TypeError(f"a text is a string or a list of words, not {odd[0]!r}")
        rows = self._encoder.encode(batch)
        if len(empty := np.flatnonzero(~rows.any(1))):
            warnings.warn(
                f"{len(empty)} of {len(batch)} texts have no usable word and are all zeros; "
                f"the first is at index {empty[0]}",
                stacklevel=2,
            )
        rows = unit(rows) if normalize else rows
        return rows[0] if alone else rows

    def to_gensim(self) -> Any:
        """Hand the vocabulary's vectors to gensim.

        Returns:
            A `KeyedVectors`, with the words' counts.

        Raises:
            GlyphError: The extra `gensim` is not installed.
        """
        keyed = require("gensim.models", "gensim").KeyedVectors(self.vector_size)
        keyed.add_vectors(self.index_to_key, self.vectors)
        for word, count in zip(self.index_to_key, self._lexicon.vocabulary.counts, strict=True):
            keyed.set_vecattr(word, "count", count)
        return keyed

    def _direction(self, key: Key) -> np.ndarray:
        vector = key.astype(np.float32) if isinstance(key, np.ndarray) else self.get_vector(key)
        if vector.shape != (self.vector_size,):
            raise GlyphError(f"expected a vector of {self.vector_size} numbers, not {vector.shape}")
        if not vector.any() or not np.isfinite(vector).all():
            name = repr(key) if isinstance(key, str) else "the query"
            raise GlyphError(f"{name} has a zero or non-finite vector, so it has no cosine")
        return unit(vector)

    @lazy
    def _encoder(self) -> "TextEncoder":
        from .text_encoder import TextEncoder  # SciPy takes a while to import

        return TextEncoder(self._stored)

    @lazy
    def _inverse_lengths(self) -> np.ndarray:
        lengths = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))
        return 1 / np.maximum(lengths, np.float32(1e-30))


def _listed(words: str | Iterable[str]) -> list[str]:
    listed = [words] if isinstance(words, str) else list(words)
    if not listed:
        raise GlyphError("expected at least one word, not an empty list")
    return listed


def _weighted(keys: Any, sign: float) -> list[tuple[Key, float]]:
    if keys is None:
        return []
    is_vector = isinstance(keys, np.ndarray) and keys.ndim == 1 and keys.dtype.kind == "f"
    if is_vector or isinstance(keys, str):
        keys = [keys]
    return [(key[0], key[1]) if isinstance(key, tuple) else (key, sign) for key in keys]
