"""Corpora and dictionaries are read as they are published, and are never misread."""

import pytest
from helpers import (
    CASES,
)

from glyph_hf import WordVectors
from glyph_hf.io.definitions import read_definitions
from glyph_hf.io.word_lists import read_dictionary

TRAIN = "train --arch skipgram --dim 16 --epochs 1 --min-count 1 --subsample 0 --no-evaluation"


@pytest.mark.parametrize(
    ("name", "extra", "words"),
    [
        ("wiki-json", "", {"数学", "医院"}),
        ("wiki-doc", "", {"数学", "学科"}),
        ("c-pretty.json", "", {"医生", "医院"}),
        ("c-quote3.tsv", "", {"鲤鱼", "医生", "护士"}),
        ("c-big5.txt", "--encoding cp950", set()),
        ("c-hk.txt", "--encoding big5hkscs", set()),
    ],
)
def test_real_layouts_are_read(cli, tmp_path, name, extra, words):
    assert cli(TRAIN, extra, "--corpus", CASES / name, "--output-dir", tmp_path)[0] == 0
    found = set(WordVectors.from_pretrained(tmp_path))
    assert words <= found
    assert not any(word.isascii() for word in found)


@pytest.mark.parametrize(
    ("name", "extra"), [("c-big5.txt", "--encoding gb18030"), ("c-gbk.txt", "--skip-bad-bytes")]
)
def test_a_misread_corpus_is_refused(refused, tmp_path, name, extra):
    for command in (TRAIN, "index"):
        message = refused(command, extra, "--corpus", CASES / name, "--output-dir", tmp_path)
        assert "does not look like Chinese" in message
        assert "--any-text" in message


def test_the_encoding_message_names_hong_kongs(refused, tmp_path):
    command = [TRAIN, "--encoding cp950 --corpus", CASES / "c-hk.txt", "--output-dir", tmp_path]
    assert "big5hkscs" in refused(*command)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ((CASES / "d-upper.txt").read_text("utf-8"), {"甲乙丙鸡排": 100}),
        ((CASES / "d-comma.txt").read_text("utf-8"), {"1,2-二氯乙烷": 0}),
        ("雞排 nz 12\n珍奶 n 3 v 1\n", {"雞排": 12, "珍奶": 3}),
        ("雞排/n\n珍奶/nz\n", {"雞排": 0, "珍奶": 0}),
        ("hip hop\nWindows 10\n雞排\n", {"hip hop": 0, "Windows 10": 0, "雞排": 0}),
    ],
)
def test_dictionaries_as_they_are_published(tmp_path, content, words):
    (tmp_path / "d.txt").write_text(content, encoding="utf-8")
    assert read_dictionary(tmp_path / "d.txt") == words


def test_the_encoding_reaches_the_dictionary(cli, tmp_path):
    (word,) = read_dictionary(CASES / "d-gbk.txt", "gb18030")
    (tmp_path / "a.txt").write_text(f"我们去吃{word}。", encoding="gb18030")
    files = ["--corpus", tmp_path / "a.txt", "--user-dict", CASES / "d-gbk.txt"]
    assert cli(TRAIN, "--encoding gb18030", *files, "--output-dir", tmp_path / "out")[0] == 0
    assert word in WordVectors.from_pretrained(tmp_path / "out")


def test_cc_cedict_loses_its_readings_and_references(tmp_path):
    (tmp_path / "cedict.u8").write_text(
        "#! version=1\n"
        "軟體 软体 [ruan3 ti3] /soft-bodied/(Tw) software/CL:套[tao4]/\n"
        "輭體 软体 [ruan3 ti3] /old variant of 軟體|软体[ruan3 ti3]/\n"
        "行 行 [hang2] /row/\n行 行 [xing2] /to walk (Taiwan pr. [xing4])/\n",
        encoding="utf-8",
    )
    soft = "software; soft-bodied"
    assert read_definitions(tmp_path / "cedict.u8") == {
        "軟體": soft,
        "輭體": soft,
        "行": "row; to walk",
    }


def test_an_idiom_is_defined_by_what_it_means(tmp_path):
    entries = [
        "畫蛇添足 画蛇添足 [hua4] /lit. draw legs on a snake (idiom); fig. to overdo it/",
        "井底之蛙 井底之蛙 [jing3] /lit. a frog in a well (idiom)/fig. a narrow mind/",
        "魔宮 魔宫 [mo2] /lit. devils' castle/",
    ]
    (tmp_path / "cedict.u8").write_text("\n".join(entries), encoding="utf-8")
    definitions = read_definitions(tmp_path / "cedict.u8")
    assert list(definitions.values()) == ["to overdo it", "a narrow mind", "lit. devils' castle"]
