"""`distill`, with small made-up teachers."""

import numpy as np
import pytest
from helpers import (
    TOPICS,
    make_teacher,
    plant_corpus,
    topic_gap,
)

from glyph_hf import WordVectors
from glyph_hf.hanzi.glyph_features import GlyphSource
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.training.distill import teacher as teaching

WORDS = [word for topic in TOPICS for word in topic]


@pytest.fixture
def distill(font, tmp_path, monkeypatch):
    monkeypatch.setattr("glyph_hf.jobs.distill.GlyphSource", lambda: GlyphSource([font]))
    monkeypatch.setenv("GLYPH_HF_CACHE", str(tmp_path / "cache"))
    groups = [dictionary_key("".join(topic)).replace("鲑", "") for topic in TOPICS]
    teacher = make_teacher(tmp_path / "teacher", [*groups, "".join(teaching.PROBE_WORDS)])
    (tmp_path / "words.txt").write_text("\n".join(WORDS), encoding="utf-8")
    files = ["--teacher", teacher, "--words", tmp_path / "words.txt"]
    return [
        "distill --dictionary-words 0 --dim 12 --overwrite",
        *files,
        "--output-dir",
        tmp_path / "out",
    ]


def test_the_teacher_alone_in_both_scripts(cli, distill, tmp_path):
    assert cli(*distill)[0] == 0
    vectors = WordVectors.from_pretrained(tmp_path / "out")
    assert topic_gap(vectors) > 0.5
    np.testing.assert_array_equal(vectors["医生"], vectors["醫生"])
    assert "医院" in dict(vectors.most_similar("医生"))
    # The teacher cannot spell 鮭魚, and would have put it half way to the doctors.
    assert vectors.similarity("鮭魚", "鯉魚") > 0.6 > 0.3 > vectors.similarity("鮭魚", "醫生")


@pytest.mark.slow
def test_a_word_that_only_the_corpus_knows_keeps_its_neighbours(cli, distill, train, tmp_path):
    corpus = plant_corpus(tmp_path / "own.txt", [*TOPICS[:2], [*TOPICS[2], "XQ9"], TOPICS[3]])
    assert cli(*distill, "--model", train(corpus=corpus))[0] == 0
    assert WordVectors.from_pretrained(tmp_path / "out").most_similar("XQ9")[0][0] in TOPICS[2]


@pytest.mark.slow
def test_the_corpus_overrules_a_local_name_that_the_teacher_spells_out(
    cli, distill, train, tmp_path
):
    corpus = plant_corpus(tmp_path / "own.txt", [TOPICS[0], [*TOPICS[1], "醫診護"], *TOPICS[2:]])
    assert cli(*distill, "--teacher-weight 0.9 --model", train(corpus=corpus, dim=8))[0] == 0
    assert WordVectors.from_pretrained(tmp_path / "out").most_similar("醫診護")[0][0] in TOPICS[1]


@pytest.mark.slow
def test_a_stopped_run_goes_on(cli, distill, monkeypatch):
    from sentence_transformers import SentenceTransformer

    monkeypatch.setattr(teaching, "_CHUNK", 10)
    encode = SentenceTransformer.encode
    batches = []

    def stop_once(model, words, **options):
        batches.append(words)
        if len(batches) == 2:
            raise KeyboardInterrupt
        return encode(model, words, **options)

    monkeypatch.setattr(SentenceTransformer, "encode", stop_once)
    assert [cli(*distill)[0], cli(*distill)[0]] == [130, 0]
    assert batches[1] == batches[2]
    assert sum(map(len, batches)) == len(WORDS) - 1 + 10


@pytest.mark.slow
def test_unusable_teachers_and_sizes(refused, distill, tmp_path):
    english = make_teacher(tmp_path / "english", ["abc", "一人大"])
    assert "almost no Chinese" in refused(*distill, "--teacher", english)
    assert "cannot load the teacher" in refused(*distill, "--teacher", tmp_path / "nowhere")
    assert "lower it" in refused(*distill, "--dim 17")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_glossary_places_a_term(cli, distill, tmp_path):
    (tmp_path / "glossary.csv").write_text("詞語,定義\n醫診護,鯉魚海洋\n", encoding="utf-8-sig")
    assert cli(*distill, "--definitions", tmp_path / "glossary.csv")[0] == 0
    assert WordVectors.from_pretrained(tmp_path / "out").most_similar("医诊护")[0][0] in TOPICS[1]


@pytest.mark.slow
def test_definitions_in_another_language(cli, distill, tmp_path):
    english = make_teacher(tmp_path / "english", ["ab", "cd", "ef", "gh"])
    senses = dict(zip(WORDS, np.repeat(["ab", "cd", "ef", "gh"], 7), strict=True)) | {"藥": "hg"}
    lines = [
        f"{w} {dictionary_key(w)} [yi1] /{s}/CL:個|个[ge4]/" for w, s in senses.items() if w != "蝦"
    ]
    (tmp_path / "cedict.u8").write_text("\r\n".join(["# CC-CEDICT", *lines]), encoding="utf-8")
    options = ["--definitions", tmp_path / "cedict.u8", "--definition-teacher", english]
    assert cli(*distill, *options, "--definition-weight 0.8")[0] == 0
    vectors = WordVectors.from_pretrained(tmp_path / "out")
    assert vectors.most_similar("藥")[0][0] in TOPICS[3]
    assert vectors.most_similar("蝦")[0][0] in TOPICS[1]
