"""Markdown's prose, found in place."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.io.markdown_prose import MarkdownProse
from glyph_hf.models.normalization import HAN_CHARACTER

# 文 is prose, and 码 is not.
DOCUMENTS = [
    "# 文\n\n文`码`文 ``码`码`` 文\n",
    "文\n\n```码\n码\n```\n文\n~~~\n码\n~~~\n",
    "- 文\n\n  ```\n  码\n\n  码\n  ```\n- 文\n  1. 文\n\n         码\n",
    "> 文\n> ```\n> 码\n> ```\n> 文\n",
    "# 文\n\n    码\n\n文\n",
    '[文](码/码.md "码") ![码](码.png) <https://a.example/码> [文][码]\n\n[码]: 码.md\n',
    "| 文 | 文 |\n|---|---|\n| 文`码\\|码` | 文 |\n",
    '<p title="码">文<code>码</code>文</p>\n\n<!-- 码 -->\n\n<pre>\n码\n</pre>\n',
    '!!! note "文"\n    文\n\n    ```\n    码\n    ```\n',
    "文\r\n\r\n```\r\n码\r\n```\r\n文",
]


def han(text):
    return [(match.start(), match[0]) for match in HAN_CHARACTER.finditer(text)]


@pytest.mark.parametrize("text", [*DOCUMENTS, "---\ntitle: 码\n---\n文\n"])
def test_prose_keeps_its_place_and_all_else_goes(text):
    prose = MarkdownProse(is_markdown=True).of(text)
    assert len(prose) == len(text)
    assert han(prose) == han(text.replace("码", " "))


@pytest.mark.parametrize("text", DOCUMENTS[:5])
def test_a_line_at_a_time_gives_what_the_whole_gives(text):
    reader = MarkdownProse(is_markdown=True)
    prose = "".join(map(reader.of, text.splitlines(keepends=True)))
    assert han(prose) == han(text.replace("码", " "))


def test_an_indented_paragraph_of_plain_text_is_prose():
    text = "文\n\n    文文\n\n\t文"
    assert han(MarkdownProse().of(text)) == han(text)


MARKS = [
    "文",
    "字",
    "\n",
    "\r",
    "\t",
    " ",
    "    ",
    "`",
    "```",
    "> ",
    "- ",
    "|",
    "-",
    "[",
    "](",
    ")",
]


@given(st.lists(st.sampled_from([*MARKS, "<b>", "\\", "&amp;", "#", "!", "\0"])).map("".join))
def test_no_character_moves(text):
    prose = MarkdownProse().of(text)
    assert len(prose) == len(text)
    assert set(han(prose)) <= set(han(text))
