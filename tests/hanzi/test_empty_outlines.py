"""A font that lists a character may still draw nothing for it."""

from helpers import (
    write_font,
)

from glyph_hf.hanzi.fonts import FontChain, default_font


def test_an_empty_outline_falls_to_the_next_font(tmp_path):
    from fontTools.ttLib import TTFont

    with TTFont(write_font(tmp_path / "full.ttf", "醫 ")) as font:
        for table in font["cmap"].tables:
            table.cmap[ord("魚")] = table.cmap[ord(" ")]
        font.save(tmp_path / "blank.ttf")
    assert FontChain([tmp_path / "blank.ttf", default_font()]).draw("魚").any()
