"""The `suggest` command, and linking names to the rows of a table."""

import io
import json
import sys

import pytest
from helpers import python

FIRMS = [
    f"{name}股份有限公司"
    for name in ("中華電信", "中華航空", "台灣積體電路製造", "長榮海運", "統一企業", "統一超商")
]
DRUGS = ["阿莫西林膠囊", "阿司匹林腸溶片", "布洛芬緩釋膠囊", "維生素 C 咀嚼片", "Panadol 普拿疼"]


@pytest.fixture
def linked(cli, tmp_path, monkeypatch):
    rows = [f"{n},{firm},台北" for n, firm in enumerate(FIRMS)] + [f"9,{FIRMS[3]},高雄"]
    (tmp_path / "firms.csv").write_text("\n".join(["代號,公司名稱,城市", *rows]), "utf-8-sig")

    def run(names, options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(names.encode())))
        status, output, _ = cli("suggest --words", tmp_path / "firms.csv", options)
        assert status == 0
        return output.splitlines()

    return run


def test_linking_gives_a_row_for_every_row(linked):
    rows = [
        line.split("\t") for line in linked("华航\r\n\r\n今天天氣\r\n統一\r\n長榮海運", "--link")
    ]
    assert {len(row) for row in rows} == {7}
    assert [row[:2] for row in rows] == [
        ["华航", FIRMS[1]], ["", ""], ["今天天氣", ""], ["統一", ""], ["長榮海運", FIRMS[3]]
    ]  # fmt: skip
    assert rows[0][3:] == ["", "", "1", "台北"]
    assert rows[3][3] in FIRMS[4:]
    assert rows[4][1:3] == rows[4][3:5]  # it is listed twice, so the choice of row is in doubt


def test_json_has_a_line_for_every_line(linked):
    lines = map(json.loads, linked("長榮海運\n\n今天天氣\n", "--json --threshold 0.5"))
    found, blank, absent = (line["matches"] for line in lines)
    assert [match["metadata"] for match in found] == [
        {"代號": "3", "城市": "台北"},
        {"代號": "9", "城市": "高雄"},
    ]
    assert blank == absent == []


def test_plain_output_keeps_its_three_columns(linked, refused):
    assert linked("华航\n", "--top 1")[0].split("\t")[:-1] == ["华航", FIRMS[1]]
    assert "--words" in refused("suggest 华航 --link")


@pytest.mark.slow
def test_the_command_needs_numpy_alone(tmp_path):
    (tmp_path / "drugs.csv").write_text(
        "id,名稱\n" + "\n".join(f"7,{d}" for d in DRUGS), "utf-8-sig"
    )
    code = f"""
import sys
from glyph_hf.cli import main
main(["suggest", "糖尿并", "--context", "醫生說他有", "--topn", "1"])
main(["suggest", "--threshold", "0.5", "--words", {str(tmp_path / "drugs.csv")!r}])
assert not {{"torch", "scipy", "numba", "PIL", "fontTools"}} & set(sys.modules)
"""
    lines = python("-c", code, input="阿莫西淋胶囊\r\n\n今天下午去公園").stdout.splitlines()
    assert [line.split("\t")[:-1] for line in lines] == [["糖尿病"], ["阿莫西淋胶囊", DRUGS[0]]]
