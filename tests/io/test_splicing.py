"""Changing an encoded text in place."""

import codecs
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.io.splicing import Splicer
from glyph_hf.io.text_files import available_lines


def spliced(content, encoding, change):
    splicer = Splicer(io.BytesIO(content), encoding)
    text = "".join(available_lines(splicer, encoding, verbatim=True))
    return splicer.changed(text, [change])


@pytest.mark.parametrize(
    ("encoding", "mark", "codec"),
    [
        ("utf-8", b"", "utf-8"),
        ("utf-16", codecs.BOM_UTF16_BE, "utf-16-be"),
        ("utf-16", codecs.BOM_UTF16_LE, "utf-16-le"),
        ("gb18030", b"", "gb18030"),
    ],
)
@given(st.text("天a😀\r\n", min_size=1), st.text("地b", max_size=2), st.data())
def test_it_gives_what_encoding_the_changed_text_gives(encoding, mark, codec, text, new, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    found = spliced(mark + text.encode(codec), encoding, (start, end, new))
    assert found == mark + (text[:start] + new + text[end:]).encode(codec)


def test_big5s_second_code_for_a_character_is_kept():
    ten = b"\xa2\xcc"
    assert ten.decode("cp950").encode("cp950") != ten
    assert spliced(ten + "天".encode("cp950"), "cp950", (1, 2, "地")) == ten + "地".encode("cp950")
