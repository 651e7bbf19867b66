"""Indexing a folder of documents, and keeping up with it."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.io import documents
from glyph_hf.io.documents import read_document
from glyph_hf.search import segments

GUIDE = """---
title: 員工手冊
tags: [hidden]
---

歡迎**新同事：**請看[這裡](https://example.invalid/target)<https://example.invalid/auto>。

# 請假 {#leave}

## 病假

::: tip 注意
- 要附 `a**b**` 證明 ![img-1](x.png)
:::

<!-- comment --><div>住院<script>hidden()</script></div>

婚假
----

| 對象 | 天數 |
|---|---|
| 本人 | 八日 |

```sh
# 不是標題
```

# 附錄
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs/sub").mkdir(parents=True)
    Path("docs/guide.md").write_text(GUIDE, encoding="utf-8")
    Path("docs/sub/fish.TXT").write_text("第一章 池塘\n\n鯉魚很多。\n", encoding="utf-8")
    Path("docs/logo.png").write_bytes(b"\x89PNG\xff")
    return Path("docs")


def places(path):
    return [(*passage.place.values(), passage.text) for passage in read_document(path)]


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_markdown_loses_its_markup_and_keeps_its_places(tmp_path, encoding, ending):
    (tmp_path / "a.md").write_text(GUIDE, encoding, newline=ending)
    assert places(tmp_path / "a.md") == [
        ("", 6, "歡迎新同事：請看這裡。"),
        ("請假 > 病假", 12, "注意\n要附 a**b** 證明\n住院"),
        ("請假 > 婚假", 21, "對象\t天數\n本人\t八日\n# 不是標題"),
        ("附錄", 29, "附錄"),
    ]


def test_markdown_too_deep_to_parse_is_kept_as_text(tmp_path):
    (tmp_path / "a.md").write_text(">" * 200 + "深處", encoding="utf-8")
    assert read_document(tmp_path / "a.md")[0].text.endswith("深處")


@given(
    st.lists(
        st.sampled_from(["醫生" * 40, "。", "a. ", "\n", "\n\n", "魚" * 700, " "]), max_size=30
    )
)
def test_passages_hold_all_of_a_text_once(tmp_path_factory, parts):
    path, text = tmp_path_factory.getbasetemp() / "passages.txt", "".join(parts)
    path.write_text(text, encoding="utf-8")
    passages = read_document(path)
    assert "".join("".join(p.text for p in passages).split()) == "".join(text.split())
    for passage in passages:
        assert 0 < len(passage.text) <= 601
        assert passage.text.split("\n")[0].strip() in text.split("\n")[passage.place["line"] - 1]


def write_pdf(path, *pages):
    """With a font that readers know by name, so that none has to be embedded."""
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/MSung-Light/Encoding/UniCNS-UCS2-H/DescendantFonts[<<"
        "/Type/Font/Subtype/CIDFontType0/BaseFont/MSung-Light"
        "/FontDescriptor<</FontBBox[0 0 999 999]>>"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(CNS1)/Supplement 0>>>>]>>"
    )
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        shown = "".join(f"<{line.encode('utf-16-be').hex()}> Tj T* " for line in lines)
        stream = f"BT /F 12 Tf 14 TL 50 700 Td {shown}ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F{font}>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    content, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = (
        f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(content)}\n%%EOF\n"
    )
    path.write_bytes((content + table + trailer).encode())


def test_html_pdf_and_word(tmp_path):
    html = (
        '<meta charset="utf-8"><script>x=1</script><h1>請假</h1><p>婚假<a href="u">八日</a>_a*</p>'
    )
    (tmp_path / "a.html").write_text(html, encoding="utf-8")
    assert places(tmp_path / "a.html") == [("請假", 3, "婚假八日_a*")]
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as word:
        word.writestr(
            "word/document.xml",
            '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            '<w:body><w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>'
            "<w:r><w:t>請假</w:t></w:r></w:p>"
            "<w:p><w:r><w:t>婚假八日</w:t></w:r></w:p></w:body></w:document>",
        )
    assert places(tmp_path / "a.docx") == [("請假", 3, "婚假八日")]
    write_pdf(tmp_path / "a.pdf", ["醫生" * 12 + "醫", "院。"], ["婚假八日。"])
    found = [passage[-2:] for passage in places(tmp_path / "a.pdf")]
    assert found == [(1, "醫生" * 12 + "醫院。"), (2, "婚假八日。")]


