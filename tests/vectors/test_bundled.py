"""The model that ships in the package."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, ROOT
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

import glyph_hf
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.glyph_features import GlyphSource, encode_glyphs, load_encoder, locate_encoder
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.support.linear_algebra import FEWEST_WORDS_FOR_REMOVAL
from glyph_hf.vectors.remote_code import code_for

BUNDLED = Path(glyph_hf.bundled_model())


def test_it_answers_in_the_script_it_was_asked_in(cli):
    assert "醫師" in cli("similar 醫生")[1]
    assert "医师" in cli("similar 医生")[1]


def test_transformers_agrees(bundled):
    words = ["醫生", "医院", "鱧魚湯", "鉻"]
    inputs = AutoTokenizer.from_pretrained(BUNDLED)(
        [words], is_split_into_words=True, return_tensors="pt"
    )
    hidden = AutoModel.from_pretrained(BUNDLED)(**inputs).last_hidden_state[0].detach()
    np.testing.assert_allclose(hidden, bundled[words], atol=1e-5)


@pytest.mark.parametrize(
    ("rare", "kind"), [("鱧", "魚類"), ("鶇", "鳥類"), ("鋨", "金屬"), ("癧", "疾病")]
)
def test_a_rare_character_is_nearest_its_kind(bundled, rare, kind):
    kinds = ["魚類", "鳥類", "金屬", "疾病"]
    assert max(kinds, key=lambda word: bundled.similarity(rare, word)) == kind


def test_evaluate_scores_it_offline(cli):
    result = json.loads(cli("evaluate --json --oov compose")[1])["character_categories"]
    assert result["used"] == result["total"]
    assert result["score"] > 0.5


def test_its_config_is_what_a_save_would_write_today(bundled, tmp_path):
    bundled.save_pretrained(tmp_path, max_words=9)
    fresh = json.loads((tmp_path / "config.json").read_bytes())
    stored = json.loads((BUNDLED / "config.json").read_bytes())
    assert stored.keys() == fresh.keys()
    assert stored["format_version"] == fresh["format_version"]


@pytest.mark.parametrize("name", ["words", "glyphs"])
def test_a_bundled_folder_holds_its_card_and_no_code(name):
    folder = BUNDLED.with_name(name)
    card = ROOT / "model_cards" / f"bundled-{name}.md"
    assert (folder / "README.md").read_bytes() == card.read_bytes()
    assert not list(folder.glob("*.py"))


@pytest.mark.parametrize(
    ("name", "preprocessor"), [("words", AutoTokenizer), ("glyphs", AutoImageProcessor)]
)
def test_the_wheel_gets_the_code_that_transformers_saves(name, preprocessor, tmp_path):
    folder = BUNDLED.with_name(name)
    for auto_class in AutoModel, preprocessor:
        auto_class.from_pretrained(folder).save_pretrained(tmp_path)
    saved = {path.name: path.read_bytes() for path in tmp_path.glob("*.py")}
    assert len(saved) > 3
    assert {path.name: path.read_bytes() for path in code_for(folder)} == saved


def test_the_glyph_encoders_card_runs_with_the_package(capsys, monkeypatch):
    card = (BUNDLED.with_name("glyphs") / "README.md").read_text(encoding="utf-8")
    monkeypatch.chdir(BUNDLED.parent)
    exec(re.search("```python(.*?)```", card, re.S)[1], {})
    printed = capsys.readouterr().out.splitlines()
    assert printed == ["torch.Size([3, 310]) torch.Size([3, 60, 60])", "310"]


def test_the_shipped_features_are_the_bundled_encoders():
    shipped, some = GlyphSource().features(), "醫鱧鉻一A"
    fresh = encode_glyphs(load_encoder(locate_encoder(None)), FontChain(), some)
    np.testing.assert_allclose(shipped.of(some), fresh, atol=np.abs(shipped.values).max() / 100)


def test_it_is_small_and_knows_synonyms(bundled):
    assert sum(path.stat().st_size for path in BUNDLED.iterdir() if path.is_file()) < 65e6
    for word, other in ("腳踏車", "單車"), ("手機", "行動電話"), ("軟體", "軟件"), ("冷氣", "空調"):
        assert other in dict(bundled.most_similar(word)), word


def test_an_idiom_is_near_what_it_means(bundled):
    for idiom, meaning in ("畫蛇添足", "贅言"), ("炒魷魚", "解僱"), ("掩耳盜鈴", "自欺欺人"):
        assert meaning in dict(bundled.most_similar(idiom)), idiom


def test_it_has_every_word_of_its_dictionary(bundled):
    if not (path := DATA / "dictionary" / "cedict-glosses.tsv.xz").is_file():
        pytest.skip("CC-CEDICT is not in ../shared/data")
    words = {word for _, line in numbered_lines(path) for word in line.split("\t")[:2]}
    assert [word for word in filter(HAN_WORD.fullmatch, words) if word not in bundled] == []


@pytest.mark.slow
def test_the_default_recipe_has_a_floor_on_real_text(upstream, tmp_path):
    corpus = DATA / "speed.segmented.txt.gz"
    options = {"segmenter": "whitespace", "no_evaluation": True}
    vectors = glyph_hf.train(corpus=corpus, output_dir=tmp_path, **options)
    scores = glyph_hf.evaluate(vectors, ["wordsim240", "cos960"], oov="compose")
    assert len(vectors) > FEWEST_WORDS_FOR_REMOVAL
    assert scores["wordsim240"]["score"] > 0.42
    assert scores["cos960"]["score"] > 0.6
