"""Paths through the dictionary's words, against trying every cut."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glyph_hf.spelling.language import word_paths


@settings(max_examples=40)
@given(st.text("中国人民大学生", min_size=1, max_size=7), st.data())
def test_the_best_path_is_the_best_of_all_cuts(text, data):
    words = word_paths.dictionary_words().log_chances

    def best(rest):
        cuts = (n for n in range(1, min(len(rest), 6) + 1) if rest[:n] in words)
        return max((words[rest[:n]] + best(rest[n:]) for n in cuts), default=0)

    at = data.draw(st.integers(0, len(text) - 1))
    path = word_paths.best_path(text, at)
    start = at - path.offset
    end = start + len(path.word)
    assert text[start:end] == path.word
    assert path.log_chance == pytest.approx(best(text))
    assert path.log_chance == pytest.approx(
        best(text[:start]) + words[path.word] + best(text[end:])
    )


def test_a_name_that_the_dictionary_lacks_is_one_word():
    path = word_paths.best_path("和陈彦霖到", 2)
    assert (path.word, path.tag) == ("陈彦霖", word_paths.UNKNOWN_NAME)
