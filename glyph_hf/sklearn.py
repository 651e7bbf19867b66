"""Text vectors as a step of a scikit-learn pipeline."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from glyph_hf.support.extras import require
from glyph_hf.vectors.arguments import checked_texts
from glyph_hf.vectors.loading import ModelName, open_model
from glyph_hf.word_vectors import WordVectors

__all__ = ["GlyphVectorizer"]
_base = require("sklearn.base", "sklearn")


class _OpenModel(NamedTuple):
    name: ModelName | None  # the vectorizer's `model` when this was opened
    vectors: WordVectors


# Each vectorizer's model. It is no attribute, since `transform` may have to open it, and
# scikit-learn does not let `transform` change an estimator.
_OPEN_MODELS: WeakKeyDictionary[Any, _OpenModel] = WeakKeyDictionary()


class GlyphVectorizer(_base.TransformerMixin, _base.BaseEstimator):  # type: ignore[name-defined]
    """Turns texts into rows of `WordVectors.encode`, where `TfidfVectorizer` would stand.

    It learns nothing, so `transform` works without `fit`.

    Args:
        model: A name, a folder or a `WordVectors`; by default the bundled model.
        normalize: Whether each row has length one.
    """

    def __init__(self, model: ModelName | None = None, normalize: bool = True) -> None:
        self.model = model
        self.normalize = normalize

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Open the model. Nothing is learned, so `X` and `y` are not used.

        Returns:
            This vectorizer.

        Raises:
            GlyphError: The model cannot be opened.
        """
        self._open()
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
        is_one_column = tuple(getattr(X, "shape", ()))[1:] == (1,)
        if is_one_column and hasattr(X, "__array__"):
            X = np.asarray(X, object)[:, 0]
        texts = checked_texts(X, "X")
        return self._vectors().encode(texts, self.normalize)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The columns' names, for pandas output. `input_features` is not used."""
        columns = range(self._vectors().vector_size)
        return np.array([f"glyph{column}" for column in columns], object)

    def _open(self) -> None:
        _OPEN_MODELS[self] = _OpenModel(self.model, WordVectors(open_model(self.model)))

    def _vectors(self) -> WordVectors:
        """Those of `model`, even if it was set after `fit`."""
        if self not in _OPEN_MODELS or _OPEN_MODELS[self].name != self.model:
            self._open()
        return _OPEN_MODELS[self].vectors

    def __getstate__(self) -> dict[str, Any]:
        # A pickled pipeline carries its model, so that it does not depend on the model's folder.
        return super().__getstate__() | {"open_model": _OPEN_MODELS.get(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        opened = state.pop("open_model", None)
        super().__setstate__(state)
        if opened is not None:
            _OPEN_MODELS[self] = opened

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags
