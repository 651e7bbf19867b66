"""Converting between traditional and simplified characters."""

from glyph_hf.hanzi.scripts import convert_mixed, written_in


def test_conversion_leaves_the_target_script_alone():
    text = "干擾萬里之外的岳飛。这个问题很难。"
    assert convert_mixed(text, "traditional") == "干擾萬里之外的岳飛。這個問題很難。"


def test_a_lone_character_takes_its_commonest_form():
    assert written_in("traditional", list("钟签发")) == list("鐘簽發")
