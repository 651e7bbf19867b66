import bz2
import csv
import gzip
import json
import lzma
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

import glyph_hf
from glyph_hf import GlyphError
from glyph_hf.hanzi.characters import default_segmenter, text_rules
from glyph_hf.io import sources, text_files
from glyph_hf.io.datasets_source import dataset_source
from glyph_hf.io.sources import FileReader
from glyph_hf.io.text_files import zstd
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.training.corpus import cutting, encoding

LINES = ["醫生在醫院工作，護士也是。", "null", '學生說："老師好", NA']
TEXT = "\n".join(LINES) + "\n"
EXPECTED = [word for line in LINES for word in [*default_segmenter().words(line), "|"]]
CUT = Segmenter(text_rules("whitespace"))


def encode(*paths, segmenter=None, threads=1, min_count=1, **reading):
    return encoding.encode_corpus(
        FileReader(**reading).source(paths), segmenter or default_segmenter(), min_count, threads
    )


def spelled(corpus):
    return [corpus.words[i] if i >= 0 else "|" for i in corpus.ids]


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    ("name", "content", "codec"),
    [
        ("a b [1] 語料.txt", TEXT.encode("utf-8-sig"), "utf-8"),
        ("crlf.txt", "\r\n" + TEXT.replace("\n", "\r\n\r\n"), "utf-8"),
        ("cr.txt", TEXT.replace("\n", "\r").strip(), "utf-8"),
        *((f"{codec}.txt", TEXT.encode(codec), codec) for codec in ("cp950", "gb18030", "utf-16")),
        ("a.txt.gz", gzip.compress(TEXT.encode(), mtime=0), "utf-8"),
        ("a.bz2", bz2.compress(TEXT.encode()), "utf-8"),
        ("a.XZ", lzma.compress(TEXT.encode()), "utf-8"),
        ("a.zst", zstd.compress(TEXT.encode()), "utf-8"),
        ("a.jsonl", "".join(json.dumps({"text": line}) + "\n\n" for line in LINES), "utf-8"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_saved_another_way(tmp_path, name, content, codec):
    assert spelled(encode(write(tmp_path / name, content), encoding=codec)) == EXPECTED


@pytest.mark.parametrize("separator", ",;\t")
def test_spreadsheets(tmp_path, separator):
    with (tmp_path / "a.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [["My corpus"], [], ["id", "Text "], *enumerate(LINES), ["", ""]]
        )
    assert spelled(encode(tmp_path / "a.csv")) == EXPECTED


def test_parquet_folders_globs_and_datasets(tmp_path):
    import datasets

    (tmp_path / "data").mkdir()
    parquet.write_table(pa.table({"body": LINES}), tmp_path / "data" / "train.parquet")
    assert (
        spelled(encode(tmp_path / "data", tmp_path / "**" / "*.parquet", columns=["body"]))
        == EXPECTED
    )
    for dataset in (str(tmp_path / "data"), datasets.Dataset.from_dict({"body": LINES})):
        source = dataset_source(dataset, None, "train", None, FileReader(["body"]))
        assert spelled(encoding.encode_corpus(source, default_segmenter(), 1, 1)) == EXPECTED


def test_rows_without_text_are_counted_even_from_the_cache(tmp_path, caplog):
    rows = [{"text": None}, {"text": ""}, {"text": 5}, {"id": 1}, {"text": "醫生"}]
    path = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, rows)))
    assert encode(path).words == encode(path).words == ["醫生"]
    assert caplog.text.count("numeric text: 4") == 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"id": 1, "body": "醫生"}', "no column 'text'.*'id', 'body'"),
        ("a.csv", "id,body\n1,醫生", "no column 'text'.*'id', 'body'"),
        ("a.csv", "id,text\n1,醫生,醫院", "line 2: more cells"),
        ("a.csv", 'id,text\n1,"醫生\n2,醫院', "line 2: a quote is not closed"),
        ("a.jsonl", '{"text": "醫生"}\n{"text', "line 2"),
        ("a.txt", TEXT.encode("cp950"), "a.txt is not utf-8 text at byte 0.*`encoding`"),
        ("a.txt", TEXT.encode("utf-16"), "`encoding`"),
        ("a.txt", "醫生\n".encode() * 200_000 + b"\xff", "at byte 1,400,000"),
        ("a.txt", "\n \n", "is empty"),
        ("a.gz", gzip.compress(TEXT.encode(), mtime=0)[:-12], "whole file"),
        ("a.zst", zstd.compress(TEXT.encode())[:-12], "whole file"),
        ("a.parquet", "醫生", "as parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 10 else "",
)
def test_bad_files_are_named(tmp_path, name, content, message):
    with pytest.raises(GlyphError, match=message):
        encode(write(tmp_path / name, content))


def test_skipping_bad_bytes_is_counted(tmp_path, caplog):
    assert encode(
        write(tmp_path / "a.txt", "醫生".encode() + b"\xff\xfe"), skip_bad_bytes=True
    ).words == ["醫生"]
    assert "undecodable bytes: 2" in caplog.text


def test_a_record_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_RECORD", 1000)
    with pytest.raises(GlyphError, match="line 1: over 1,000"):
        encode(write(tmp_path / "a.jsonl.gz", gzip.compress(b'{"text": "' + b"a" * 10**7)))


def test_uncut_text_gets_a_warning(tmp_path, caplog):
    encode(write(tmp_path / "a.txt", TEXT), segmenter=CUT)
    assert "segmenter='whitespace'" in caplog.text


def test_the_cache_follows_content_and_is_shared_safely(tmp_path, monkeypatch):
    path = write(tmp_path / "a.txt", "醫生")
    with ThreadPoolExecutor(3) as pool:
        assert [c.words for c in pool.map(encode, [path] * 3)] == [["醫生"]] * 3
    changed = encode(write(path, "護士"))
    monkeypatch.setattr(encoding, "_build", lambda *_: pytest.fail("the text was read again"))
    assert changed.words == encode(write(tmp_path / "b.txt", "護士")).words == ["護士"]
    (changed.folder / "ids.bin").write_bytes(b"\0" * 400)
    with pytest.raises(GlyphError, match="damaged"):
        encode(path)


def test_an_unwritable_cache_names_the_fix(tmp_path, monkeypatch):
    path = write(tmp_path / "a.txt", TEXT)
    monkeypatch.setenv("GLYPH_HF_CACHE", str(path / "cache"))
    with pytest.raises(GlyphError, match="GLYPH_HF_CACHE"):
        encode(path)


def test_one_long_line_is_read_whole_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(cutting, "_CHUNK", 1 << 13)
    monkeypatch.setattr(encoding, "_REWRITE_BLOCK", 1 << 13)
    monkeypatch.setattr(sources, "_BLOCK", 1 << 13)
    path = write(tmp_path / "a.txt", "醫生在醫院工作，" * 150_000)
    encode(write(tmp_path / "warm.txt", TEXT))
    tracemalloc.start()
    corpus = encode(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corpus.counts.tolist() == [150_000] * 4
    assert np.count_nonzero(corpus.ids < 0) == 1
    assert peak < path.stat().st_size


def test_workers_give_the_same_stream(tmp_path, monkeypatch):
    monkeypatch.setattr(cutting, "_CHUNK", 500)
    assert spelled(encode(write(tmp_path / "a.txt", TEXT * 200), threads=2)) == EXPECTED * 200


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


def test_user_files_are_never_stale(tmp_path):
    for lines in (LINES, ["護士"]):
        path = write(tmp_path / "a.txt", "\n".join(lines))
        assert glyph_hf.load_dataset("user_files", data_dir=path)["train"]["text"] == lines
