"""Lookup, similarity and text encoding over a stored model, under gensim's method names."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glyph_hf.models.errors import GlyphError, UnknownWordError
from glyph_hf.models.lazy import lazy
from glyph_hf.support.checks import checked_count, checked_list, checked_string
from glyph_hf.support.extras import require
from glyph_hf.support.linear_algebra import best_first, unit

from .arguments import Key, checked_key, checked_terms, checked_texts, checked_vector, checked_words
from .loading import OpenVectors, open_model
from .stored import StoredModel

if TYPE_CHECKING:
    from .text_encoder import TextEncoder

_SPARE_NEIGHBOURS = 8  # read beyond those asked for, since some turn out to be spelt alike
_SMALLEST_LENGTH = np.float32(1e-30)  # so that a row of zeros has something to divide by


class Vectors(OpenVectors):
    def __init__(self, stored: StoredModel) -> None:
        super().__init__(stored)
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
        if revision is not None:
            checked_string(revision, "revision")
        return cls(open_model(model, revision, checked_string(encoding, "encoding")))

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
        rows = [self.get_vector(word) for word in checked_list(words, "key")]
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
        checked_string(key, "key")
        row = self._lexicon.find(key) if key in self else default
        if row is None:
            raise UnknownWordError(f"{key!r} is not in the vocabulary")
        return row

    def get_vector(self, key: str, norm: bool = False) -> np.ndarray:
        """A word's vector. An unknown one is looked up by its other spellings and look-alikes.

        If that finds no word, it is composed from its parts.

        Args:
            key: The word.
            norm: Whether to give it length one.

        Returns:
            A float32 vector.
        """
        vector = self._stored.vector(checked_string(key, "key"))
        if vector is None:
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
        first = self._direction(checked_key(w1, "w1"))
        second = self._direction(checked_key(w2, "w2"))
        return float(first @ second)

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
        return float(self._mean_direction(ws1, "ws1") @ self._mean_direction(ws2, "ws2"))

    def _mean_direction(self, words: str | Iterable[str], name: str) -> np.ndarray:
        listed = [words] if isinstance(words, str) else checked_words(words, name)
        return self._direction(self[listed].mean(0))

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The odd one out.

        Args:
            words: Some words.

        Returns:
            The one furthest from their mean.
        """
        words = checked_words(words, "words")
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

        Raises:
            GlyphError: There is nothing to look near, or `topn` or `restrict_vocab` is negative.
        """
        terms = checked_terms(positive, "positive", 1.0) + checked_terms(negative, "negative", -1.0)
        if not terms:
            raise GlyphError("most_similar needs at least one word or vector")
        if topn is not None:
            topn = checked_count(topn, "topn")
        if restrict_vocab is not None:
            restrict_vocab = checked_count(restrict_vocab, "restrict_vocab")
        total = np.sum([term.weight * self._direction(term.key) for term in terms], axis=0)
        cosines = self.vectors[:restrict_vocab] @ self._direction(total)
        cosines *= self._inverse_lengths[:restrict_vocab]
        asked = [term.key for term in terms if isinstance(term.key, str)]
        script = self._stored.spellings.answer_script(script, asked)
        return cosines if topn is None else self._nearest(cosines, asked, topn, script)

    def _nearest(
        self, cosines: np.ndarray, asked: Sequence[str], topn: int, script: str | None
    ) -> list[tuple[str, float]]:
        """Two rows may be spelt alike in `script`, or like a word asked, so more are read."""
        asked_rows = set(map(self._lexicon.find, asked))
        rows_to_read = topn + len(asked)
        while True:
            rows_to_read = min(rows_to_read + _SPARE_NEIGHBOURS, len(cosines))
            neighbours: dict[str, float] = {}
            for row in best_first(cosines, rows_to_read).tolist():
                word = self._stored.spellings.written(row, script)
                if row not in asked_rows and word not in asked:
                    neighbours.setdefault(word, float(cosines[row]))
            if len(neighbours) >= topn or rows_to_read == len(cosines):
                return list(neighbours.items())[:topn]
            rows_to_read *= 2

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
        positive = [checked_key(word, "word")]
        return self.most_similar(positive, topn=topn, restrict_vocab=restrict_vocab, **options)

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
        positive = [checked_vector(vector, "vector")]
        return self.most_similar(positive, topn=topn, restrict_vocab=restrict_vocab, **options)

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
            GlyphError: `texts` is a whole table rather than a column, or holds other than text.
        """
        is_one_text = isinstance(texts, str)
        batch = checked_texts([texts] if is_one_text else texts, "texts")
        rows = self._encoder.encode(batch)
        empty = np.flatnonzero(~rows.any(1))
        if len(empty):
            warnings.warn(
                f"{len(empty)} of {len(batch)} texts have no usable word and are all zeros; "
                f"the first is at index {empty[0]}",
                stacklevel=2,
            )
        if normalize:
            rows = unit(rows)
        return rows[0] if is_one_text else rows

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
        """The vector of a word, or the vector given, at length one."""
        vector = key.astype(np.float32) if isinstance(key, np.ndarray) else self.get_vector(key)
        if vector.shape != (self.vector_size,):
            raise GlyphError(f"expected a vector of {self.vector_size} numbers, not {vector.shape}")
        if not vector.any() or not np.isfinite(vector).all():
            name = repr(key) if isinstance(key, str) else "the query"
            raise GlyphError(f"{name} has a zero or non-finite vector, so it has no cosine")
        return unit(vector)

    @lazy
    def _encoder(self) -> "TextEncoder":
        from .text_encoder import TextEncoder  # llvmlite takes a while to import

        return TextEncoder(self._stored)

    @lazy
    def _inverse_lengths(self) -> np.ndarray:
        lengths = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))
        return 1 / np.maximum(lengths, _SMALLEST_LENGTH)
