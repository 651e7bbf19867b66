"""A word model's own folder in `SentenceTransformer`."""

import json
import shutil

import numpy as np
import pytest
from helpers import FIXTURES
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.losses import (
    CachedMultipleNegativesRankingLoss,
    MultipleNegativesRankingLoss,
)
from sentence_transformers.sentence_transformer.modules import Normalize
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import glyph_hf
from glyph_hf import GlyphError, WordVectors

TEXTS = ["醫生，在醫院工作", "鱧鯖 Wi-Fi 5.7.2", "藥的鯉魚" * 400]


def assert_gives_the_texts_vectors(folder):
    found = SentenceTransformer(str(folder)).encode(TEXTS)
    np.testing.assert_allclose(found, WordVectors.from_pretrained(folder).encode(TEXTS), atol=1e-4)


def test_a_trained_model_and_the_bundled_one(model):
    assert_gives_the_texts_vectors(model)
    assert_gives_the_texts_vectors(glyph_hf.bundled_model())


@pytest.mark.parametrize("name", ["format-2/words", "format-3/int8", "format-3/rnn"])
def test_a_folder_from_before_it_had_modules(name):
    assert_gives_the_texts_vectors(FIXTURES / name)


def test_format_1_is_refused_and_not_averaged():
    with pytest.raises(GlyphError, match="glyph-hf adapt"):
        SentenceTransformer(str(FIXTURES / "format-1/words")).encode(TEXTS)


def test_a_folder_that_transformers_saved(model, tmp_path):
    AutoModelForSequenceClassification.from_pretrained(model).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(model).save_pretrained(tmp_path)
    assert (tmp_path / "modules.json").read_bytes() == (model / "modules.json").read_bytes()
    assert_gives_the_texts_vectors(tmp_path)


def test_it_is_tuned_and_saved_there_with_another_module(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    encoder = SentenceTransformer(str(folder))
    encoder.append(Normalize())
    encoder(encoder.preprocess(TEXTS))["sentence_embedding"][0, 0].backward()
    assert encoder.transformers_model.words.weight.grad.any()
    encoder.save(str(folder), create_model_card=False)
    encoder.tokenizer.save_pretrained(folder)  # as its trainer does
    assert len(json.loads((folder / "modules.json").read_bytes())) == 2
    expected = WordVectors.from_pretrained(folder).encode(TEXTS, normalize=True)
    np.testing.assert_allclose(SentenceTransformer(str(folder)).encode(TEXTS), expected, atol=1e-5)


def test_its_cached_losses_may_trim_a_batch(model):
    encoder = SentenceTransformer(str(model))
    # The first text's subwords are as many as the second one's words.
    features = encoder.preprocess(["xyz", "藥 藥 藥 藥"])
    loss = CachedMultipleNegativesRankingLoss(encoder, mini_batch_size=1)
    expected = MultipleNegativesRankingLoss(encoder)([dict(features), dict(features)], None)
    assert loss([features, features], None).item() == pytest.approx(expected.item(), abs=1e-5)
