"""Grouping copies, and writing a file again without them."""

import gzip
import json
import random

import pandas as pd
import pytest
from helpers import CASES
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import SearchIndex
from glyph_hf.duplicates import differences, loose
from glyph_hf.duplicates.groups import Copies

ROWS = (CASES / "duplicates.tsv").read_text("utf-8").splitlines()[1:]
LONG = "請問民眾想要到{}的戶政事務所辦理{}的時候應該準備哪些證明文件以及費用"
BODY = (
    "市立圖書館將在下個月整修兒童閱覽區，施工期間照常借還書。館方說明，原有的書架已經使用多年，"
    "這次會換成較矮的款式，方便小朋友自己取書；地板也將改用防滑材質。整修完成以後，週末的說故事活動"
    "會移到新的場地舉行，家長不必事先報名。如果遇到颱風或是豪雨，工程可能順延，請讀者留意門口的公告。"
)
SAME = [
    ("如何申請補發身分證？", "如何伸請，補發身份證"),
    ("罰款1,000元", "罚款１０００元。"),
    ("罰款1.5萬元", "罰款 一 萬 五 千 元"),
    ("今收到伍萬元整", "今收到50000.00元整"),
    ("稅率為百分之七", "税率为7％"),
    ("每次1-2片", "每次1～2片"),
    ("COVID-19疫苗", "covid 19 疫苗"),
    ("你好，請問怎樣退貨啊？謝謝", "如何退貨"),
    (LONG.format("台北", "結婚"), LONG.format("台北", "結婚").replace("想要", "想")),
    (BODY, f"（本報訊）{BODY}"),
    (BODY, f"{BODY}歡迎闔家光臨。"),
    (f"來源：甲報 {BODY}責任編輯：小林", f"轉載自乙網，2020年5月1日。{BODY}版權所有"),
    (f"本報記者王小明報導\n{BODY}", f"來源：市政網\n{BODY.replace('施工', '施功')}"),
    ("Hello  世界，欢迎使用", "hello 世界,欢迎使用"),
    ("iPhone4S怎麼下載QQ", "iphone4s怎么下载qq"),
    ("世界衛生組織（WHO）的總部", "世界衛生組織WHO的總部"),
    ("**注意**：台北車站裡禁止飲食", "注意，臺北車站裏禁止飲食"),
    ("收件人：鍾志明先生", "收件人：钟志明先生"),
]
DIFFERENT = [
    ("公立幼兒園如何申請補助", "私立幼兒園如何申請補助"),
    ("已經完成登記的人如何退費", "尚未完成登記的人如何退費"),
    ("本季營收成長+3.5%", "本季營收成長-3.5%"),
    ("今收到伍萬元整", "今收到玖萬元整"),
    ("大約需要三四天", "大約需要34天"),
    ("面積是10²平方公尺", "面積是102平方公尺"),
    ("請選1、2號", "請選12號"),
    ("利率是3.5", "利率是35"),
    ("請升級到3.10版", "請升級到3.1版"),
    ("血型是O-", "血型是O"),
    ("如何學C++", "如何學C#"),
    ("什麼是DEHP", "什麼是H5N2"),
    ("不，可以退貨", "不可以退貨"),
    ("明天可以退貨。", "明天可以退貨？"),
    ("明天可以退貨", "明天可以退貨嗎"),
    ("附近哪裡有酒吧", "附近哪裡有酒"),
    ("「謝謝」的英文怎麼說", "「你好」的英文怎麼說"),
    ("謝謝", "你好"),
    ("急" * 200 + "買房", "急" * 200 + "賣房"),
    ("我想賣車要準備什麼", "我想買車要準備什麼"),
    ("公民有哪些權利", "公民有哪些權力"),
    ("北京到上海的車票", "上海到北京的車票"),
    (LONG.format("台北", "李建國"), LONG.format("台北", "李健國")),
    (LONG.format("台北", "陳志強"), LONG.format("台北", "陳智強")),
    (f"王文冠先生您好，{BODY}", f"王文君先生您好，{BODY}"),
    (f"{BODY}本案同意。", f"{BODY}予以駁回。"),
    (BODY, BODY.replace("照常", "暫停")),
    (BODY, f"{BODY[:-1]}，但是今年除外。"),
    ("功率为5mW", "功率为5MW"),
    ("带宽100Mb", "带宽100MB"),
    ("單位是mPa", "單位是MPa"),
    ("這種氣體是CO", "這種氣體是Co"),
    ("求x的值", "求X的值"),
    ("密碼是abcd", "密碼是ABCD"),
    ("請看t.cn/abcd", "請看t.cn/Abcd"),
    ("计算(1+2)×3的值", "计算1+2×3的值"),
    ("總價是（單價+運費）×數量", "總價是單價+運費×數量"),
    ("總價是單價*數量", "總價是單價-數量"),
    ("區間是[1,2)", "區間是(1,2)"),
    ("计算5!的值", "计算5的值"),
    ("求f'(x)的值", "求f(x)的值"),
    ("求x²的值", "求x2的值"),
    ('螢幕是27"', "螢幕是27'"),
    ("請執行ls -l", "請執行ls l"),
    ("變數a_b的值", "變數ab的值"),
    ("收到了:)", "收到了:("),
    ("本月損益為(500)元", "本月損益為500元"),
    ("收件人：鍾志明先生", "收件人：鐘志明先生"),
    ("收件人：余文華先生", "收件人：餘文華先生"),
    ("我同意，他不同意", "我同意他，不同意"),
    ("他昨天來過？", "他昨天來過"),
    ("可以退貨？請回覆", "可以退貨，請回覆"),
    (BODY, f"{BODY}以上公告已经取消。"),
    (BODY, f"{BODY}\n僅限會員"),
    (BODY, f"{BODY}本文所述工程作廢。"),
    (BODY, f"{BODY}來源：甲報。僅限會員。"),
    (BODY, f"{BODY}記者獲悉工程喊停。"),
    (BODY, f"【已取消】\n{BODY}"),
    (f"總館\n{BODY}", f"北區分館\n{BODY}"),
    (f"發布時間：2020-05-01\n{BODY}", f"發布時間：2021-05-01\n{BODY}"),
    ("😀", "😭"),
    ("。", "？"),
]


