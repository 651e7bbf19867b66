"""Corpora that are named by `dataset`, and the builders that load them."""

import bz2
import gzip

import pyarrow as pa
import pytest
from pyarrow import parquet

import glyph_hf
from glyph_hf import GlyphError
from glyph_hf.io.datasets_source import dataset_source, paragraphs
from glyph_hf.io.sources import FileReader

LINES = ["醫生在醫院工作，護士也是。", "null", '學生說："老師好", NA']
DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<page><title>医生</title><ns>0</ns><id>7</id><revision><id>9</id><text>{{Infobox|a=b}}
'''医生'''在[[医疗机构|醫院]]用-{zh-cn:软件;zh-tw:軟體}-工作。&lt;ref&gt;注[[File:b.png]]&lt;/ref&gt;
[[File:a.png|thumb|图]][[Category:职业]]</text></revision></page>
<page><title>大夫</title><ns>0</ns><id>8</id><redirect title="医生"/>
<revision><text>#REDIRECT</text></revision></page>
<page><title>Talk:医生</title><ns>1</ns><id>9</id><revision><text>讨论</text></revision></page>
</mediawiki>"""
NEWS = """<DOC id="CNA19910101.0001" type="story" >
<HEADLINE>
醫院新聞
</HEADLINE>
<DATELINE>
(中央社)
</DATELINE>
<TEXT>
<P>
醫生在醫
院工作
</P>
<P>
護士 &amp; 病人
</P>
</TEXT>
</DOC>
"""


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(dataset, config=None, data_dir=None, column="text"):
    source = dataset_source(dataset, config, "train", data_dir, FileReader([column]))
    return list(paragraphs(source))


def test_a_dump_and_gigaword_are_read_as_text(tmp_path):
    dump = write(tmp_path / "zhwiki.xml", DUMP)
    assert read("wikipedia", "simplified", dump) == ["医生在医院用软件工作。"]
    write(tmp_path / "cna199101", NEWS)
    assert read("gigaword", data_dir=tmp_path) == ["醫生在醫院工作", "護士 & 病人"]


def test_other_files_go_by_corpus(tmp_path):
    with pytest.raises(GlyphError, match="for other files, use `corpus`"):
        read("user_files", data_dir=tmp_path)


def test_rows_in_a_list():
    assert read([{"body": line} for line in LINES], column="body") == LINES


@pytest.mark.slow
def test_a_folder_and_a_loaded_dataset(tmp_path):
    import datasets

    parquet.write_table(pa.table({"body": LINES}), tmp_path / "train.parquet")
    assert read(str(tmp_path), column="body") == LINES
    assert read(datasets.Dataset.from_dict({"body": LINES}), column="body") == LINES


@pytest.mark.slow
def test_wikipedia(tmp_path, train):
    dump = write(tmp_path / "zhwiki.xml.bz2", bz2.compress(DUMP.encode()))
    assert list(glyph_hf.load_dataset("wikipedia", data_dir=dump)["train"]) == [
        {"id": "7", "title": "醫生", "text": "醫生在醫院用軟件工作。"}
    ]
    assert (
        glyph_hf.load_dataset("wikipedia", "simplified", data_dir=dump, split="train")[0]["text"]
        == "医生在医院用软件工作。"
    )
    folder = train("skipgram", corpus=None, dataset="wikipedia", data_dir=dump, segmenter="rjieba")
    assert "醫院" in glyph_hf.WordVectors.from_pretrained(folder)


@pytest.mark.slow
def test_gigaword(tmp_path, train):
    (tmp_path / "cna").mkdir()
    write(tmp_path / "cna" / "cna199101.gz", gzip.compress(NEWS.encode()))
    write(tmp_path / "xin199101", "another agency")
    (story,) = glyph_hf.load_dataset("gigaword", data_dir=tmp_path)["train"]
    assert (story["headline"], story["text"]) == ("醫院新聞", "醫生在醫院工作\n護士 & 病人")
    folder = train(
        "skipgram", corpus=None, dataset="gigaword", data_dir=tmp_path, segmenter="rjieba"
    )
    assert "醫院" in glyph_hf.WordVectors.from_pretrained(folder)
    write(tmp_path / "cna" / "cna199102", NEWS[:60])
    with pytest.raises(GlyphError, match="ends inside"):
        glyph_hf.load_dataset("gigaword", data_dir=tmp_path)


@pytest.mark.slow
def test_user_files_are_never_stale(tmp_path):
    for lines in (LINES, ["護士"]):
        path = write(tmp_path / "a.txt", "\n".join(lines))
        assert glyph_hf.load_dataset("user_files", data_dir=path)["train"]["text"] == lines
