"""Training a glyph encoder."""

import json

import pytest
import torch
from transformers import AutoModel

import glyph_hf
from glyph_hf import WordVectors
from glyph_hf.hanzi.fonts import FontChain


@pytest.mark.slow
@pytest.mark.parametrize(("recipe", "epochs"), [("meaning", 15), ("autoencoder", 12), ("paper", 2)])
def test_train_glyphs(cli, train, model, font, tmp_path, recipe, epochs):
    folder = tmp_path / "glyphs"
    command = [f"train-glyphs --recipe {recipe} --epochs {epochs} --threads 1", "--font", font]
    if recipe == "meaning":
        command += ["--model", model]
    assert cli(*command, "--output-dir", folder)[0] == 0

    record = json.loads((folder / "training.json").read_text(encoding="utf-8"))
    losses = [loss for _, loss in record["loss"]]
    if recipe == "paper":  # each level starts afresh, so only the first is looked at
        losses = losses[:8]
    assert losses[-1] < losses[0]

    pixels = torch.from_numpy(FontChain([font]).draw("醫魚")) / 255
    output = AutoModel.from_pretrained(folder)(pixels)
    assert output.reconstruction.shape == (2, 60, 60)
    if recipe != "meaning":
        assert output.pooler_output.shape == (2, 512)
    assert WordVectors.from_pretrained(train(glyph_model=str(folder)))["鱧"].any()


def test_an_encoder_is_trained_without_the_excluded_characters(font, tmp_path):
    characters = FontChain([font]).han_characters
    options = {"recipe": "appearance", "font": font, "epochs": 1, "threads": 1}
    options["exclude"] = tmp_path / "excluded.txt"

    options["exclude"].write_text("".join(c for c in characters if c not in "醫魚"), "utf-8")
    folder = glyph_hf.train_glyphs(**options, output_dir=tmp_path / "two")
    pixels = torch.from_numpy(FontChain([font]).draw("醫魚")) / 255
    first, second = AutoModel.from_pretrained(folder)(pixels, reconstruct=False).code
    assert not torch.equal(first, second)

    options["exclude"].write_text("".join(c for c in characters if c != "醫"), "utf-8")
    with pytest.raises(glyph_hf.GlyphError, match="too few characters"):
        glyph_hf.train_glyphs(**options, output_dir=tmp_path / "one")
