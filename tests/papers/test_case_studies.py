"""The sentences under the case studies follow from the table."""

import numpy as np

from glyph_hf.evaluation.lists import Pair
from glyph_hf.papers.case_studies import _distinct, describe
from glyph_hf.papers.models import PAPERS

PAPER = PAPERS["su-lee"]
LABELS = ["聰明/伶俐", "山峰/蜂蜜", "無趣/好笑", "a/b", "c/d", "e/f", "g/h"]
BASELINE = np.array([[0.5, 0.1, np.nan, 0.1, 0.1, 0.1, 0.1]])


def test_each_sentence_says_what_the_figures_show():
    with_glyphs = BASELINE + np.array([-0.25, 0.0001, 0, 0.1, 0.3, 0.2, 0])
    cells, notes = describe(LABELS, {"cbow+cwe": BASELINE, "cbow+cwe+ctxg": with_glyphs}, PAPER)
    shown = [cell for cell in cells if cell.model == "cbow+cwe"]
    assert [cell.task for cell in shown] == [*LABELS[:3], "c/d", "e/f"]  # nothing else is lowered
    assert (shown[2].mean, shown[2].used) == (None, 0)
    assert "n/a" in notes[1]
    assert notes[-1] == (
        "Against cbow+cwe, cbow+cwe+ctxg lowers 聰明/伶俐 by 0.250, leaves 山峰/蜂蜜 as it is, "
        "raises c/d by 0.300, raises e/f by 0.200."
    )


def test_nothing_is_said_of_glyphs_without_a_model_that_has_them():
    cells, notes = describe(LABELS, {"cbow": np.nan_to_num(BASELINE)}, PAPER)
    assert len(cells) == 3
    assert notes == ["The paper's own case studies are 聰明/伶俐, 山峰/蜂蜜, 無趣/好笑."]


def test_a_word_is_not_paired_with_itself_and_no_pair_is_repeated():
    words = ["確定 確定", "醫生 護士", "護士 醫生", "後面 后面"]
    pairs = [Pair(*pair.split(), 1) for pair in words]
    assert _distinct(pairs) == [pairs[1]]
