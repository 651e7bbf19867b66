"""Reading a document, and cutting it into passages."""

import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.io import documents
from glyph_hf.io.documents import NeedsExtraError, read_document
from glyph_hf.io.passages import passage_spans
from glyph_hf.models.errors import GlyphError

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
    path = tmp_path_factory.getbasetemp() / "passages.txt"
    text = "".join(parts)
    path.write_text(text, encoding="utf-8")
    passages = read_document(path)
    assert "".join("".join(p.text for p in passages).split()) == "".join(text.split())
    for passage in passages:
        assert 0 < len(passage.text) <= 601
        assert passage.text.split("\n")[0].strip() in text.split("\n")[passage.place["line"] - 1]


@given(
    st.lists(st.sampled_from(["醫生" * 40, "。", "a. ", "\n", "魚" * 700]), max_size=30).map(
        "".join
    )
)
def test_the_spans_of_a_long_text_cover_it_and_overlap(text):
    starts, ends = np.array(passage_spans(text)).T
    assert (starts[0], ends[-1]) == (0, len(text))
    assert (ends - starts).max() <= 1000
    assert (ends[:-1] - starts[1:] >= 100).all()


def write_pdf(path, *pages):
    """With a font that readers know by name. A line is its text, or its size and its text."""
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/MSung-Light/Encoding/UniCNS-UCS2-H/DescendantFonts[<<"
        "/Type/Font/Subtype/CIDFontType0/BaseFont/MSung-Light"
        "/FontDescriptor<</FontBBox[0 0 999 999]>>"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(CNS1)/Supplement 0>>>>]>>"
    )
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        shown = ""
        for line in lines:
            size, text = (12, line) if isinstance(line, str) else line
            shown += f"/F {size} Tf <{text.encode('utf-16-be').hex()}> Tj T* "
        stream = f"BT 28 TL 50 700 Td {shown}ET"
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


@pytest.mark.slow
def test_html_and_word(tmp_path):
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


def test_a_pdf_has_pages_and_only_its_own_headings(tmp_path):
    code = [(9, "# 重新啟動"), *[(9, "systemctl restart nginx")] * 9]
    first = [(20, "手冊"), (16, "安裝"), "醫生" * 12 + "醫", "院。", *code[:2]]
    write_pdf(tmp_path / "a.pdf", first, [], code, [(16, "請假"), "第一條 婚假八日。"])
    found = [
        (place["heading"], place["page"], text)
        for text, place, _ in read_document(tmp_path / "a.pdf")
    ]
    assert found == [
        ("手冊 > 安裝", 1, "醫生" * 12 + "醫院。\n# 重新啟動\nsystemctl restart nginx"),
        ("手冊 > 安裝", 3, "\n".join(text for _, text in code)),
        ("手冊 > 請假 > 第一條", 4, "第一條 婚假八日。"),
    ]


def test_a_pdf_of_one_page_has_its_page_and_a_broken_one_is_named(tmp_path):
    write_pdf(tmp_path / "a.pdf", ["婚假八日。"])
    assert places(tmp_path / "a.pdf") == [("", 1, 1, "婚假八日。")]
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4")
    with pytest.raises(GlyphError, match=r"cannot read .*a\.pdf"):
        read_document(tmp_path / "a.pdf")


def test_a_pdf_needs_the_extra(tmp_path, monkeypatch):
    def missing(*arguments):
        raise GlyphError("this needs pypdfium2")

    monkeypatch.setattr(documents, "require", missing)
    (tmp_path / "a.pdf").write_bytes(b"%PDF")
    with pytest.raises(NeedsExtraError, match="HTML, PDF and Word need pypdfium2"):
        read_document(tmp_path / "a.pdf")
