"""Text vectors as a step of a scikit-learn pipeline."""

from collections.abc import Iterable
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from glyph_hf.io.in_memory import each_text
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.extras import require
from glyph_hf.vectors.loading import ModelName, open_model
from glyph_hf.word_vectors import WordVectors

__all__ = ["GlyphVectorizer"]
_base = require("sklearn.base", "sklearn")
# `transform` may not change an estimator, so what it has to open is kept here.
_OPENED: WeakKeyDictionary[Any, tuple[object, WordVectors]] = WeakKeyDictionary()


class GlyphVectorizer(_base.TransformerMixin, _base.BaseEstimator):  # type: ignore[name-defined]
    """Turns texts into rows of `WordVectors.encode`, where `TfidfVectorizer` would stand.

    It learns nothing, so `transform` works without `fit`.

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
        self.vectors_, self._fitted_model = WordVectors(open_model(self.model)), self.model
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """Encode texts.

        Args:
            X: Strings or word lists, such as a pandas column; or a table of that one column.

        Returns:
            A float32 row for each.

        Raises:
            GlyphError: `X` is one string, has several columns, or holds other than text.
        """
        if tuple(getattr(X, "shape", ()))[1:] == (1,) and hasattr(X, "__array__"):
            X = np.asarray(X, object)[:, 0]
        texts = list(each_text(X, "X"))
        if odd := [text for text in texts if not isinstance(text, str | list)]:
            raise GlyphError(f"`X` holds {odd[0]!r:.40}, and a text is a string")
        return self._vectors().encode(texts, self.normalize)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The columns' names, for pandas output. `input_features` is not used."""
        return np.array([f"glyph{i}" for i in range(self._vectors().vector_size)], object)

    def _vectors(self) -> WordVectors:
        """Those of `model` as it is now, whatever it was at `fit`."""
        if hasattr(self, "vectors_") and getattr(self, "_fitted_model", self.model) == self.model:
            return self.vectors_
        if self not in _OPENED or _OPENED[self][0] != self.model:
            _OPENED[self] = self.model, WordVectors(open_model(self.model))
        return _OPENED[self][1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string, tags.input_tags.two_d_array = False, True, False
        tags.transformer_tags.preserves_dtype = []
        return tags
