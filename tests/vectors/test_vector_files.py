"""Reading other tools' vector files."""

import gzip
import tracemalloc

import numpy as np
import pytest
from helpers import CASES

from glyph_hf import GlyphError, WordVectors

WORDS = ["醫生", "\u3000", "a\u00a0b", "x\u2028y\u0085", "7"]
TABLE = np.arange(15, dtype=np.float32).reshape(5, 3) / 4 - 1


def rows(separator=" ", end="\n"):
    return "".join(
        separator.join([w, *map(str, v)]) + end for w, v in zip(WORDS, TABLE, strict=True)
    )


def binary(words, end=b"\n"):
    body = (w + b" " + v.tobytes() + end for w, v in zip(words, TABLE, strict=True))
    return b"5 3\n" + b"".join(body)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("word2vec.txt", f"5 3\n{rows()}".encode()),
        ("glove.txt", rows().encode()),
        ("fasttext.vec", ("5 3\n" + rows(end=" \n")).encode()),
        ("cwe.txt", ("5\t3\n" + rows("\t", "\t\n")).encode()),
        ("windows.txt", ("\ufeff5 3\r\n\r\n" + rows(end="\r\n")).encode()),
        ("packed.vec.gz", gzip.compress(rows().encode(), mtime=0)),
        ("word2vec.bin", binary(w.encode() for w in WORDS)),
        ("unnamed.gz", gzip.compress(binary((w.encode() for w in WORDS), b""), mtime=0)),
    ],
)
def test_every_dialect_loads_whole(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = WordVectors.from_pretrained(tmp_path / name)
    assert vectors.index_to_key == WORDS
    np.testing.assert_array_equal(vectors[WORDS], TABLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"6 3\n{rows()}".encode(), "line 1: it claims 6 words and 5"),
        (f"4 3\n{rows()}".encode(), "line 1: it claims 4 words and 5"),
        (f"{rows()}短 1 2".encode(), "line 6: expected a word and 3"),
        (f"{rows()}長 1 2 3 4".encode(), "line 6: expected a word and 3"),
        (f"{rows()}壞 1 nan 3".encode(), "line 6: .* not finite"),
        ("醫生 1 2\n護士 3 4\n病人 5 6".encode("cp950"), "`encoding`"),
        (binary(w.encode() for w in WORDS)[:-5], "4 whole ones"),
        (b"1000000000000 300\n", "the limits are"),
        (b"99999999 16000\n\0\0", "0 whole ones"),
        (b"", "no vectors"),
    ],
)
def test_faults_are_named_and_allocate_nothing(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    tracemalloc.start()
    with pytest.raises(GlyphError, match=message):
        WordVectors.from_pretrained(tmp_path / "vectors")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize("name", ["v-dup.txt", "v-cutchar.txt", "v-cutchar.bin", "v-bomword.txt"])
def test_one_odd_word_does_not_refuse_the_rest(name, caplog):
    vectors = WordVectors.from_pretrained(CASES / name)
    peer = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(
        CASES / name, binary=name.endswith("bin"), unicode_errors="replace"
    )
    assert len(vectors) >= 2
    np.testing.assert_array_equal(vectors.vectors, peer[vectors.index_to_key])
    assert caplog.text.count("skipped 1 of its words") == 1


def test_an_archive_is_named(refused, model, tmp_path):
    assert "archive" in refused("similar 醫生 --model", CASES / "v.tar.gz")
    command = ["export --format word2vec --model", model, "--output", tmp_path / "v.tar.gz"]
    assert "archive" in refused(*command)


def test_float16_does_not_overflow_in_silence(tmp_path):
    (tmp_path / "v.txt").write_text("醫生 1e6 1\n魚 1 2\n", encoding="utf-8")
    with pytest.raises(GlyphError, match="too large for float16"):
        WordVectors.from_pretrained(tmp_path / "v.txt").save_pretrained(
            tmp_path / "m", dtype="float16"
        )
