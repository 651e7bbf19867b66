"""Saving a model's folder, and opening it again."""

import shutil

import numpy as np
import pytest
from helpers import topic_gap
from transformers import AutoModel

from glyph_hf import GlyphError, WordVectors

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [("float32", 0), ("float16", 1e-3), ("int8", 1e-2)]
)
def test_smaller_copies_load_everywhere(small, tmp_path, dtype, tolerance):
    small.save_pretrained(tmp_path, dtype=dtype, max_words=20)
    copy = WordVectors.from_pretrained(tmp_path)
    words = [*small.index_to_key[:20], "鱧鱈"]
    assert len(copy) == 20
    assert topic_gap(copy) > 0.2
    margin = tolerance * np.abs(small[words]).max()
    np.testing.assert_allclose(copy[words], small[words], atol=margin)
    table = AutoModel.from_pretrained(tmp_path).get_input_embeddings().weight
    np.testing.assert_allclose(table.detach()[:20], copy.vectors, atol=1e-6)


@pytest.mark.parametrize("options", [{"max_words": 0}, {"max_words": "9"}, {"dtype": ["int8"]}])
def test_a_wrong_option_is_named_and_nothing_is_saved(small, tmp_path, options):
    with pytest.raises(GlyphError, match=f"`{next(iter(options))}`"):
        small.save_pretrained(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.safetensors", lambda data: data[:-9], "truncated"),
        ("model.safetensors", lambda data: LFS_POINTER, "git lfs pull"),
        ("model.safetensors", None, "is missing"),
        ("config.json", lambda data: data.replace(b'version": 4', b'version": 99'), "upgrade"),
        ("config.json", lambda data: data.replace(b'size": 24', b'size": 12'), "not match"),
        ("model.safetensors", lambda data: data[:-4] + np.float32("nan").tobytes(), "NaN"),
        ("vocab.json", lambda data: data[:50], "vocab.json is truncated"),
        ("vocab.json", lambda data: data.replace(b"[[0,", b"[[99999,"), "does not match"),
        ("text.json", None, "text.json is missing"),
    ],
)
def test_a_damaged_folder_says_what_is_wrong(refused, model, tmp_path, name, damage, message):
    folder = shutil.copytree(model, tmp_path / "模型 [copy]")
    (folder / name).unlink()
    if damage:
        (folder / name).write_bytes(damage((model / name).read_bytes()))
    assert message in refused("similar 醫生 --model", folder)
    if name in ("model.safetensors", "config.json"):
        with pytest.raises(GlyphError, match=message):
            AutoModel.from_pretrained(folder)


def test_a_folders_code_is_never_run_unasked(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "copy")
    for path in folder.glob("*.py"):
        path.write_text("raise SystemExit('this ran')")
    assert "醫生" in WordVectors.from_pretrained(folder)
    assert type(AutoModel.from_pretrained(folder)).__module__.startswith("glyph_hf.")