@pytest.mark.parametrize(
    ("same", "first", "second"),
    [row.split("\t") for row in ROWS] + [("1", *p) for p in SAME] + [("0", *p) for p in DIFFERENT],
)
def test_what_is_a_copy(same, first, second):
    for texts in [first, "鯉魚", second], [second, "鯉魚", first]:
        assert Copies(texts).groups == [[0, 2]] * int(same)


def test_a_threshold_gives_looser_groups_but_keeps_numbers_and_names_apart(bundled):
    fillings = ("台北", "第一類"), ("台北", "那第一類"), ("台北", "第二類"), ("台南", "第一類")
    index = SearchIndex.from_texts([LONG.format(*own) for own in fillings], bundled, list("abcd"))
    assert index.duplicates() == []
    assert index.duplicates(0.9) == [["a", "b"]]


def test_groups_do_not_chain():
    text = "".join(map(chr, range(0x6C20, 0x6C48)))
    texts = [text[:cut] for cut in range(40, 20, -2)]
    groups = Copies(texts, 0.9).groups
    assert groups == [[0, 1, 2], [3, 4], [5, 6], [7, 8]]


def test_a_template_joins_only_its_true_copies():
    chance, pool = random.Random(0), "文明志智建健國家佳偉名鳴信心義益成誠功工"
    names = chance.sample([a + b + c for a in pool for b in pool for c in pool], 3000)
    texts = [f"您訂購的{name}已經送達指定門市，請於期限內前往領取" for name in names]
    assert Copies([*texts, texts[7] + "，謝謝"]).groups == [[7, 3000]]


@pytest.mark.parametrize("threshold", [None, 0.9])
def test_planted_copies_are_found_with_few_comparisons(monkeypatch, threshold):
    chance, pool, calls = random.Random(0), [chr(point) for point in range(0x6C00, 0x6C90)], []
    texts = ["關於本市" + "".join(chance.choices(pool, k=26)) + "如何申請" for _ in range(3000)]
    texts += [t[:15] + t[16:] if threshold else t.replace("申請", "伸請") for t in texts[:300]]
    for owner, name in (loose, "similarity"), (differences.Judge, "differences"):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, real=real: calls.append(a) or real(*a))
    assert Copies(texts, threshold).groups == [[n, 3000 + n] for n in range(300)]
    assert len(calls) < 20 * len(texts)


@given(st.lists(st.text("退貨货的嗎呢謝一十1.-，？ \n😀\u0301\ud800", max_size=8), max_size=8))
def test_every_member_is_a_copy_of_the_first_alone(texts):
    copies = Copies([*texts, *texts[:1]])
    assert not texts or copies.groups[0][-1] == len(texts)
    for first, *others in copies.groups:
        for member in others:
            assert Copies([texts[first], [*texts, texts[0]][member]]).groups == [[0, 1]]
            assert "wording" not in copies.difference(first, member)


def test_the_differences_are_said(cli, tmp_path):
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


