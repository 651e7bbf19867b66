"""Text vectors behind LangChain's `Embeddings` interface, and the index as a `VectorStore`."""

import copy
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.search.entries import checked_ids, checked_texts
from glyph_hf.search.filters import Filter
from glyph_hf.search.index import SearchIndex
from glyph_hf.support.extras import require
from glyph_hf.support.progress import logger
from glyph_hf.vectors.loading import ModelName, open_model
from glyph_hf.word_vectors import WordVectors

__all__ = ["GlyphEmbeddings", "GlyphVectorStore"]
_documents, _embeddings, _stores = (
    require(f"langchain_core.{name}", "langchain")
    for name in ("documents", "embeddings", "vectorstores")
)


class GlyphEmbeddings(_embeddings.Embeddings):  # type: ignore[name-defined]
    """Vectors of length one, for any LangChain vector store.

    Args:
        model: A name, a folder or a `WordVectors`; by default the bundled model.

    Raises:
        GlyphError: The model cannot be opened.
    """

    def __init__(self, model: ModelName | None = None) -> None:
        self._vectors = WordVectors(open_model(model))

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        """A vector for each of `texts`."""
        return self._vectors.encode(texts, normalize=True).tolist()

    def embed_query(self, text: str) -> list[float]:
        """The vector of `text`, by the same rule as a document's."""
        return self._vectors.encode(text, normalize=True).tolist()


class GlyphVectorStore(_stores.VectorStore):  # type: ignore[name-defined]
    """A `SearchIndex` as a LangChain vector store. It ranks as the index does.

    Args:
        embedding: Not needed. A `GlyphEmbeddings` gives its model; any other kind is not used.
        index: An index to search and edit, such as a saved one; by default a new, empty one.
        model: For a new index: a name, a folder or a `WordVectors`.
        encoder: For a new index: a sentence-transformers model, or its name or folder.

    Attributes:
        index: The `SearchIndex`, whose `save` keeps the store.

    Raises:
        GlyphError: A model cannot be opened, or is given together with `index`.
    """

    def __init__(
        self,
        embedding: Any = None,
        *,
        index: SearchIndex | None = None,
        model: ModelName | None = None,
        encoder: Any = None,
    ) -> None:
        if isinstance(embedding, SearchIndex):
            embedding, index = None, embedding
        if isinstance(embedding, GlyphEmbeddings):
            model = embedding._vectors if model is None else model
        elif embedding is not None:
            logger.warning("`embedding` is not used; for a sentence encoder, pass `encoder`")
        if index is None:
            index = SearchIndex.from_texts([], model, encoder=encoder)
        elif model is not None or encoder is not None:
            raise GlyphError("`index` holds its own model, so pass no other with it")
        self.index = index
        self._embeddings = GlyphEmbeddings(WordVectors(index._encoders.model))

    @property
    def embeddings(self) -> GlyphEmbeddings:
        """The vectors of the index's word model."""
        return self._embeddings

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        embedding: Any = None,
        metadatas: Sequence[Mapping[str, Any]] | None = None,
        *,
        ids: Sequence[str | None] | None = None,
        **options: Any,
    ) -> Self:
        """A new store, with the arguments of `add_texts` and the class's own `options`."""
        store = cls(embedding, **options)
        store.add_texts(texts, metadatas, ids=ids)
        return store

    @classmethod
    def from_documents(cls, documents: list[Any], embedding: Any = None, **options: Any) -> Self:
        """A store of LangChain's `documents`, with the options of `from_texts`."""
        return super().from_documents(documents, embedding, **options)

    @classmethod
    async def afrom_texts(
        cls, texts: list[str], embedding: Any = None, *more: Any, **options: Any
    ) -> Self:
        """`from_texts` in a thread."""
        return await super().afrom_texts(texts, embedding, *more, **options)

    @classmethod
    async def afrom_documents(
        cls, documents: list[Any], embedding: Any = None, **options: Any
    ) -> Self:
        """`from_documents` in a thread."""
        return await super().afrom_documents(documents, embedding, **options)

    def add_texts(
        self,
        texts: Iterable[str],
        metadatas: Sequence[Mapping[str, Any]] | None = None,
        *,
        ids: Sequence[str | None] | None = None,
        **unused: Any,
    ) -> list[str]:
        """Add texts, or update those whose ids the store has.

        Args:
            texts: Strings.
            metadatas: A dict for each.
            ids: One for each. Where there is none, a random one is made.
            **unused: LangChain's helpers pass options such as `batch_size`.

        Returns:
            The ids.
        """
        added = checked_texts(texts, "texts")
        given = [None] * len(added) if ids is None else ids
        names = [str(uuid.uuid4() if id is None else id) for id in given]
        self.index.add(added, names, metadatas or None, replace=True)
        return names

    def delete(self, ids: Sequence[str] | None = None) -> bool:
        """Remove the documents with these `ids`, ignoring unknown ones; with None, all of them."""
        with self.index._writing:
            wanted = list(self.index._ids) if ids is None else checked_ids(ids)
            self.index.remove([id for id in wanted if id in self.index])
        return True

    def get_by_ids(self, ids: Sequence[str], /) -> list[Any]:
        """The documents with these `ids`, without any that the store lacks."""
        entries = self.index._entries(checked_ids(ids))
        return [_document(e.id, e.text, copy.deepcopy(e.metadata)) for e in entries]

    def similarity_search_with_score(
        self,
        query: str,
        k: int = 4,
        filter: Mapping[str, Any] | None = None,
        score_threshold: float | None = None,
    ) -> list[tuple[Any, float]]:
        """The documents that best match a query, with scores from 0 to 1; higher is better.

        Args:
            query: A text.
            k: How many to give.
            filter: Metadata that they must have, as `where` takes it in `SearchIndex.search`.
            score_threshold: The least score.
        """
        # In LangChain's own stores, a key that no document has is no error.
        hits = self.index.search(query, k, Filter(filter, any_keys=True), score_threshold)
        return [(_document(hit.id, hit.text, hit.metadata), hit.score) for hit in hits]

    def similarity_search(self, query: str, k: int = 4, **options: Any) -> list[Any]:
        """As `similarity_search_with_score`, without the scores."""
        return [document for document, _ in self.similarity_search_with_score(query, k, **options)]

    def max_marginal_relevance_search(
        self, query: str, k: int = 4, fetch_k: int = 20, lambda_mult: float = 0.5, **options: Any
    ) -> list[Any]:
        """`k` of the best `fetch_k` documents, chosen to be less alike as `lambda_mult` nears 0."""
        found = self.similarity_search_with_score(query, max(k, fetch_k), **options)
        vectors = self._embeddings._vectors.encode(
            [d.page_content for d, _ in found], normalize=True
        )
        relevance, overlap = np.array([score for _, score in found]), np.zeros(len(found))
        chosen: list[int] = []
        while len(chosen) < min(k, len(found)):
            gains = lambda_mult * relevance - (1 - lambda_mult) * overlap
            gains[chosen] = -np.inf
            chosen.append(int(gains.argmax()))
            overlap = np.maximum(overlap, vectors @ vectors[chosen[-1]])
        return [found[number][0] for number in chosen]

    def _select_relevance_score_fn(self) -> Callable[[float], float]:
        return float


def _document(id: object, text: str, metadata: Mapping[str, Any] | None) -> Any:
    return _documents.Document(id=str(id), page_content=text, metadata=metadata or {})
