"""`glyph-hf match`: joining two tables by name."""

import csv
import io
import itertools
from pathlib import Path

import pytest
from openpyxl import load_workbook

from glyph_hf.io.workbooks import write_workbook
from glyph_hf.matching import linking

LIST = """\
代號,公司名稱,簡稱,城市
02412,中華電信股份有限公司,CHT,台北
2610,中華航空股份有限公司,華航,=桃園
2603,長榮海運股份有限公司,,台北
2604,長榮海運股份有限公司,,高雄
"""
TABLE = """\
代號,名稱,城市,備註
007,中华电信(股)公司,臺北,"兩行
, 和逗號"
008,,臺北,=1+1
009,遠傳電信股份有限公司,臺北,
010,長榮海運,高雄,+886
011,cht,,1.50
合計,,,
"""
ADDED = ["match", "score", "runner_up", "runner_up_score", "status", "代號 2", "簡稱", "城市 2"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("list.csv").write_text(LIST, "utf-8")
    Path("table.csv").write_text(TABLE, "utf-8")


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.fixture
def joined(cli):
    def run(*arguments):
        status, output, messages = cli("match", *arguments)
        assert status == 0
        return list(csv.DictReader(io.StringIO(output, newline=""))), messages

    return run


def test_the_table_comes_back_whole_with_the_lists_columns(cli):
    status, output, messages = cli("match table.csv list.csv")
    assert status == 0
    header, *rows = rows_of(output)
    assert [row[:4] for row in [header, *rows]] == rows_of(TABLE)
    assert header[4:] == ADDED
    assert rows[0][4:] == ["中華電信股份有限公司", "0.99", "", "", "linked", "02412", "CHT", "台北"]
    assert [row[8] for row in rows] == ["linked", "", "absent", "doubtful", "absent", ""]
    assert rows[2][4:6] == ["", ""]
    assert messages.endswith("rows: 1 linked, 1 doubtful, 2 absent, 2 blank\n")


def test_aliases_are_one_entry_and_no_rivals(joined):
    Path("table.csv").write_text("名稱,n\ncht,1\n华航,2\n", "utf-8")
    rows, _ = joined("table.csv list.csv --list-column 公司名稱 --list-column 簡稱")
    assert [(row["match"][:4], row["runner_up"], row["status"]) for row in rows] == [
        ("中華電信", "", "linked"),
        ("中華航空", "", "linked"),
    ]
    assert rows[1]["城市"] == "'=桃園"


def test_within_links_only_rows_that_agree(joined):
    Path("table.csv").write_text(TABLE.replace("臺北", "台南", 1), "utf-8")
    rows, messages = joined("table.csv list.csv --within 城市=城市")
    assert (rows[3]["代號 2"], rows[3]["status"]) == ("2604", "linked")
    assert rows[0]["status"] == "absent"
    assert "no entry has: 1, such as in lines 2" in messages


def test_a_province_agrees_with_its_short_name(joined):
    Path("list.csv").write_text("名稱,省\n朝陽區,北京市\n朝陽區,吉林省\n", "utf-8")
    Path("table.csv").write_text("名稱,省份\n朝阳区,吉林\n朝阳区,北京\n", "utf-8")
    rows, _ = joined("table.csv list.csv --within 省份=省")
    assert [row["省"] for row in rows] == ["吉林省", "北京市"]


def test_each_file_has_its_own_encoding(cli, refused):
    expected = cli("match table.csv list.csv")[1]
    Path("table.csv").write_bytes(TABLE.encode("gb18030"))
    assert cli("match table.csv list.csv --encoding gb18030")[1] == expected
    Path("list.csv").write_bytes(LIST.encode("cp950"))
    assert "--list-encoding" in refused("match table.csv list.csv --encoding gb18030")
    assert cli("match table.csv list.csv --encoding gb18030 --list-encoding big5")[1] == expected


def test_an_overlong_name_is_reported_and_the_run_goes_on(joined):
    Path("table.csv").write_text(f"名稱,n\n{'醫' * 1001},1\n中華電信,2\n", "utf-8")
    rows, messages = joined("table.csv list.csv")
    assert [row["status"] for row in rows] == ["unusable", "linked"]
    assert "line 2 is not matched: the name has 1,001 characters" in messages


def test_workbooks_in_and_out(cli):
    write_workbook(Path("list.xlsx"), rows_of(LIST))
    write_workbook(Path("table.xlsx"), [["id", "名稱", "n"], ["007", "华航", 1.5], ["=1", "", 2]])
    assert cli("match table.xlsx list.xlsx --output out.xlsx")[:2] == (0, "")
    _, first, second = load_workbook("out.xlsx", data_only=True).active.values
    assert first[:4] == ("007", "华航", 1.5, "中華航空股份有限公司")
    assert 0.5 < first[4] < 1
    assert first[-3:] == ("2610", "華航", "=桃園")
    assert second[:4] == ("=1", None, 2, None)

    assert cli("match table.xlsx list.xlsx --output out.csv")[0] == 0
    assert rows_of(Path("out.csv").read_text("utf-8-sig"))[2][0] == "'=1"


def test_it_refuses_before_the_work(refused):
    assert "exists" in refused("match table.csv list.csv --output table.csv")
    assert ".xlsx" in refused("match table.csv list.csv --output out.pdf")
    assert "--list-column" in refused("match table.csv list.csv --list-column 地址")
    assert "--within" in refused("match table.csv list.csv --within 省=城市")


@pytest.mark.slow
def test_processes_give_what_one_gives(cli, monkeypatch):
    names = map("".join, itertools.permutations("中華電信航", 4))
    Path("table.txt").write_text("\n".join(names), "utf-8")
    expected = cli("match table.txt list.csv")[1]
    monkeypatch.setattr(linking, "_NAMES_PER_PROCESS", 20)
    monkeypatch.setattr(linking, "_NAMES_AT_ONCE", 7)
    monkeypatch.setattr(linking, "usable_cores", lambda: 2)
    assert cli("match table.txt list.csv")[1] == expected