@pytest.mark.parametrize(
    ("name", "encoding", "kept", "copy", "rest"),
    [
        ("a.txt", "utf-8", "\ufeff如何退貨\r\n\r\n", "如何退货？\r\n", "鯉魚"),
        ("a.txt", "cp950", "如何退貨\n", "如何退貨呢\n", "鯉魚\n"),
        (
            "a.csv",
            "utf-8-sig",
            "標題\nid;text;n\n1;如何退貨;007\n2;;\n",
            '3;"如何\n退货";x\n',
            "4;鯉魚;\n",
        ),
        ("a.tsv", "utf-16", "text\tn\r\n鯉魚\t1\r\n如何退貨\t2\r\n", "如何退貨\t3", ""),
        (
            "a.jsonl",
            "utf-8",
            '{"text":"如何退貨", "n":1.0}\n{}\n',
            '{"text":"如何退货"}\n',
            '{"text":"鯉魚"}',
        ),
    ],
)
def test_the_file_is_written_again_as_it_was(cli, tmp_path, name, encoding, kept, copy, rest):
    (tmp_path / name).write_bytes((kept + copy + rest).encode(encoding))
    options = "--corpus", tmp_path / name, "--output-file", tmp_path / f"new-{name}.gz"
    assert cli("duplicates --encoding", encoding, *options)[0] == 0
    written = gzip.decompress((tmp_path / f"new-{name}.gz").read_bytes())
    assert written == (kept + rest).encode(encoding)


@pytest.mark.parametrize("name", ["a.parquet", "a.json", "indented.json"])
def test_other_formats_keep_their_columns(cli, refused, tmp_path, name):
    table, source = (
        pd.DataFrame({"text": ["退貨", "", "退货", "鯉魚"], "n": range(4)}),
        tmp_path / name,
    )
    if name == "a.parquet":
        table.to_parquet(source)
    else:
        table.to_json(source, orient="records", indent=2 * (name != "a.json"))
    command = "duplicates --corpus", source, "--output-file"
    assert cli(*command, tmp_path / f"new-{name}")[0] == 0
    read = pd.read_parquet if name == "a.parquet" else pd.read_json
    assert read(tmp_path / f"new-{name}").to_dict("list") == table.drop(2).to_dict("list")
    assert "exists" in refused(*command, source)
    assert "suffix" in refused(*command, tmp_path / "b.csv")


def test_two_copies_of_one_text_may_differ_from_each_other():
    assert Copies(["收件人：钟志明", "收件人：鍾志明", "收件人：鐘志明"]).groups == [[0, 1]]


def test_rows_with_other_labels_are_kept(cli, tmp_path):
    source = CASES / "duplicates-labels.csv"
    command = "duplicates --text-column review --corpus", source, "--output-file"
    assert "line 3 in 'label'" in cli(*command, tmp_path / "a.csv")[2]
    assert (tmp_path / "a.csv").read_bytes() == source.read_bytes()


def test_only_rows_that_add_nothing_are_dropped(cli, tmp_path):
    rows = [
        "id,text,回覆,category_id,created_at\n",
        "1,如何退貨,,7,2020\n",
        "2,如何退货,七天內,7,2021\n",
        "3,如何退貨呢,七天內,7,2022\n",
        "4,如何退貨,,8,2023\n",
        "5,如何退貨,,,2024\n",
    ]
    (tmp_path / "a.csv").write_text("".join(rows), "utf-8")
    (tmp_path / "a.csv").chmod(0o600)
    cli("duplicates --corpus", tmp_path / "a.csv", "--output-file", tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text("utf-8") == "".join(rows[n] for n in (0, 1, 2, 4))
    assert (tmp_path / "b.csv").stat().st_mode & 0o777 == 0o600


def test_json_is_kept_byte_for_byte(cli, tmp_path):
    source = CASES / "duplicates-numbers.json"
    assert cli("duplicates --corpus", source, "--output-file", tmp_path / "a.json")[0] == 0
    lines = source.read_bytes().splitlines(keepends=True)
    assert (tmp_path / "a.json").read_bytes() == b"".join(lines[:2] + lines[3:])


@pytest.mark.parametrize(
    ("encoding", "kept", "copy"),
    [
        ("cp950", "如何退貨".encode("cp950") + b"\xa2\xcc\n", "如何退貨十\n".encode("cp950")),
        ("utf-16", "\ufeff如何退貨\n".encode("utf-16-be"), "如何退货\n".encode("utf-16-be")),
        ("utf-8-sig", "如何退貨\n".encode(), "如何退货\n".encode()),
    ],
)
def test_bytes_that_would_be_encoded_otherwise(cli, tmp_path, encoding, kept, copy):
    (tmp_path / "a.txt").write_bytes(kept + copy)
    files = "--corpus", tmp_path / "a.txt", "--output-file", tmp_path / "b.txt"
    assert cli("duplicates --encoding", encoding, *files)[0] == 0
    assert (tmp_path / "b.txt").read_bytes() == kept
