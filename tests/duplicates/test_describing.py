"""Saying how a copy differs from the first text of its group."""

import json

import pytest

from glyph_hf.duplicates.describing import describe
from glyph_hf.duplicates.judging import Judge


@pytest.mark.parametrize(
    ("first", "second", "description"),
    [
        ("如何退貨", "如何退货", "script"),
        ("請問如何退貨", "如何退貨", "filler: [-請問]"),
        ("如何退貨", "如何換貨", "wording: [退→換]"),
        ("如何退貨", "如何退貨" + "。" * 30, f"punctuation: [+{'。' * 19}…]"),
        (
            "甲乙丙丁戊己庚辛",
            "甲、乙、丙、丁、戊、己、庚、辛",
            f"punctuation: {'[+、] ' * 6}and 1 more",
        ),
    ],
)
def test_the_kinds_come_first_and_then_a_few_changes(first, second, description):
    assert describe(first, second, Judge()) == description


def test_the_command_explains_each_copy(cli, tmp_path):
    texts = ["忠孝東路4段如何申請停車", "忠孝东路四段如何伸请停车呢", "忠孝東路4段 如何申請停車"]
    (tmp_path / "a.txt").write_text("\n".join([*texts, texts[0]]), "utf-8")
    output = cli("duplicates --explain --corpus", tmp_path / "a.txt")[1]
    assert [line.split("\t")[3] for line in output.splitlines()] == [
        "",
        "script, number, filler, typo: [4→四] [申→伸] [+呢]",
        "spacing",
        "identical",
    ]
    (group,) = json.loads(cli("duplicates --explain --json --corpus", tmp_path / "a.txt")[1])
    assert group[3] == {"id": 3, "text": texts[0], "difference": "identical"}
