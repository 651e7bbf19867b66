"""Other tools' vector files, in and out."""

import gzip
import tracemalloc

import numpy as np
import pytest
from helpers import CASES, TOPICS, plant_corpus, python
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from glyph_hf import GlyphError, WordVectors
from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.exports import WRITERS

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


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary"])
def test_gensim_reads_what_we_write_and_we_what_it_writes(cli, refused, model, tmp_path, format):
    vectors, binary = WordVectors.from_pretrained(model), format.endswith("binary")
    command = [f"export --format {format} --model", model, "--output", tmp_path / "ours.gz"]
    assert cli(*command)[0] == 0
    assert "--overwrite" in refused(*command)
    peer = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(
        str(tmp_path / "ours.gz"), binary=binary
    )
    peer.save_word2vec_format(str(tmp_path / "theirs"), binary=binary)
    for found in (peer, WordVectors.from_pretrained(tmp_path / "theirs")):
        assert found.index_to_key == vectors.index_to_key
        np.testing.assert_array_equal(found.vectors, vectors.vectors)


@settings(max_examples=40)
@given(
    words=st.lists(
        st.text(
            st.characters(codec="utf-8", exclude_categories=["Cc"], exclude_characters=" \ufeff"),
            min_size=1,
        ),
        min_size=3,
        max_size=3,
        unique=True,
    ),
    table=arrays(
        np.float32, (3, 4), elements=st.floats(width=32, allow_nan=False, allow_infinity=False)
    ),
    binary=st.booleans(),
)
def test_export_then_import_changes_nothing(tmp_path_factory, words, table, binary):
    folder = tmp_path_factory.mktemp("round")
    lines = (" ".join([w, *map(repr, v.tolist())]) for w, v in zip(words, table, strict=True))
    (folder / "first").write_bytes("\n".join(lines).encode())
    second = folder / ("second.bin" if binary else "second.txt")
    WordVectors.from_pretrained(folder / "first").save_word2vec_format(second, binary=binary)
    vectors = WordVectors.from_pretrained(second)
    assert vectors.index_to_key == words
    np.testing.assert_array_equal(vectors.vectors, table)


def test_tensorboard_reads_the_projector_files(model, tmp_path):
    from google.protobuf import text_format
    from tensorboard.plugins.projector import ProjectorConfig

    vectors = WordVectors.from_pretrained(model)
    vectors.export(tmp_path, "projector")
    config = text_format.Parse((tmp_path / "projector_config.pbtxt").read_text(), ProjectorConfig())
    table = np.loadtxt(tmp_path / config.embeddings[0].tensor_path, np.float32, delimiter="\t")
    words = (tmp_path / config.embeddings[0].metadata_path).read_text(encoding="utf-8").split()
    np.testing.assert_array_equal(table, vectors[words])


def test_static_embedding_loads_with_no_custom_code(model, tmp_path):
    from model2vec import StaticModel
    from sentence_transformers import SentenceTransformer

    vectors, texts = WordVectors.from_pretrained(model), ["醫生，醫院在鯉魚。", "鱧"]
    vectors.export(tmp_path, "sentence-transformers")
    expected = vectors.encode(texts, normalize=True)
    for peer in (SentenceTransformer(str(tmp_path)), StaticModel.from_pretrained(tmp_path)):
        found = peer.encode(texts)
        np.testing.assert_allclose(
            found / np.linalg.norm(found, axis=1)[:, None], expected, atol=1e-4
        )


def test_static_embedding_takes_empty_and_long_texts(model, tmp_path, capfd):
    from model2vec import StaticModel
    from sentence_transformers import SentenceTransformer

    WordVectors.from_pretrained(model).save_pretrained(tmp_path / "small", dtype="int8")
    vectors, folder = WordVectors.from_pretrained(tmp_path / "small"), tmp_path / "export"
    vectors.export(folder, "sentence-transformers")
    assert capfd.readouterr().err == ""
    assert len({file.stat().st_mode for file in folder.iterdir()}) == 1
    assert (
        not SentenceTransformer(str(folder)).encode(["", "。！"], normalize_embeddings=True).any()
    )
    long = "醫生，" * 600 + "鯉魚，" * 3000
    found = StaticModel.from_pretrained(folder).encode([long])[0]
    assert found @ vectors.encode(long, normalize=True) > 0.999 * np.linalg.norm(found)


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


@pytest.mark.parametrize("format", WRITERS)
def test_every_export_is_read_back(train, tmp_path, format):
    corpus = plant_corpus(tmp_path / "a.txt", [[*TOPICS[0], "Wi-Fi", "5G"]])
    vectors = WordVectors.from_pretrained(train(corpus=corpus))
    vectors.export(tmp_path / "out", format)
    found, words = WordVectors.from_pretrained(tmp_path / "out"), vectors.index_to_key
    np.testing.assert_allclose(unit(found[words]), unit(vectors[words]), atol=2e-3)


@pytest.mark.parametrize("format", [*WRITERS, "glyph-hf"])
def test_a_full_disk_is_one_line(model, tmp_path, format):
    code = """
import resource, signal, sys
from glyph_hf.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
sys.exit(main(sys.argv[1:]))
"""
    command = ["export", "--format", format, "--model", model, "--output", tmp_path / "out"]
    done = python("-B", "-c", code, *command, check=False)
    assert (done.returncode, done.stderr.count("Traceback")) == (2, 0)
    assert "free some space" in done.stderr
    assert not list(tmp_path.iterdir())


def test_float16_does_not_overflow_in_silence(tmp_path):
    (tmp_path / "v.txt").write_text("醫生 1e6 1\n魚 1 2\n", encoding="utf-8")
    with pytest.raises(GlyphError, match="too large for float16"):
        WordVectors.from_pretrained(tmp_path / "v.txt").save_pretrained(
            tmp_path / "m", dtype="float16"
        )
