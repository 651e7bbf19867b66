"""Text vectors as a step of a scikit-learn pipeline."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .models.errors import GlyphError
from .support.extras import require
from .vectors.loading import ModelName, open_model
from .word_vectors import WordVectors

__all__ = ["GlyphVectorizer"]
_base = require("sklearn.base", "sklearn")


class GlyphVectorizer(_base.TransformerMixin, _base.BaseEstimator):  # type: ignore[name-defined]
    """Turns texts into rows of `WordVectors.encode`, where `TfidfVectorizer` would stand.

    Args:
        model: A name, a folder or a `WordVectors`; by default the bundled model.
        normalize: Whether each row has length one.
    """

    def __init__(self, model: ModelName | None = None, normalize: bool = True) -> None:
        self.model, self.normalize = model, normalize

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Open the model. Nothing is learned, so `X` and `y` are not used.

        Returns:
            This vectorizer.

        Raises:
            GlyphError: The model cannot be opened.
        """
        self.vectors_ = WordVectors(open_model(self.model))
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """Encode texts.

        Args:
            X: Strings or word lists, such as a pandas column.

        Returns:
            A float32 row for each.

        Raises:
            GlyphError: `X` is one string or a whole table.
        """
        if isinstance(X, str):
            raise GlyphError("`X` takes a list of texts, not one string")
        return self._vectors().encode(X, self.normalize)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The columns' names, for pandas output. `input_features` is not used."""
        return np.array([f"glyph{i}" for i in range(self._vectors().vector_size)], object)

    def _vectors(self) -> WordVectors:
        return (self if hasattr(self, "vectors_") else self.fit()).vectors_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string, tags.input_tags.two_d_array = False, True, False
        return tags
