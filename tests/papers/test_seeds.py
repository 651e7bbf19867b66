"""Whether two models differ, over their seeds."""

import numpy as np
import pytest
from scipy import stats

from glyph_hf.papers.seeds import Measured, p_value


def test_the_paired_test_leaves_out_what_either_lacks():
    a, b = np.random.default_rng(0).random((2, 40))
    first, second = (Measured([0], np.append(x, end)) for x, end in ((a, np.nan), (b, 1)))
    assert p_value(first, second) == pytest.approx(stats.ttest_1samp(a - b, 0).pvalue)
    assert p_value(first, first) == 1
