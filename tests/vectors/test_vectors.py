import json
import random
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import TOPICS, plant_corpus, topic_gap
from transformers import AutoModel

from glyph_hf import GlyphError, WordVectors
from glyph_hf.vectors import text_encoder


@pytest.fixture(scope="module")
def vectors(model):
    return WordVectors.from_pretrained(model)


def test_queries_equal_gensims(vectors):
    pytest.importorskip("gensim")
    peer = vectors.to_gensim()
    for arguments in [("醫生",), (["醫生", "鯉魚"], ["老師"], 5), ([("藥", 2.0), ("蝦", -1.0)],)]:
        ours, theirs = dict(vectors.most_similar(*arguments)), dict(peer.most_similar(*arguments))
        assert list(ours) == list(theirs)
        assert ours == pytest.approx(theirs, abs=1e-5)
    for method, arguments in [
        ("similarity", ["醫生", "藥"]),
        ("distance", ["醫生", "蝦"]),
        ("n_similarity", [TOPICS[0], TOPICS[1]]),
    ]:
        expected = getattr(peer, method)(*arguments)
        assert getattr(vectors, method)(*arguments) == pytest.approx(expected, abs=1e-5)
    assert vectors.doesnt_match([*TOPICS[0], "蝦"]) == peer.doesnt_match([*TOPICS[0], "蝦"]) == "蝦"
    np.testing.assert_array_equal(vectors[TOPICS[2]], peer[TOPICS[2]])
    assert vectors.similar_by_vector(vectors["藥"], 1)[0][0] == "藥"


def test_other_spellings_are_found_and_stored_ones_stay_apart(train, tmp_path):
    topics = [["台灣", "臺灣", "裡面", "醫生", "人口"], ["臺北", "ABC", "鯉魚"]]
    vectors = WordVectors.from_pretrained(train(corpus=plant_corpus(tmp_path / "a.txt", topics)))
    spellings = {
        "裏面": "裡面",
        "医生": "醫生",
        "台北": "臺北",
    }
    for asked, stored in spellings.items():
        assert asked not in vectors
        np.testing.assert_array_equal(vectors[asked], vectors[stored])
    for asked, stored in {"⼈⼝": "人口", "ａｂｃ": "ABC"}.items():
        assert vectors.get_index(asked) == vectors.key_to_index[stored]
    assert not np.array_equal(vectors["台灣"], vectors["臺灣"])


def test_a_word_with_nothing_known_is_a_key_error(vectors, train):
    for model, word in [
        (vectors, "?!"),
        (vectors, ""),
        (WordVectors.from_pretrained(train("skipgram")), "醫學"),
    ]:
        with pytest.raises(KeyError, match="not in the vocabulary"):
            model[word]


def test_odd_arguments(vectors):
    assert len(vectors.most_similar("醫生", topn=10**6)) == len(vectors) - 1
    assert vectors.most_similar("醫生", topn=0) == []
    assert vectors.encode([]).shape == vectors[[]].shape == (0, 24)
    for call, error in [
        (lambda: vectors.most_similar([]), GlyphError),
        (lambda: vectors.most_similar(np.zeros(24)), GlyphError),
        (lambda: vectors.most_similar(np.ones(3)), GlyphError),
        (lambda: vectors.similarity(["醫生"], "藥"), TypeError),
        (lambda: vectors.doesnt_match("醫生"), TypeError),
        (lambda: vectors.encode([5]), TypeError),
        (lambda: vectors["醫" * 1000], GlyphError),
    ]:
        with pytest.raises(error):
            call()


def test_encode_weighs_words_by_rarity(vectors, model):
    stored = json.loads((model / "vocab.json").read_text(encoding="utf-8"))
    share = stored["counts"][stored["words"].index("醫生")] / sum(stored["counts"])
    weight = 1e-3 / (1e-3 + share)
    expected = (weight * vectors["醫生"] + vectors["鱧"]) / (weight + 1)
    rows = vectors.encode(["醫生，鱧！", ["醫生", "鱧"]])
    assert rows.dtype == np.float32
    np.testing.assert_allclose(rows, [expected, expected], atol=1e-6)
    assert np.linalg.norm(vectors.encode("醫生", normalize=True)) == pytest.approx(1)


def test_a_text_with_no_usable_word_warns(vectors):
    with pytest.warns(UserWarning, match="2 of 3 texts"):
        assert vectors.encode(["醫生", "", "?!"]).any(1).tolist() == [True, False, False]
    with warnings.catch_warnings(action="error"):
        vectors.encode(["醫生?!"])


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [("float32", 0), ("float16", 1e-3), ("int8", 1e-2)]
)
def test_smaller_copies_load_everywhere(vectors, tmp_path, dtype, tolerance):
    vectors.save_pretrained(tmp_path, dtype=dtype, max_words=20)
    small, words = WordVectors.from_pretrained(tmp_path), [*vectors.index_to_key[:20], "鱧鱈"]
    assert len(small) == 20
    assert topic_gap(small) > 0.2
    margin = tolerance * np.abs(vectors[words]).max()
    np.testing.assert_allclose(small[words], vectors[words], atol=margin)
    table = AutoModel.from_pretrained(tmp_path).get_input_embeddings().weight
    np.testing.assert_allclose(table.detach()[:20], small.vectors, atol=1e-6)


LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.safetensors", lambda data: data[:-9], "truncated"),
        ("model.safetensors", lambda data: LFS_POINTER, "git lfs pull"),
        ("model.safetensors", None, "is missing"),
        ("config.json", lambda data: data.replace(b'version": 3', b'version": 99'), "upgrade"),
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


def test_a_text_has_one_vector_whatever_was_encoded_before_or_beside_it(bundled, monkeypatch):
    chance, words = random.Random(0), [*bundled.index_to_key[:3000], "鯖鱷", "H5N2", "，", "\n"]
    texts = ["醫生" + "".join(chance.choices(words, k=30)) for _ in range(2500)]
    alone = np.vstack([text_encoder.TextEncoder(bundled._stored).encode([t]) for t in texts[::500]])
    monkeypatch.setattr(text_encoder, "_MOST_KNOWN_TOKENS", 1000)
    monkeypatch.setattr(text_encoder, "_CHARACTERS_AT_ONCE", 10_000)
    with pytest.raises(GlyphError, match="at most"):
        bundled.encode([["鱷鯖", "!" * 100]])
    assert len(text_encoder.batches(texts)) > 2
    with ThreadPoolExecutor(2) as pool:
        for together in pool.map(bundled.encode, [texts] * 3):
            np.testing.assert_allclose(together[::500], alone, atol=1e-5)
    assert bundled.encode([["鱷鯖"]]).any()
