"""Reading a user's lists of pairs, analogies and categories."""

import pytest

from glyph_hf import GlyphError
from glyph_hf.evaluation.lists import read_analogies, read_categories, read_pairs


def write(path, rows):
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", ", "])
@pytest.mark.parametrize(
    ("read", "header", "rows"),
    [
        (read_pairs, "Word1 Word2 Score", ["醫生 護士 8.5", "null NA 1", "魚 鐵 0"]),
        (read_analogies, "a b c d", ["男 女 父 母", "一 二 三 四", "大 小 多 少"]),
        (read_categories, "字 類別", ["魚 動物", "鐵 金屬", "馬 動物"]),
    ],
)
def test_lists_from_a_spreadsheet(tmp_path, read, header, rows, separator):
    clean = read(write(tmp_path / "clean.txt", map(str.split, rows)))
    quoted = [separator.join(f'"{cell}"' for cell in row.split()) for row in [header, *rows]]
    lines = ["My list" + separator * 2, "", *quoted[:2], separator * 2, *quoted[2:]]
    (tmp_path / "saved.csv").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert len(clean) == 3
    assert read(tmp_path / "saved.csv") == clean
    numbered = [f"{n},{','.join(row.split()[::-1])},," for n, row in enumerate(rows)]
    lines = [f",{','.join(header.split()[::-1])},Remarks,", *numbered]
    (tmp_path / "reordered.csv").write_text("\n".join(lines), encoding="utf-8")
    assert read(tmp_path / "reordered.csv") == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word1,word2,score\n醫生,護士,8,5", "line 2: more cells"),
        ('"two,護士,8\n魚,鐵,0\n魚,馬,1', "line 1: a quote is not closed"),
    ],
)
def test_an_ambiguous_list_is_refused(tmp_path, text, message):
    (tmp_path / "pairs.csv").write_text(text, encoding="utf-8")
    with pytest.raises(GlyphError, match=message):
        read_pairs(tmp_path / "pairs.csv")


def test_a_category_may_be_typed_in_any_case(tmp_path):
    members = read_categories(write(tmp_path / "list.txt", [["鯉", "Fish"], ["鯊", "ｆｉｓｈ"]]))
    assert {member.category for member in members} == {"fish"}
