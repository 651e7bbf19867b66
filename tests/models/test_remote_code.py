"""Models in a process that does not have this package."""

import ast
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import python

from glyph_hf import WordVectors, models
from glyph_hf.support.files import bundled_glyph_model
from glyph_hf.vectors.remote_code import copy_code

WITHOUT_PACKAGE = "import sys; sys.modules['glyph_hf'] = None\n"


@pytest.mark.slow
def test_every_family_works_without_the_package(hub, model, train, segmenter, tmp_path):
    WordVectors.from_pretrained(model).save_pretrained(tmp_path / "int8", dtype="int8")
    words = {
        "words": model,
        "int8": tmp_path / "int8",
        "rnn": train("rnn-skipgram"),
        "cw": train("cw+radical"),
    }
    glyphs = shutil.copytree(bundled_glyph_model(), tmp_path / "glyphs")
    copy_code(glyphs)
    folders = words | {"segmenter": segmenter, "glyphs": glyphs}
    folders = {name: str(folder) for name, folder in folders.items()}
    push = f"""
from glyph_hf.cli import main
for name, folder in {folders!r}.items():
    assert main(["push", folder, "me/" + name]) == 0
"""
    python("-c", push, env=hub.env)
    code = f"""
import os, pathlib, re, torch
from transformers import AutoModel, AutoTokenizer

def output(source, name):
    model = AutoModel.from_pretrained(source, trust_remote_code=True)
    model.save_pretrained("again-" + name) if source != "again-" + name else None
    if name == "glyphs":
        return model(torch.eye(60)[None])[0]
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=True)
    tokenizer.save_pretrained("again-" + name) if source != "again-" + name else None
    return model(**tokenizer("藥，鱧", return_tensors="pt"))[0]

for name, folder in {folders!r}.items():
    first, *others = (output(source, name) for source in (folder, "me/" + name, "again-" + name))
    assert all(torch.equal(first, other) for other in others), name
    pathlib.Path(name + ".json").write_text(str(first[0].tolist()))
    card = pathlib.Path(folder, "README.md").read_text(encoding="utf-8")
    os.chdir(pathlib.Path(folder).parent)
    exec(re.search("```python(.*?)```", card, re.S)[1], {{}})
    os.chdir({str(tmp_path)!r})
"""
    printed = python("-c", WITHOUT_PACKAGE + code, env=hub.env, cwd=tmp_path).stdout
    assert "torch.Size([1, 24])" in printed
    assert "['醫生'" in printed
    for name, folder in words.items():
        found = json.loads((tmp_path / f"{name}.json").read_text())
        np.testing.assert_allclose(
            found, WordVectors.from_pretrained(folder)[["藥", "鱧"]], atol=1e-5
        )


def test_the_files_import_each_other_only_in_the_way_that_transformers_follows():
    for path in Path(models.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "glyph_hf" not in ast.unparse(node), path.name
            if isinstance(node, ast.ImportFrom) and node.level:
                assert (node.level, node.col_offset) == (1, 0), path.name
                assert path.with_name(f"{node.module}.py").is_file(), path.name
