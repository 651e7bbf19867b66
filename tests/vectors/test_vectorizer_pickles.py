"""What a pickled `GlyphVectorizer` holds."""

import pickle
import shutil

import numpy as np

from glyph_hf.sklearn import GlyphVectorizer

TEXTS = ["醫生在醫院", "鯉魚"]


def test_once_fitted_it_does_not_need_the_models_folder(model, small, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    pickled = pickle.dumps(GlyphVectorizer(folder).fit(TEXTS))
    shutil.rmtree(folder)
    rows = pickle.loads(pickled).transform(TEXTS)
    np.testing.assert_array_equal(rows, small.encode(TEXTS, normalize=True))


def test_before_use_it_holds_only_the_models_name(model, small):
    pickled = pickle.dumps(GlyphVectorizer(model))
    assert len(pickled) < 1000
    rows = pickle.loads(pickled).transform(TEXTS)
    np.testing.assert_array_equal(rows, small.encode(TEXTS, normalize=True))
