"""Texts that are hard to cut, and a segmenter of each kind."""

from hypothesis import strategies as st

from glyph_hf.hanzi.characters import default_segmenter, text_rules
from glyph_hf.models.segmentation import Segmenter

TRICKY = "醫生院台臺灣𠮷〇々⼈⺟ＡａB5+.,。 \n\u3000\u200b\ufe0f\u0301\u0323ㄅé😀\ue000㍿¨\ud800"
texts = st.text(st.characters() | st.sampled_from(TRICKY), max_size=40)

JIEBA = Segmenter(text_rules("jieba", "han"))
WHITESPACE = Segmenter(text_rules("whitespace"))
SEGMENTERS = [
    default_segmenter(),
    JIEBA,
    WHITESPACE,
    Segmenter(text_rules("characters")),
    Segmenter(text_rules("rjieba", user_words=["B+", "生院"])),
    Segmenter(text_rules("whitespace"), counts=lambda: {"醫生": 5, "B5": 2}),
]
