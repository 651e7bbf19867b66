"""Which characters look alike, and which sound alike."""

import numpy as np
import pytest

from glyph_hf.hanzi.confusions import shapes
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.readings import BLURRED, OTHER_TONE, SAME, UNLIKE, readings


def test_shape_comes_from_the_pictures():
    for alike, unlike in ("未末", "未魚"), ("己已", "己鐵"), ("鱧鱺", "鱧一"):
        assert np.dot(*shapes(alike)) > 0.5 > np.dot(*shapes(unlike))


@pytest.mark.slow
def test_every_character_of_the_fonts_has_a_shape():
    assert shapes(FontChain().han_characters[::20]).any(1).all()


def test_readings_of_both_shores_and_of_characters_with_several():
    distances = readings().distances("生", readings().table("聲勝森魚a")).tolist()
    assert distances == [SAME, OTHER_TONE, BLURRED, UNLIKE, UNLIKE]
    assert readings().distances("行", readings().table("形航")).max() <= OTHER_TONE
    assert readings().distances("堤", readings().table("低提")).max() <= OTHER_TONE
