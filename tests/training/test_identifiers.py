"""ID, phone and card numbers and e-mail names get no row in a model that is saved."""

import json
import random
import shutil

import numpy as np
import pytest
from helpers import TOPICS

import glyph_hf
from glyph_hf import GlyphError, WordVectors
from glyph_hf.vectors.stored import StoredModel

SMALL = {"dim": 8, "subsample": 0, "threads": 1, "no_evaluation": True}
# Made up. Each comes with the part that must not be stored.
PRIVATE = {
    "身分證A123456789": "123456789",
    "身份证11010119900307451X": "1990030745",
    "香港身份證Z683365(A)": "683365",
    "護照E12345678": "12345678",
    "手機0912345671": "12345671",
    "手机１３８１２３４５６７２": "12345672",
    "手机13800000000": "13800000000",
    "手機0912-345-673": "345-673",
    "手机139 8765 4327": "4327",
    "請撥+886 2 2345 6784": "6784",
    "請撥(02)2345-6785": "6785",
    "請撥2345-6786": "6786",
    "電話2991117人事室": "2991117",
    "卡號4111111111111111": "4111111111111111",
    "卡號5500 7321 8462 9573": "8462",
    "匯出13912345678.0": "13912345678",
    "寄給wang.xiaoming@example.com": "xiaoming",
    "寄給meiling88+shop@mail.example.com.tw": "meiling",
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    chance = random.Random(0)
    kept = ["2023", "307", "1000000", "iPhone15", "23571227人"]
    lines = [
        f"{'，'.join(chance.choices(chance.choice(TOPICS), k=9))}，{item}，藥"
        for item in [*PRIVATE, *kept, "請撥零九一二三四五六七八"] * 12
    ]
    path = tmp_path_factory.mktemp("records") / "patients-2024.txt"
    path.write_text("\n".join(lines), "utf-8")
    return path


def stored_text(folder):
    names = "vocab.json", "text.json", "training.json", "config.json", "README.md"
    return {name: (folder / name).read_text("utf-8") for name in names}


def check_private(folder):
    files = stored_text(folder)
    vocabulary = json.loads(files["vocab.json"])
    words = [*vocabulary["words"], *vocabulary["offsets"], *vocabulary["aliases"]]
    words = " ".join(words + json.loads(files["text.json"])["user_words"])
    assert [secret for secret in PRIVATE.values() if secret in words] == []
    assert "patients" not in "".join(files.values())


@pytest.mark.parametrize(
    "options",
    [
        {},
        pytest.param({"arch": "cbow"}, marks=pytest.mark.slow),
        pytest.param({"segmenter": "jieba"}, marks=pytest.mark.slow),
    ],
)
def test_training_stores_none_and_keeps_the_rest(records, tmp_path, options):
    vectors = glyph_hf.train(corpus=records, output_dir=tmp_path, **SMALL, **options)
    check_private(tmp_path)
    assert list(vectors) == list(WordVectors.from_pretrained(tmp_path))
    assert {"醫生", "iPhone15"} <= set(vectors)
    if not options:
        assert {"2023", "307", "1000000", "23571227"} <= set(vectors)
        assert vectors["0912345671"].any()


def test_text_that_comes_cut(tmp_path, font):
    texts = [["醫生", "0912345671", "wang.xiaoming@example.com", "藥"]] * 20
    texts += [["醫生", "meiling", "@", "example", ".", "com", "藥"]] * 20
    vectors = glyph_hf.train(texts=texts, output_dir=tmp_path, font=font, **SMALL)
    assert set(vectors) == {"醫生", "藥", "example", "com"}


def test_a_word_that_is_also_an_e_mails_name_stays(tmp_path, font):
    texts = ["請寄service@example.com給醫生"] * 9 + ["醫生的service很好"] * 5
    assert "service" in glyph_hf.train(texts=texts, output_dir=tmp_path, font=font, **SMALL)


@pytest.mark.slow
def test_adapting_and_continuing_store_none(records, model, small, tmp_path):
    adapted = glyph_hf.adapt(corpus=records, model=model, output_dir=tmp_path / "a", epochs=1)
    glyph_hf.train(corpus=records, init_from=model, output_dir=tmp_path / "b", segmenter="rjieba")
    for name in "ab":
        check_private(tmp_path / name)
    assert "iPhone15" in adapted
    np.testing.assert_array_equal(adapted[list(small)], small.vectors)


def test_discover_lists_none(records):
    found = "".join(word for word, _ in glyph_hf.discover(corpus=records))
    assert not set(found) & set("0123456789零九二三四五六七八")


@pytest.fixture
def earlier(model, tmp_path):
    """As 0.3.0 saved it: with a phone number for a word, and its corpus's name."""
    folder = shutil.copytree(model, tmp_path / "earlier")
    stored = StoredModel.load(model)
    vocabulary = json.loads((folder / "vocab.json").read_text("utf-8"))
    vocabulary["words"][3] = "0912345671"
    vocabulary["written_forms"] = {}
    (folder / "vocab.json").write_text(json.dumps(vocabulary), "utf-8")
    stored.record["corpus"]["name"] = stored.record["inputs"]["corpus"] = "patients.txt"
    (folder / "training.json").write_text(json.dumps(stored.record), "utf-8")
    return folder


def test_an_earlier_model_opens_whole_and_is_copied_without_them(earlier, tmp_path, caplog):
    vectors = WordVectors.from_pretrained(earlier)
    assert "0912345671" in vectors
    vectors.save_pretrained(tmp_path / "copy")
    check_private(tmp_path / "copy")
    assert "left out 1 words" in caplog.text
    copy = WordVectors.from_pretrained(tmp_path / "copy")
    assert len(copy) == len(vectors) - 1
    np.testing.assert_array_equal(copy.vectors, vectors[list(copy)])
    np.testing.assert_allclose(copy.encode([list(copy)]), vectors.encode([list(copy)]), atol=1e-6)
    vectors.save_word2vec_format(tmp_path / "vectors.txt")
    assert "0912345671 " not in (tmp_path / "vectors.txt").read_text("utf-8")


def test_an_earlier_model_that_holds_one_is_not_pushed(earlier, refused):
    assert "nothing was uploaded" in refused("push", earlier, "me/words")


def test_a_corpus_of_nothing_else_is_refused(tmp_path):
    texts = [["0912345671", "0912345672"]] * 20
    with pytest.raises(GlyphError, match="every word looks like"):
        glyph_hf.train(texts=texts, output_dir=tmp_path, **SMALL, any_text=True)
