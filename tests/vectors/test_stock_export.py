"""The stock sentence-transformers export against `encode`."""

import lzma
import re
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, TOPICS, plant_corpus, real_lines
from hypothesis import assume, given
from hypothesis import strategies as st

import glyph_hf
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.support.linear_algebra import unit


def folder_size(folder):
    return sum(path.stat().st_size for path in folder.iterdir() if path.is_file())


@pytest.mark.slow
def test_the_stock_export_agrees_on_raw_text(bundled, tmp_path):
    from sentence_transformers import SentenceTransformer

    texts = real_lines("taiwan-md", 300) + real_lines("drcd", 100)
    texts += [dictionary_key(text) for text in texts]
    bundled.export(tmp_path, "sentence-transformers")
    found = SentenceTransformer(str(tmp_path)).encode(texts)
    assert found.dtype == np.float32
    assert (unit(found) * bundled.encode(texts, normalize=True)).sum(1).mean() > 0.98
    in_float32 = 4 * folder_size(Path(glyph_hf.bundled_model()))  # it is stored in int8
    assert folder_size(tmp_path) <= in_float32


def exported_encoder(vectors, folder):
    from model2vec import StaticModel

    vectors.export(folder, "sentence-transformers")
    return StaticModel.from_pretrained(folder).encode


@pytest.fixture(scope="module")
def latin(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("latin")
    corpus = plant_corpus(folder / "a.txt", [[*TOPICS[0], "java", "GPT", "4", "ab"], TOPICS[1]])
    vectors = glyph_hf.WordVectors.from_pretrained(train(corpus=corpus, segmenter="rjieba"))
    return vectors, exported_encoder(vectors, folder / "export")


@given(
    parts=st.lists(st.sampled_from("java GPT ab x Q 4 07 . - _ % / 醫生 ，".split()), max_size=9)
)
def test_the_export_spells_out_unknown_words_as_encode_does(latin, parts):
    vectors, encode = latin
    text = "藥 " + "".join(parts)
    assume(not re.search("(?i)a-b|j-|-a", text))  # a known word with a hyphen put in
    np.testing.assert_allclose(
        unit(encode([text])), vectors.encode([text], normalize=True), atol=1e-4
    )


@pytest.mark.parametrize("pair", [("GPT-4", "GPT-5"), ("5.7.2", "2.7.5"), ("1220", "2012")])
def test_spelling_out_keeps_kin_apart(latin, pair):
    first, second = latin[0].encode(pair, normalize=True)
    assert first @ second < 0.98


@pytest.mark.slow
def test_a_trained_models_export_agrees_on_technical_text(tmp_path):
    def lines(name, count):
        if not (path := DATA / f"{name}.txt.xz").is_file():
            pytest.skip("the technical text is not in ../shared/data")
        with lzma.open(path, "rt", encoding="utf-8") as file:
            return list(islice(file, count))

    options = {"arch": "skipgram+cwe", "dim": 64, "epochs": 1, "threads": 1, "no_evaluation": True}
    vectors = glyph_hf.train(
        texts=lines("general/javaguide", 8000), output_dir=tmp_path / "model", **options
    )
    texts = lines("general/kubernetes", 1500)
    found = unit(exported_encoder(vectors, tmp_path / "export")(texts))
    assert ((found * vectors.encode(texts, normalize=True)).sum(1) < 0.9).mean() < 0.02