def test_headings_and_titles_count_and_other_files_are_counted(
    folder, bundled, caplog, monkeypatch
):
    def missing(*arguments):
        raise GlyphError("this needs markitdown")

    documents._converter.cache_clear()
    monkeypatch.setattr(documents, "require", missing)
    (folder / "a.pdf").write_bytes(b"%PDF")
    (folder / "big5.txt").write_text("醫生", encoding="big5")
    (folder / "empty.md").touch()
    (folder / "sub" / "loop").symlink_to(folder.resolve())
    index = SearchIndex.from_documents(folder, bundled)
    assert index.search("婚假")[0].metadata == {
        "source": "docs/guide.md",
        "heading": "請假 > 婚假",
        "line": 21,
    }
    assert index.search("池塘")[0].text == "鯉魚很多。"
    assert {hit.metadata["source"] for hit in index.search("員工手冊", 4)} == {"docs/guide.md"}
    named, counted = [r.message for r in caplog.records if r.levelname == "WARNING"]
    assert "big5.txt is not utf-8" in named
    assert counted == (
        "skipped 4 files: 1 .pdf, 1 unreadable, 1 with no text, 1 .png; "
        "HTML, PDF and Word need markitdown"
    )
    for paths, message in (
        ("nowhere", "no file or folder"),
        ("docs/*.png", "holds no text"),
        (5, "takes files"),
    ):
        with pytest.raises(GlyphError, match=message):
            SearchIndex.from_documents(paths, bundled)


def test_sync_reads_only_what_changed(folder, small, tmp_path, monkeypatch):
    (folder / "gone.md").write_text("老師", encoding="utf-8")
    index = SearchIndex.from_documents([folder], small)
    index.add(["白銀"], ["own"])
    index.save(folder / "index")
    fish = folder / "sub" / "fish.TXT"
    times = fish.stat().st_atime_ns, fish.stat().st_mtime_ns
    fish.write_text("第一章 池塘\n\n鯊魚很多。\n", encoding="utf-8")
    os.utime(fish, ns=times)
    (folder / "gone.md").rename(folder / "new.md")
    (folder / "guide.md").touch()
    monkeypatch.chdir(folder / "sub")
    index, encoded, encode = SearchIndex.load("../index"), [], segments.Encoders.segments
    monkeypatch.setattr(
        segments.Encoders, "segments", lambda s, e: encoded.extend(e) or encode(s, e)
    )
    assert index.sync() == {"new": 1, "changed": 1, "deleted": 1}
    assert not any(index.sync().values())
    assert [entry.text for entry in encoded] == ["老師", "鯊魚很多。"]
    monkeypatch.chdir(tmp_path)
    fresh = SearchIndex.from_documents(folder, small)
    fresh.add(["白銀"], ["own"])
    found, expected = ({h.id: h.score for h in i.search("鯊魚老師", 99)} for i in (index, fresh))
    assert found == pytest.approx(expected, abs=1e-5)
    fish.write_bytes(b"\xff")
    assert (index.sync()["changed"], index.search("鯊魚")[0].text) == (0, "鯊魚很多。")
    shutil.rmtree(folder)
    with pytest.raises(GlyphError, match="docs is gone"):
        index.sync()


def test_the_command(folder, cli, refused, model, monkeypatch):
    command = "index --output-dir out"
    assert "2 new" in cli(command, "--documents docs --model", model)[2]
    assert "--sync" in refused(command, "--documents docs")
    assert "whole files" in refused(command, "--sync --corpus docs")
    with monkeypatch.context() as patch:
        patch.delattr(SearchIndex, "load")
        assert "up to date" in cli(command, "--sync --documents", folder.resolve())[2]
    Path("extra.txt").write_text("鋼鐵", encoding="utf-8")
    assert "1 new, 0 changed, 0 deleted" in cli(command, "--append --documents extra.txt")[2]
    Path("extra.txt").unlink()
    assert "0 new, 0 changed, 1 deleted" in cli(command, "--sync")[2]
    assert "0 new, 0 changed, 1 deleted" in cli(command, "--sync --documents docs/sub")[2]
    id, _, text = cli("search 鯉魚 --index out")[1].split("\t")
    assert (id, text) == ("docs/sub/fish.TXT#1", "鯉魚很多。\n")
