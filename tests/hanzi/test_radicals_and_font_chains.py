"""Each character's radical, and which font draws it."""

import pytest

from glyph_hf.hanzi.characters import radicals
from glyph_hf.hanzi.fonts import FontChain, default_font
from glyph_hf.models.errors import GlyphError


def test_radicals_cover_both_scripts():
    assert len(set(radicals().values())) == 214
    assert {radicals()[c] + 1 for c in "魚鯉鱼鲤"} == {195}
    assert {radicals()[c] + 1 for c in "水河"} == {85}


def test_fonts_draw_only_what_their_cmap_has(font):
    small, chain = FontChain([font]), FontChain([font, default_font()])
    assert "龜" not in small
    with pytest.raises(GlyphError, match="no font has"):
        small.draw("龜")
    bitmaps = chain.draw("醫龜")
    assert bitmaps.shape == (2, 60, 60)
    assert (bitmaps[0] == small.draw("醫")[0]).all()
    assert bitmaps[1].max() == 255
    assert not bitmaps[:, [0, -1]].any()
