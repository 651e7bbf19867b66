"""Excel workbooks, through the readers that every command uses."""

import datetime
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from glyph_hf import GlyphError
from glyph_hf.io.sources import FileReader
from glyph_hf.io.word_lists import read_entry_table, read_words
from glyph_hf.io.workbooks import sheet_rows, write_workbook

HEADER = ["省", "名稱", "代號"]
ROWS = [["浙江", "濱江區", "007"], ["浙江", "西湖區", 8], ["江蘇", "玄武區", 9.5]]
READ = [
    ("濱江區", {"省": "浙江", "代號": "007"}),
    ("西湖區", {"省": "浙江", "代號": "8"}),
    ("玄武區", {"省": "江蘇", "代號": "9.5"}),
]


def save(path, rows, merged=(), **other_sheets):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    for cells in merged:
        workbook.active.merge_cells(cells)
    for title, other_rows in other_sheets.items():
        sheet = workbook.create_sheet(title)
        for row in other_rows:
            sheet.append(row)
    workbook.save(path)
    return path


def entries(path, **options):
    table = read_entry_table(path, **options)
    return [(entry, table.other_cells(number)) for number, entry in enumerate(table.entries)]


@pytest.mark.parametrize(
    ("rows", "merged"),
    [
        ([HEADER, *ROWS], []),
        ([["行政區一覽"], [], HEADER, *ROWS], ["A1:C1"]),
        ([HEADER, ROWS[0], [], [" "], *ROWS[1:]], []),
        ([[], *([None, *row] for row in [HEADER, *ROWS])], []),
        ([HEADER, *ROWS], ["A2:A3"]),
        ([["省", "行政區", None], HEADER, *ROWS], ["A1:A2", "B1:C1"]),
    ],
    ids=["clean", "title", "empty rows", "margin", "merged rows", "header of two rows"],
)
def test_a_sheet_as_people_make_it_reads_as_a_clean_one(tmp_path, rows, merged):
    path = save(tmp_path / "a.XLSX", rows, merged)
    assert entries(path, encoding="cp950") == READ
    assert [text.text for text in FileReader(["名稱"]).source([path]).documents()] == list(
        dict(READ)
    )
    assert read_words(path) == list(dict(READ))


def test_a_sheet_is_chosen_by_name_or_number(tmp_path, caplog):
    path = save(tmp_path / "a.xlsx", [["醫生"], ["護士"]], Areas=[HEADER, *ROWS])
    assert entries(path, sheet="areas") == entries(path, sheet="2") == READ
    assert not caplog.messages[-1].endswith("and not Areas")
    assert read_entry_table(path).entries == ["醫生", "護士"]
    assert caplog.messages[-1].endswith("and not Areas")
    with pytest.raises(GlyphError, match="its sheets are 'Sheet', 'Areas'"):
        entries(path, sheet="3")


def test_what_cannot_be_read_is_named(tmp_path):
    with pytest.raises(GlyphError, match="cell A2 has a formula"):
        entries(save(tmp_path / "a.xlsx", [["名稱"], ["=B2"]]))
    with pytest.raises(GlyphError, match="is empty"):
        entries(save(tmp_path / "a.xlsx", []))
    (tmp_path / "a.xlsx").write_text("名稱\n")
    with pytest.raises(GlyphError, match="as a workbook"):
        entries(tmp_path / "a.xlsx")
    (tmp_path / "a.xls").write_text("名稱\n")
    with pytest.raises(GlyphError, match=r"save it as \.xlsx"):
        entries(tmp_path / "a.xls")


def test_a_formula_is_read_as_its_result(tmp_path):
    source = save(tmp_path / "a.xlsx", [["名稱"], ["=1+1"]])
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b"<v></v>", b"<v/>").replace(b"<v />", b"<v/>")
            new.writestr(name, content.replace(b"<v/>", b"<v>2</v>"))
    assert read_entry_table(tmp_path / "b.xlsx").entries == ["2"]


def test_numbers_and_dates_are_written_as_they_were(tmp_path):
    values = [7, 1.5, datetime.datetime(2024, 5, 1), True, "007"]
    workbook = load_workbook(save(tmp_path / "a.xlsx", [values]))
    workbook.active["A1"].number_format = "000"
    workbook.save(tmp_path / "a.xlsx")

    (row,) = sheet_rows(tmp_path / "a.xlsx", None)
    assert row.cells == ["007", "1.5", "2024-05-01", "TRUE", "007"]
    write_workbook(tmp_path / "b.xlsx", [row.cells])
    cells = load_workbook(tmp_path / "b.xlsx").active[1]
    assert [cell.value for cell in cells] == values
    assert cells[0].number_format == "000"


@settings(max_examples=30)
@given(
    st.lists(
        st.sampled_from(["=", "1", "醫", "\x0b", "\r", "\n", " ", "#N/A", "<", "&"]), min_size=1
    )
)
def test_text_stays_text(tmp_path_factory, parts):
    path = tmp_path_factory.mktemp("sheet") / "a.xlsx"
    text = "".join(parts) + "!"
    write_workbook(path, [[text]])
    assert load_workbook(path).active["A1"].data_type == "s"
    assert [row.cells for row in sheet_rows(path, None)] == [[text]]
