"""Text vectors behind LangChain's `Embeddings` interface."""

from .support.extras import require
from .vectors.loading import ModelName, open_model
from .word_vectors import WordVectors

__all__ = ["GlyphEmbeddings"]
_embeddings = require("langchain_core.embeddings", "langchain")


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
