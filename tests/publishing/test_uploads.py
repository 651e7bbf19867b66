"""Which code goes to the Hub with a model."""

import shutil
from pathlib import Path

import pytest
from helpers import python

from glyph_hf import GlyphError
from glyph_hf.publishing.uploads import upload_of
from glyph_hf.support.files import bundled_glyph_model


def uploaded_code(folder):
    files = upload_of(folder).files
    return {name: path.read_bytes() for name, path in files.items() if name.endswith(".py")}


def test_a_folders_own_code_is_uploaded_if_it_is_whole(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    (folder / "modeling_glyph.py").write_bytes(b"# of another release, which had no base class")
    (folder / "modeling_base.py").unlink()
    assert uploaded_code(folder) == {path.name: path.read_bytes() for path in folder.glob("*.py")}


@pytest.mark.parametrize("lost", ["*.py", "errors.py"])
def test_otherwise_all_of_it_comes_from_the_package(model, tmp_path, lost):
    folder = shutil.copytree(model, tmp_path / "model")
    (folder / "lazy.py").write_bytes(b"# of another release")
    for path in folder.glob(lost):
        path.unlink()
    assert uploaded_code(folder) == {path.name: path.read_bytes() for path in model.glob("*.py")}


def test_a_damaged_config_is_a_users_error(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    (folder / "tokenizer_config.json").write_text("{")
    with pytest.raises(GlyphError, match="damaged"):
        upload_of(folder)


@pytest.mark.slow
def test_a_bundled_folder_once_pushed_runs_its_card_without_the_package(hub):
    folder = Path(bundled_glyph_model())
    python("-m", "glyph_hf", "push", folder, "me/glyphs", env=hub.env)
    card = (folder / "README.md").read_text(encoding="utf-8")
    example = card.split("```python")[1].split("```")[0].replace('"glyphs"', '"me/glyphs"')
    done = python("-c", f"import sys; sys.modules['glyph_hf'] = None\n{example}", env=hub.env)
    assert done.stdout.splitlines() == ["torch.Size([3, 310]) torch.Size([3, 60, 60])", "310"]
