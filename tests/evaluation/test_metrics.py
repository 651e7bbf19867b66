"""The metrics, on values small enough to check by hand."""

import numpy as np
import pytest

from glyph_hf import GlyphError
from glyph_hf.evaluation import metrics


def test_tied_neighbours_share_their_places():
    shares = metrics.category_precisions(np.ones((12, 3)), ["a"] * 4 + ["b"] * 8, k=3)
    assert shares == pytest.approx([3 / 11] * 4 + [7 / 11] * 8)


def test_segmentation_scores_by_hand():
    scores = metrics.segmentation_scores([["a", "b", "cd"]], [["ab", "cd"]], seen={"cd"})
    assert [
        scores[name] for name in ("precision", "recall", "f1", "unseen_recall")
    ] == pytest.approx([1 / 3, 1 / 2, 0.4, 0])
    with pytest.raises(GlyphError, match="do not spell"):
        metrics.segmentation_scores([["a"]], [["b"]])


def test_nearest_rows_agree_across_blocks_of_the_table():
    random = np.random.default_rng(0)
    table = random.normal(size=(600, 4)).astype(np.float32)
    queries = random.normal(size=(1 << 16, 4)).astype(np.float32)  # so many that it takes 3 blocks
    cosines = queries[:200] @ (table / np.linalg.norm(table, axis=1, keepdims=True)).T
    ranked = np.argsort(-cosines)
    excluded = np.full((len(queries), 1), -1)
    excluded[:200, 0] = ranked[:, 0]
    assert metrics.nearest_rows(table, queries, excluded)[:200].tolist() == ranked[:, 1].tolist()
