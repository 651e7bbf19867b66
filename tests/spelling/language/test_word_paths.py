"""Paths through the dictionary's words, against trying every cut."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glyph_hf.spelling.language import word_paths


@settings(max_examples=40)
@given(st.text("中国人民大学生", min_size=1, max_size=7), st.data())
def test_a_word_paths_gain_is_that_of_the_best_of_all_cuts(text, data):
    words = word_paths.word_log_chances()

    def best(rest):
        cuts = (n for n in range(1, min(len(rest), 6) + 1) if rest[:n] in words)
        return max((words[rest[:n]] + best(rest[n:]) for n in cuts), default=0)

    at, new = data.draw(st.integers(0, len(text) - 1)), data.draw(st.sampled_from("中学家"))
    expected = best(text[:at] + new + text[at + 1 :]) - best(text)
    assert word_paths.WordPaths(text).through(at, new).gain == pytest.approx(expected, abs=1e-9)
