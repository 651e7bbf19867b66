"""Reading a number, however it is written."""

import cn2an
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.hanzi.numerals import NUMBER, in_digits


@given(st.integers(0, 10**12 - 1) | st.integers(0, 999).map(lambda n: n * 10**4), st.booleans())
def test_numerals_are_read_as_cn2an_writes_them(number, financial):
    written = cn2an.an2cn(number, "up" if financial and number > 9 else "low")
    assert NUMBER.fullmatch(written)
    assert in_digits(written) == str(number)


@pytest.mark.parametrize(
    ("written", "digits"),
    [
        ("一萬五", "15000"),
        ("一百零五", "105"),
        ("1.5萬", "15000"),
        ("二〇二四", "2024"),
        ("廿五", "25"),
        ("007", "007"),
        ("三四十", None),
        ("萬一", None),
        ("千萬", None),
    ],
)
def test_other_ways_to_write_a_number(written, digits):
    assert in_digits(written) == digits
