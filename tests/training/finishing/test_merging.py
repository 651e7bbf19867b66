"""Fusing a distilled model with vectors that were trained on a new text alone."""

import numpy as np
import pytest
from helpers import real_lines
from scipy.stats import ortho_group

import glyph_hf
from glyph_hf.support.linear_algebra import unit
from glyph_hf.training.finishing.merging import fused_vectors


def test_a_turned_copy_of_the_space_is_turned_back(bundled):
    words = bundled.index_to_key[:3000]
    earlier = unit(bundled[words])
    turned = (earlier @ ortho_group.rvs(256, random_state=0)).astype(np.float32)
    # The last word is new, and is used as the first is.
    vectors = np.vstack([turned, turned[0]])
    counts = np.full(len(vectors), 100)
    fused = unit(fused_vectors(bundled._stored, [*words, "鱧魚湯"], counts, vectors))
    np.testing.assert_allclose(fused[:-1], earlier, atol=1e-3)
    assert np.argmax(earlier @ fused[-1]) == 0


def test_a_word_moves_the_further_the_more_the_new_text_uses_it(bundled):
    words = bundled.index_to_key[:3000]
    earlier = unit(bundled[words])
    vectors = earlier.copy()
    vectors[[100, 101]] = earlier[2000]
    counts = np.full(len(words), 100)
    counts[[100, 101]] = [5, 5000]
    rare, frequent = unit(fused_vectors(bundled._stored, words, counts, vectors))[[100, 101]]
    assert rare @ earlier[100] > 0.98
    assert frequent @ earlier[2000] > 0.6


@pytest.mark.slow
def test_small_real_text_is_pointed_to_the_bundled_model_and_fused_with_it(cli, bundled, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(real_lines("taiwan-md", 9000)), encoding="utf-8")
    command = ["train --epochs 2 --no-evaluation --corpus", tmp_path / "a.txt", "--output-dir"]
    assert "--init-from bundled" in cli(*command, tmp_path / "alone")[2]
    assert "--init-from" not in cli(*command, tmp_path / "fused", "--init-from bundled")[2]
    fused = glyph_hf.WordVectors.from_pretrained(tmp_path / "fused")
    assert fused._stored.record["settings"]["char_damping"] > 0  # it was trained as a new model is
    assert fused._stored.provenance.license == "cc-by-sa-4.0"
    assert set(bundled) < set(fused)
    np.testing.assert_array_equal(fused["鶺鴒"], bundled["鶺鴒"])
    assert 0.6 < unit(fused["台灣"]) @ unit(bundled["台灣"]) < 0.95
