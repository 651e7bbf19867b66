"""The vectors of texts."""

import json
import random
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from glyph_hf import GlyphError
from glyph_hf.compiled.batches import batches
from glyph_hf.vectors import text_encoder
from glyph_hf.vectors.loading import open_model


def test_encode_weighs_words_by_rarity(small, model):
    stored = json.loads((model / "vocab.json").read_text(encoding="utf-8"))
    share = stored["counts"][stored["words"].index("醫生")] / sum(stored["counts"])
    weight = 1e-3 / (1e-3 + share)
    expected = (weight * small["醫生"] + small["鱧"]) / (weight + 1)
    rows = small.encode(["醫生，鱧！", ["醫生", "鱧"]])
    assert rows.dtype == np.float32
    np.testing.assert_allclose(rows, [expected, expected], atol=1e-6)
    assert np.linalg.norm(small.encode("醫生", normalize=True)) == pytest.approx(1)


def test_a_text_with_no_usable_word_warns(small):
    with pytest.warns(UserWarning, match="2 of 3 texts"):
        assert small.encode(["醫生", "", "?!"]).any(1).tolist() == [True, False, False]
    with warnings.catch_warnings(action="error"):
        small.encode(["醫生?!"])


@pytest.mark.slow
def test_a_text_has_one_vector_whatever_was_encoded_before_or_beside_it(bundled):
    chance, words = random.Random(0), [*bundled.index_to_key[:3000], "鯖鱷", "H5N2", "，", "\n"]
    texts = ["醫生" + "".join(chance.choices(words, k=30)) for _ in range(5000)]
    alone = np.vstack(
        [text_encoder.TextEncoder(open_model(bundled)).encode([t]) for t in texts[::500]]
    )
    with pytest.raises(GlyphError, match="at most"):
        bundled.encode([["鱷鯖", "!" * 100]])
    assert len(batches(texts)) > 2
    with ThreadPoolExecutor(2) as pool:
        for together in pool.map(bundled.encode, [texts] * 3):
            np.testing.assert_allclose(together[::500], alone, atol=1e-5)
    assert bundled.encode([["鱷鯖"]]).any()
