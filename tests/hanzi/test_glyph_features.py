"""From text and pictures to glyph features."""

import re
import shutil

import numpy as np
import pytest
import torch
from helpers import python
from PIL import Image, ImageOps
from transformers import AutoModel, AutoProcessor

from glyph_hf import GlyphError, glyph_features
from glyph_hf.hanzi.fonts import FontChain, default_font
from glyph_hf.support.files import bundled_glyph_model
from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.remote_code import copy_code

TEXT = "鯉鯽跑"


@pytest.fixture(scope="module")
def processor():
    return AutoProcessor.from_pretrained(bundled_glyph_model())


def encoded(inputs):
    with torch.no_grad():
        model = AutoModel.from_pretrained(bundled_glyph_model(), dtype="float32")
        return model(**inputs).pooler_output.numpy()


def test_every_route_gives_the_same_features(processor):
    looked_up = glyph_features(TEXT)
    inputs = processor(text=TEXT, return_tensors="pt")
    np.testing.assert_array_equal(
        (255 * inputs["pixel_values"][:, 0]).round(), FontChain().draw(TEXT)
    )
    np.testing.assert_allclose(encoded(inputs), looked_up, atol=0.01)
    np.testing.assert_allclose(glyph_features(TEXT, default_font()), looked_up, atol=0.01)
    carp, crucian, run = unit(looked_up)
    assert carp @ crucian > carp @ run + 0.3


def test_a_character_with_no_glyph_keeps_its_row():
    with pytest.warns(UserWarning, match="no glyph"):
        rows = glyph_features("⿂ 魚😀")
    assert rows.any(1).tolist() == [True, False, True, False]
    np.testing.assert_array_equal(rows[0], rows[2])
    assert glyph_features("").shape == (0, rows.shape[1])


@pytest.mark.parametrize("argument", ["text", "font", "glyph_model"])
@pytest.mark.parametrize("value", [1, [1]])
def test_a_wrong_type_is_named(argument, value):
    with pytest.raises(GlyphError, match=f"`{argument}`"):
        glyph_features(**{"text": TEXT, argument: value})


def test_the_processor_refuses_a_character_with_no_glyph(processor):
    with pytest.raises(GlyphError, match="the font has no"):
        processor(text="😀")


def test_a_picture_of_any_size_or_colour(processor):
    pictures = [
        ImageOps.expand(picture.resize((200, 200), Image.Resampling.BICUBIC), (9, 70, 90, 0), 255)
        for picture in processor.draw(TEXT)
    ]
    pictures[1] = ImageOps.colorize(pictures[1], "yellow", "navy")
    found = encoded(processor(pictures, return_tensors="pt"))
    assert ((unit(found) * unit(glyph_features(TEXT))).sum(1) > 0.95).all()


@pytest.mark.slow
def test_the_cards_example_runs_without_the_package(tmp_path):
    folder = shutil.copytree(bundled_glyph_model(), tmp_path / "glyphs")
    copy_code(folder)  # as building the wheel does
    (example,) = re.findall(r"```python\n(.*?)```", (folder / "README.md").read_text("utf-8"), re.S)
    code = f"import sys; sys.modules['glyph_hf'] = None\n{example}"
    done = python("-c", code, cwd=tmp_path, env={"HF_MODULES_CACHE": str(tmp_path / "modules")})
    assert done.stdout.splitlines() == ["torch.Size([3, 310]) torch.Size([3, 60, 60])", "310"]
