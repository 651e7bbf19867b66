"""The n-grams of the texts being corrected, against counting them in sets."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.ngrams import ORDER
from glyph_hf.spelling.language.own_ngrams import OwnNgrams

LINES = st.lists(
    st.tuples(st.text("天地人", min_size=1, max_size=7), st.integers(0, 1)), min_size=1
)


@given(st.lists(LINES, min_size=1, max_size=3), st.text("天地人", min_size=1, max_size=7))
def test_a_count_is_of_the_different_lines_of_one_group(batches, asked):
    ngrams = OwnNgrams()
    for batch in batches:
        lines, groups = map(list, zip(*batch, strict=True))
        ngrams.add(lines, groups, code_points("".join(line + "\0" for line in lines)))
    of_group = {line for batch in batches for line, group in batch if group == 1}

    def count(end, length):
        return sum(asked[end - length : end] in line for line in of_group) if length <= end else 0

    ends = range(1, len(asked) + 1)
    expected = [[count(end, length) for end in ends] for length in range(1, ORDER + 1)]
    assert ngrams.counts(code_points(asked), np.array([1])).tolist() == expected
