"""`WordVectors.suggest`: the word that a writer most likely meant."""

import pytest

from glyph_hf import GlyphError, NameMatcher


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("高血厭", "高血壓"),
        ("身分正", "身分證"),
        ("糖尿并", "糖尿病"),
        ("医远", "医院"),
        ("末來", "未來"),
    ],
)
def test_a_typo_is_read_in_the_script_it_was_written_in(bundled, written, meant):
    found = bundled.suggest(written)
    assert found[0][0] == meant
    assert 1 > found[0][1] >= found[-1][1] > 0
    assert len(dict(found)) == 5


def test_a_correct_word_is_its_own_first_suggestion(bundled):
    for word in [*bundled.index_to_key[::1500], "医生"]:
        assert bundled.suggest(word, "鯉魚在池塘", topn=1) == [(word, 1.0)]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("未端", {"errors": "ocr"}),
        ("未端", {"errors": "typing"}),
        ("宮事", {"context": "這是數學的函數與定理", "topn": 2}),
    ],
)
def test_with_words_it_gives_a_matchers_candidates(bundled, name, options):
    words = ["末端", "味端", "公式", "攻勢"]
    candidates = NameMatcher(words, model=bundled).candidates(name, **options)
    expected = [(match.entry, match.score) for match in candidates]
    assert bundled.suggest(name, words=words, **options) == expected


def test_a_list_that_has_changed_is_indexed_again(bundled):
    words = ["舊的門牌"]
    assert bundled.suggest("新的地止", words=words)[0][0] == "舊的門牌"
    words.append("新的地址")
    assert bundled.suggest("新的地止", words=words)[0][0] == "新的地址"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("word", " "),
        ("word", 7),
        pytest.param("word", "醫" * 1001, id="too long"),
        ("context", 7),
        ("errors", "voice"),
        ("words", []),
        ("topn", -1),
    ],
)
def test_a_bad_argument_is_named(bundled, name, value):
    with pytest.raises(GlyphError, match=f"`{name}`"):
        bundled.suggest(**{"word": "醫聲", name: value})
