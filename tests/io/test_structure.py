"""Articles, tables and tags, which passages must not lose."""

from unittest import mock

import pytest
from helpers import CASES
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.io import outlines
from glyph_hf.io.documents import read_document


@pytest.fixture
def read(tmp_path):
    def passages(text, suffix=".md"):
        (tmp_path / f"a{suffix}").write_text(text, encoding="utf-8")
        return read_document(tmp_path / f"a{suffix}")

    return passages


def outline(passages):
    return [(passage.place["heading"], passage.place["line"], passage.text) for passage in passages]


@pytest.mark.parametrize("suffix", [".md", ".txt"])
def test_an_article_starts_a_passage_and_joins_its_heading(read, suffix):
    rules = """第一章　總則
第一條　為管理員工，訂定本辦法。
依第二條辦理。
第 2 條
員工應準時到班。

第二條之一：得彈性上班。
第二章 請假
第３條 婚假
本人八日。
"""
    assert outline(read(rules, suffix)) == [
        ("第一章 總則 > 第一條", 2, "第一條　為管理員工，訂定本辦法。\n依第二條辦理。"),
        ("第一章 總則 > 第 2 條", 5, "員工應準時到班。"),
        ("第一章 總則 > 第二條之一", 7, "第二條之一：得彈性上班。"),
        ("第二章 請假 > 第３條 婚假", 10, "本人八日。"),
    ]


def test_articles_without_a_space_are_known_by_their_sequence(read):
    rules = "第九条公司设经理，依照\n第四条的规定聘任。\n第十条经理对董事会负责。"
    assert [passage.place["heading"] for passage in read(rules, ".txt")] == ["第九条", "第十条"]


def test_clauses_nest_by_their_numbers(read):
    contract = (
        "# 合約\n\n3.1 付款\n\n3.1.1 甲方按月付款。\n\n3.1.2 逾期加計利息。\n\n3.2 乙方開立發票。"
    )
    assert [passage.place["heading"] for passage in read(contract)] == [
        "合約 > 3.1 付款 > 3.1.1",
        "合約 > 3.1 付款 > 3.1.2",
        "合約 > 3.2",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "第一条消息发出后，就不能撤回。",
        "第 3 条 SQL 没有用到索引。",
        "1.5 倍的容量就够了。\n\n3.2 版不再支持。",
        "```\n1.1 第一步\n1.2 第二步\n第一条 注释\n```",
        "- 第一章 概述\n- 第二章 物理层",
        "第十十条 不是数字。",
    ],
)
def test_a_sentence_may_start_with_a_number(read, text):
    assert [passage.place["heading"] for passage in read(text)] == [""]


@given(
    st.lists(
        st.sampled_from(["第一條", "第2條", "第三章", "1.1 ", "1.2", "　", "婚假", "。", "\n"]),
        max_size=20,
    ).map("".join)
)
def test_numbering_loses_no_line(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "rules.txt"
    path.write_text(text, encoding="utf-8")
    kept = "\0".join(f"{p.place['heading']}\0{p.text}" for p in read_document(path))
    for line in text.split("\n"):
        assert "".join(line.split()) in "".join(kept.split())


ROWS = [f"型號{number}\t{number}元\t台北" for number in range(120)]
HEADER = "型號\t價格\t產地"


def as_markdown(rows):
    lines = ["| " + row.replace("\t", " | ") + " |" for row in rows]
    return "\n".join([lines[0], "|---|---|---|", *lines[1:]])


def as_html(rows):
    lines = ["<tr><td>" + row.replace("\t", "</td><td>") + "</td></tr>" for row in rows]
    return "\n".join(["<table>", *lines, "</table>"])


@pytest.mark.parametrize(
    "table",
    [as_markdown([HEADER, *ROWS]), as_markdown(["\t\t", HEADER, *ROWS]), as_html([HEADER, *ROWS])],
    ids=["Markdown", "from Word", "HTML"],
)
def test_each_passage_of_a_table_has_its_header(read, table):
    passages = read(table)
    lines = [[line.rstrip() for line in passage.text.split("\n")] for passage in passages]
    assert len(passages) > 5
    assert {header for header, *_ in lines} == {HEADER}
    assert [row for _, *rows in lines for row in rows] == ROWS
    for passage, (_, first_row, *_) in list(zip(passages, lines, strict=True))[1:]:
        assert first_row.split("\t")[0] in table.split("\n")[passage.place["line"] - 1]


def test_the_text_after_a_table_has_no_header(read):
    *_, last = read(as_markdown([HEADER, *ROWS]) + "\n\n" + "價格含稅。" * 110)
    assert last.text == "價格含稅。" * 110


@pytest.mark.parametrize(
    "markdown",
    [
        (CASES / "search-front-matter.md").read_text(encoding="utf-8"),
        "---\nTitle: 升级步骤\nTags: 灰度\nAlias:\n- '换版'\nauthor: 无关\n---\n正文",
        '+++\ntitle = "升级步骤"\ntags = [\n  "灰度",\n  "换版",\n]\ndraft = true\n+++\n正文',
    ],
)
def test_tags_and_aliases_are_searched_with_the_title(read, markdown):
    assert [passage.context for passage in read(markdown)] == ["灰度, 换版\n升级步骤"]


@given(st.lists(st.sampled_from([*"甲a ，：*_`[]()!<>&~\\\n", "**", "**"]), max_size=12))
def test_a_line_that_is_not_parsed_reads_as_if_it_were(parts):
    text = "".join(parts)
    with mock.patch.object(outlines, "_parser", outlines.markdown_parser):
        parsed = outlines.markdown_outline(text)
    assert outlines.markdown_outline(text) == parsed
