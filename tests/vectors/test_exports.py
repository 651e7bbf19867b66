"""Writing other tools' formats."""

import numpy as np
import pytest
from helpers import TOPICS, plant_corpus, python
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from safetensors.numpy import save_file

from glyph_hf import WordVectors
from glyph_hf.models.storage import write_json
from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.exports import WRITERS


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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.parametrize("format", WRITERS)
def test_every_export_is_read_back(train, tmp_path, format):
    corpus = plant_corpus(tmp_path / "a.txt", [[*TOPICS[0], "Wi-Fi", "5G"]])
    vectors = WordVectors.from_pretrained(train(corpus=corpus))
    vectors.export(tmp_path / "out", format)
    found, words = WordVectors.from_pretrained(tmp_path / "out"), vectors.index_to_key
    np.testing.assert_allclose(unit(found[words]), unit(vectors[words]), atol=2e-3)


@pytest.mark.slow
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


def test_an_earlier_releases_static_embedding_is_read_from_its_tokenizer(tmp_path):
    tokens = [["[UNK]", 0], ["醫生", -1], ["_wifi_", -1]]
    write_json(tmp_path / "modules.json", [])
    write_json(
        tmp_path / "tokenizer.json",
        {"normalizer": {"type": "Sequence"}, "model": {"vocab": tokens}},
    )
    table = np.eye(3, 2, -1, dtype=np.float32)
    save_file({"embedding.weight": table}, tmp_path / "model.safetensors")
    vectors = WordVectors.from_pretrained(tmp_path)
    assert len(vectors) == 2
    np.testing.assert_allclose(unit(vectors[["醫生", "wifi"]]), np.eye(2), atol=1e-6)
