"""A model that a release stored opens whole in every later one."""

import json

import numpy as np
import pytest
from stored_runs import FORMAT_FOLDERS, outputs, text_outputs

from glyph_hf import WordVectors

WORD_MODELS = ["words", "int8", "rnn"]
pytestmark = pytest.mark.parametrize("folder", FORMAT_FOLDERS, ids=lambda path: path.name)


def assert_as_stored(actual, file, name):
    expected = json.loads(file.read_text())[name]
    assert np.any(expected)
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", WORD_MODELS)
def test_a_stored_model_gives_the_word_vectors_that_it_gave(folder, name):
    vectors = WordVectors.from_pretrained(folder / name)
    assert_as_stored(vectors[["醫生", "鱧", "藥"]], folder / "expected.json", name)


@pytest.mark.parametrize("name", WORD_MODELS)
def test_a_stored_model_gives_the_text_vectors_that_it_gave(folder, name):
    assert_as_stored(text_outputs(folder / name), folder / "texts.json", name)


@pytest.mark.parametrize("name", [*WORD_MODELS, "segmenter", "glyphs"])
def test_a_stored_model_gives_in_transformers_what_it_gave(folder, name):
    assert_as_stored(outputs(folder / name), folder / "expected.json", name)
