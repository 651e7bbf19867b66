"""Telling a number that identifies a person from an ordinary one."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.io.identifiers import identifier_spans

ORDINARY = """
    2023 307 3.5 65536 1000000 25000000 20230815 3.1415926 2147483647 2019-2020 1368-1644 500-1000
    2023-08-15 192.168.100.200 10.0.19041 iPhone15 RTX4090 COVID-19 GB50016-2014 CVE-2021-44228
    i7-12700K ISO9001 vue@3.2.1 1,234,567 一二三四五
""".split()


@pytest.mark.parametrize("text", [*ORDINARY, "23571227人", "$1234567", "2018 2019 2020 2021"])
def test_an_ordinary_number_or_name_is_no_identifier(text):
    assert not list(identifier_spans(f"共有{text}。"))


@pytest.mark.parametrize(
    ("text", "identifier"),
    [
        ("手機0912345671。", "0912345671"),
        ("卡號5500 7321 8462 9573", "5500 7321 8462 9573"),
        ("寄給wang.xiaoming@example.com", "wang.xiaoming"),
    ],
)
def test_an_identifier_is_found(text, identifier):
    assert identifier in [text[start:end] for start, end in identifier_spans(text)]


@pytest.mark.slow
@given(
    number=st.from_regex(r"09[0-9]{8}|1[3-9][0-9]{9}|[3-6][0-9]{2}[1-9][0-9]{12}", fullmatch=True),
    gap=st.sampled_from(["", "-", " "]),
    around=st.text("醫生，人元 ", max_size=3),
)
def test_any_mobile_or_card_number_is_found_whole(number, gap, around):
    cuts = {10: (0, 4, 7, 10), 11: (0, 3, 7, 11), 16: (0, 4, 8, 12, 16)}[len(number)]
    written = gap.join(number[a:b] for a, b in pairwise(cuts))
    spans = identifier_spans(f"{around}{written}{around}")
    covered = {at for start, end in spans for at in range(start, end)}
    assert covered >= set(range(len(around), len(around) + len(written)))
