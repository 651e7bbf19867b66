"""What scikit-learn expects of `GlyphVectorizer`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.utils import estimator_checks

from glyph_hf import GlyphError, WordVectors
from glyph_hf.sklearn import GlyphVectorizer

TEXTS = ["醫生手術", "鯉魚", "池塘的蝦"]


def test_parameters_take_effect_whenever_they_are_set(model, train):
    other = train("skipgram")
    for vectorizer in GlyphVectorizer(model), GlyphVectorizer(model).fit(TEXTS):
        before = dict(vars(vectorizer))
        vectorizer.transform(TEXTS)
        assert vars(vectorizer) == before
        found = vectorizer.set_params(model=other, normalize=False).transform(TEXTS)
        np.testing.assert_array_equal(found, WordVectors.from_pretrained(other).encode(TEXTS))


def test_a_table_is_one_column_or_is_refused(model):
    vectorizer = GlyphVectorizer(model)
    table = pd.DataFrame({"a": TEXTS, "b": TEXTS})
    for column in table["a"], table[["a"]], np.array(TEXTS), np.array(TEXTS)[:, None]:
        np.testing.assert_array_equal(vectorizer.transform(column), vectorizer.transform(TEXTS))
    for wrong in table, table.to_numpy(), np.ones((3, 1)), [1, 2], "醫生":
        with pytest.raises(GlyphError, match="`X`"):
            vectorizer.transform(wrong)
    with pytest.raises(GlyphError, match="shape"):
        WordVectors.from_pretrained(model).encode(table.to_numpy())


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_mixin_order",
        "check_estimators_fit_returns_self",
        "check_estimators_overwrite_params",
    ],
)
def test_scikit_learns_own_checks(model, check):
    """Those that do not transform a matrix of numbers."""
    vectorizer = GlyphVectorizer(str(model))
    getattr(estimator_checks, check)("GlyphVectorizer", vectorizer)
    assert clone(vectorizer).get_params() == {"model": str(model), "normalize": True}
