"""Text vectors behind LangChain's `Embeddings` interface, and the index as a `VectorStore`."""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.search.entries import Hit, IndexedDocument, checked_ids, checked_texts
from glyph_hf.search.filters import Filter
from glyph_hf.search.index import SearchIndex
from glyph_hf.support.checks import checked_count, checked_list, checked_number, checked_string
from glyph_hf.support.extras import require
from glyph_hf.support.progress import logger
from glyph_hf.vectors.loading import ModelName, open_model
from glyph_hf.word_vectors import WordVectors

__all__ = ["GlyphEmbeddings", "GlyphVectorStore"]

_documents = require("langchain_core.documents", "langchain")
_embeddings = require("langchain_core.embeddings", "langchain")
_stores = require("langchain_core.vectorstores", "langchain")


class GlyphEmbeddings(_embeddings.Embeddings):  # type: ignore[name-defined]
    """Vectors of length one, for any LangChain vector store.

    Args:
        model: A name, a folder or a `WordVectors`; by default the bundled model.

    Attributes:
        vectors: The model's `WordVectors`.

    Raises:
        GlyphError: The model cannot be opened.
    """

    def __init__(self, model: ModelName | None = None) -> None:
        self.vectors = WordVectors(open_model(model))

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        """A vector for each of `texts`."""
        return self.vectors.encode(checked_texts(texts, "texts"), normalize=True).tolist()

    def embed_query(self, text: str) -> list[float]:
        """The vector of `text`, by the same rule as a document's."""
        return self.vectors.encode(checked_string(text, "text"), normalize=True).tolist()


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
        GlyphError: A model cannot be opened or is given together with `index`, or `embedding` is
            not one of LangChain's embeddings.
    """

    def __init__(
        self,
        embedding: Any = None,
        *,
        index: SearchIndex | None = None,
        model: ModelName | None = None,
        encoder: Any = None,
    ) -> None:
        if isinstance(embedding, GlyphEmbeddings):
            model = embedding.vectors if model is None else model
        elif hasattr(embedding, "embed_query"):
            logger.warning("`embedding` is not used; for a sentence encoder, pass `encoder`")
        elif embedding is not None:
            raise GlyphError(
                f"`embedding` takes LangChain's embeddings, not {type(embedding).__name__}; "
                "pass an index as `index`, and a model as `model`"
            )

        if index is None:
            index = SearchIndex.from_texts([], model, encoder=encoder)
        elif not isinstance(index, SearchIndex):
            raise GlyphError(f"`index` takes a SearchIndex, not {type(index).__name__}")
        elif model is not None or encoder is not None:
            raise GlyphError("`index` holds its own model, so pass no other with it")
        self.index = index
        self._embeddings = GlyphEmbeddings(WordVectors(index.model))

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
        new_texts = checked_texts(texts, "texts")
        chosen_ids = [None] * len(new_texts) if ids is None else checked_list(ids, "ids")
        new_ids = [str(uuid.uuid4() if id is None else id) for id in chosen_ids]
        self.index.add(new_texts, ids=new_ids, metadata=metadatas or None, replace=True)
        return new_ids

    def delete(self, ids: Sequence[str] | None = None) -> bool:
        """Remove the documents with these `ids`, ignoring unknown ones; with None, all of them."""
        unwanted = self.index.ids if ids is None else checked_ids(ids)
        self.index.remove(unwanted, missing_ok=True)
        return True

    def get_by_ids(self, ids: Sequence[str], /) -> list[Any]:
        """The documents with these `ids`, without any that the store lacks."""
        return [_langchain_document(document) for document in self.index.get(checked_ids(ids))]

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
        if score_threshold is not None:
            checked_number(score_threshold, "score_threshold")
        hits = self.index.search(
            checked_string(query, "query"),
            topn=checked_count(k, "k"),
            where=Filter(filter, any_keys=True),  # LangChain's own stores take an unknown key too
            threshold=score_threshold,
        )
        return [(_langchain_document(hit), hit.score) for hit in hits]

    def similarity_search(self, query: str, k: int = 4, **options: Any) -> list[Any]:
        """As `similarity_search_with_score`, without the scores."""
        return [document for document, _ in self.similarity_search_with_score(query, k, **options)]

    def max_marginal_relevance_search(
        self, query: str, k: int = 4, fetch_k: int = 20, lambda_mult: float = 0.5, **options: Any
    ) -> list[Any]:
        """`k` of the best `fetch_k` documents, chosen to be less alike as `lambda_mult` nears 0."""
        k = checked_count(k, "k")
        fetch_k = checked_count(fetch_k, "fetch_k")
        lambda_mult = checked_number(lambda_mult, "lambda_mult")
        scored = self.similarity_search_with_score(query, max(k, fetch_k), **options)
        documents = [document for document, _ in scored]
        texts = [document.page_content for document in documents]
        chosen = _maximal_marginal_relevance(
            relevance=np.array([score for _, score in scored]),
            vectors=self._embeddings.vectors.encode(texts, normalize=True),
            count=min(k, len(documents)),
            relevance_weight=lambda_mult,
        )
        return [documents[number] for number in chosen]

    def _select_relevance_score_fn(self) -> Callable[[float], float]:
        """LangChain asks how to put a score between 0 and 1, where these already are."""
        return float


def _maximal_marginal_relevance(
    relevance: np.ndarray, vectors: np.ndarray, count: int, relevance_weight: float
) -> list[int]:
    """Choose one at a time, by relevance less the highest cosine with any that has been chosen."""
    chosen: list[int] = []
    redundancy = np.zeros(len(relevance))
    for _ in range(count):
        gains = relevance_weight * relevance - (1 - relevance_weight) * redundancy
        gains[chosen] = -np.inf
        best = int(gains.argmax())
        chosen.append(best)
        redundancy = np.maximum(redundancy, vectors @ vectors[best])
    return chosen


def _langchain_document(document: IndexedDocument | Hit) -> Any:
    return _documents.Document(
        id=str(document.id), page_content=document.text, metadata=document.metadata
    )
