"""A model's licence and credits go wherever it goes."""

import json
import shutil

import pytest
from helpers import ROOT, python
from huggingface_hub import ModelCard

import glyph_hf
from glyph_hf import GlyphError, WordVectors
from glyph_hf.vectors.exports import WRITERS
from glyph_hf.vectors.loading import open_model

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def assert_has_the_bundled_terms(path, base_model=None):
    card = ModelCard.load(path)
    assert (card.data.license, card.data.base_model) == ("cc-by-sa-4.0", base_model)
    for credit in ("glyph-hf's bundled word model", "| CC-CEDICT |", "| Tatoeba |", "CC BY 2.0 FR"):
        assert credit in card.text


@pytest.fixture(scope="module")
def small(bundled):
    return WordVectors(open_model(bundled).pruned(2000))


def test_the_bundled_config_states_what_its_card_does(bundled):
    card = (ROOT / "model_cards" / "bundled-words.md").read_text(encoding="utf-8")
    credits = open_model(bundled).provenance.credits
    assert len(credits) == card.count("\n| ") - 1
    assert all(credit.use in card and credit.terms[:12] in card for credit in credits[:8])


@pytest.mark.parametrize("format", [*WRITERS, "glyph-hf"])
def test_every_export_and_what_is_saved_from_it(cli, tmp_path, format):
    command = ["export --max-words 50 --overwrite --format", format, "--output", tmp_path / "out"]
    assert cli(*command)[0] == cli(*command)[0] == 0
    card = tmp_path / ("out.README.md" if format.startswith("word2vec") else "out/README.md")
    assert_has_the_bundled_terms(card, TEACHER)
    WordVectors.from_pretrained(tmp_path / "out").save_pretrained(tmp_path / "again")
    assert_has_the_bundled_terms(tmp_path / "again" / "README.md", TEACHER)


def test_a_card_beside_a_file_describes_only_that_file(small, model, tmp_path):
    small.save_word2vec_format(tmp_path / "v.txt")
    WordVectors.from_pretrained(model).save_word2vec_format(tmp_path / "v.txt")
    assert [path.name for path in tmp_path.iterdir()] == ["v.txt"]
    (tmp_path / "v.txt.README.md").write_text("mine")
    with pytest.raises(GlyphError, match="not the card of an export"):
        small.save_word2vec_format(tmp_path / "v.txt")


@pytest.mark.slow
def test_models_made_from_it_and_from_those(small, corpus, tmp_path, caplog):
    shared = {"corpus": corpus, "epochs": 1, "threads": 1}
    adapted = glyph_hf.adapt(model=small, output_dir=tmp_path / "a", **shared)
    continued = glyph_hf.train(init_from=adapted, output_dir=tmp_path / "b", **shared)
    continued.export(tmp_path / "c", "projector")
    glyph_hf.train_segmenter(train=corpus, epochs=1, init_from=small, output_dir=tmp_path / "d")
    for name in "abcd":
        assert_has_the_bundled_terms(tmp_path / name / "README.md")
    glyph_hf.train(init_from=small, license="mit", output_dir=tmp_path / "e", **shared)
    assert "cc-by-sa-4.0, whose terms still apply" in caplog.text
    assert "| CC-CEDICT |" in (tmp_path / "e" / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_transformers_carries_them_in_the_config(small, tmp_path):
    from transformers import AutoModel, AutoTokenizer

    small.save_pretrained(tmp_path / "a")
    for auto in (AutoModel, AutoTokenizer):
        auto.from_pretrained(tmp_path / "a").save_pretrained(tmp_path / "b")
    WordVectors.from_pretrained(tmp_path / "b").save_pretrained(tmp_path / "c")
    assert_has_the_bundled_terms(tmp_path / "c" / "README.md", TEACHER)


@pytest.mark.slow
def test_a_base_model_is_a_hub_id(hub, model, corpus, tmp_path):
    shutil.copytree(model, tmp_path / "local" / "words")
    code = f"""
import glyph_hf
glyph_hf.WordVectors.from_pretrained("local/words").push_to_hub("me/words")
for name, base in ("a", "me/words@main"), ("b", "local/words"):
    glyph_hf.train(corpus={str(corpus)!r}, epochs=1, init_from=base, output_dir=name)
"""
    python("-c", code, env=hub.env, cwd=tmp_path)
    cards = [ModelCard.load(tmp_path / name / "README.md") for name in "ab"]
    assert [card.data.base_model for card in cards] == ["me/words", None]


@pytest.mark.parametrize(
    ("record", "license"),
    [
        ({"base_model": "glyph-hf-bundled", "license": "cc-by-sa-4.0"}, "cc-by-sa-4.0"),
        ({"command": "adapt", "corpus": {"name": "a", "size": 52_777_053}}, "cc-by-sa-4.0"),
    ],
)
def test_an_earlier_releases_copies_gain_their_terms(tmp_path, record, license):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "format-2" / "words", tmp_path / "old")
    (folder / "training.json").write_text(json.dumps(record))
    WordVectors.from_pretrained(folder).export(tmp_path / "new", "projector")
    card = ModelCard.load(tmp_path / "new" / "README.md")
    assert (card.data.license, card.data.base_model) == (license, None)
    assert "glyph-hf's bundled word model" in card.text
