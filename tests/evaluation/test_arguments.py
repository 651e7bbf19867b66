"""The arguments of `evaluate` and `compare` in Python."""

import pytest

from glyph_hf import GlyphError, compare, evaluate

SHARED_MISTAKES = [
    ("tasks", 1.5),
    ("tasks", [None]),
    ("pairs", 5),
    ("queries", ["a.txt"]),
    ("oov", None),
    ("encoding", 8),
]


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.txt"
    path.write_text("醫生 護士 9\n醫生 蝦 1\n藥 病人 7\n錫 筆 2\n蝦 鯉魚 8\n", encoding="utf-8")
    return path


def test_the_model_and_tasks_may_be_positional(small, model):
    results = evaluate(small, "Character_Categories", oov="compose")
    assert list(results) == ["character_categories"]
    assert evaluate([model], ["character_categories"], oov="compose") == {model.name: results}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *SHARED_MISTAKES,
        ("model", 5),
        ("typos", 5),
        ("errors", 5),
        ("correct", "no"),
        ("threshold", "high"),
        ("threshold", -1),
        ("script", 5),
        ("revision", ["main"]),
    ],
)
def test_evaluate_names_a_wrong_argument(small, pairs, name, value):
    with pytest.raises(GlyphError, match=name):
        evaluate(**{"model": small, "pairs": pairs, name: value})


@pytest.mark.parametrize(
    ("name", "value"), [*SHARED_MISTAKES, ("topn", -1), ("topn", "5"), ("topn", None)]
)
def test_compare_names_a_wrong_argument(small, pairs, name, value):
    with pytest.raises(GlyphError, match=name):
        compare(small, small, **{"pairs": pairs, name: value})


def test_word_vectors_are_not_a_corrector(small):
    with pytest.raises(GlyphError, match="corrector's `model`"):
        evaluate(small, threshold=0.5)


@pytest.mark.parametrize("topn", [0, 2])
def test_topn_is_how_many_moved_pairs_are_listed(small, pairs, topn):
    assert len(compare(small, small, pairs=pairs, topn=topn)["pairs"]["moved"]) == topn
