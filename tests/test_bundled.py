"""The model that ships in the package, and the manual's snippets that use it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT
from transformers import AutoModel, AutoTokenizer

import glyph_hf
from glyph_hf import WordVectors, models

BUNDLED = Path(glyph_hf.bundled_model())


@pytest.fixture(scope="module")
def vectors():
    return WordVectors.from_pretrained()


def test_it_answers_in_the_script_it_was_asked_in(cli):
    assert "醫師" in cli("similar 醫生")[1]
    assert "医师" in cli("similar 医生")[1]


def test_transformers_agrees(vectors):
    words = ["醫生", "医院", "鱧魚湯", "鉻"]
    inputs = AutoTokenizer.from_pretrained(BUNDLED)(
        [words], is_split_into_words=True, return_tensors="pt"
    )
    hidden = AutoModel.from_pretrained(BUNDLED)(**inputs).last_hidden_state[0].detach()
    np.testing.assert_allclose(hidden, vectors[words], atol=1e-5)


@pytest.mark.parametrize(
    ("rare", "kind"), [("鱧", "魚類"), ("鶇", "鳥類"), ("鋨", "金屬"), ("癧", "疾病")]
)
def test_a_rare_character_is_nearest_its_kind(vectors, rare, kind):
    kinds = ["魚類", "鳥類", "金屬", "疾病"]
    assert max(kinds, key=lambda word: vectors.similarity(rare, word)) == kind


def test_evaluate_scores_it_offline(cli):
    result = json.loads(cli("evaluate --json --oov compose")[1])["character_categories"]
    assert result["used"] == result["total"]
    assert result["score"] > 0.5


@pytest.mark.parametrize("name", ["words", "glyphs"])
def test_bundled_folders_hold_the_current_code_and_card(name):
    folder = BUNDLED.with_name(name)
    assert (folder / "README.md").read_bytes() == (
        ROOT / f"model_cards/bundled-{name}.md"
    ).read_bytes()
    for copy in folder.glob("*.py"):
        assert copy.read_bytes() == Path(models.__file__).with_name(copy.name).read_bytes(), copy


@pytest.mark.parametrize("page", ["README.md", "docs/first-steps.md"])
def test_the_manuals_snippets_run(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    exec("\n".join(snippets), {})
    assert capsys.readouterr().out
