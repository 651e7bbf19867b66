"""Which differences leave a text a copy of another."""

import pytest
from helpers import CASES

from glyph_hf import find_duplicates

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
    (f"2023/07/31 {BODY}", f"2023-07-31 16:26:00，正文：{BODY}"),
    (BODY, BODY.replace("。", "。廣告 想學鋼琴嗎？第一堂免費 ×", 1)),
    (BODY, BODY.replace("。", "。▲整修前的閱覽區（王小明 攝）", 1)),
    (f"原標題：兒童區要整修了{BODY}返回首頁", f"某某社5月1日電（記者王小明）{BODY}（完）"),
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
    (f"2020-05-01 08:00 {BODY}", f"2020-05-02 08:00 {BODY}"),
    (f"某某社5月1日電 {BODY}", f"某某社5月2日電 {BODY}"),
    (f"原標題：第12期整修 {BODY}", f"原標題：第13期整修 {BODY}"),
    (BODY, f"原標題：整修已經取消 {BODY}"),
    (BODY, BODY.replace("。", "。▲整修前的閱覽區。週一不開放。", 1)),
    ("😀", "😭"),
    ("。", "？"),
]
for line in (CASES / "duplicates.tsv").read_text("utf-8").splitlines()[1:]:
    is_same, *pair = line.split("\t")
    (SAME if int(is_same) else DIFFERENT).append(tuple(pair))


@pytest.mark.parametrize(("first", "second"), SAME)
def test_copies(first, second):
    assert find_duplicates([first, "鯉魚", second]) == [[0, 2]]
    assert find_duplicates([second, "鯉魚", first]) == [[0, 2]]


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_texts_that_only_look_like_copies(first, second):
    assert find_duplicates([first, "鯉魚", second]) == []
    assert find_duplicates([second, "鯉魚", first]) == []


DRAW = "本期開獎號碼為{}，頭獎開出{}注。" + BODY


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (DRAW.format("03、17、25", 2), DRAW.format("03、18、25", 2)),
        (DRAW.format("03、17、25", "兩"), DRAW.format("03、17、25", "三")),
        (BODY.replace("順延", "延長"), BODY.replace("順延", "縮短")),
        (BODY, BODY.replace("不必", "必")),
        (BODY, f"{BODY}以上公告已经取消。"),
        ("计算(1+2)×3的值", "计算1+2×3的值"),
        ("计算5!的值", "计算5的值"),
        ("求f'(x)的值", "求f(x)的值"),
        ("本月損益為(500)元", "本月損益為500元"),
        ("带宽100Mb", "带宽100MB"),
        ("收件人：鍾志明先生", "收件人：鐘志明先生"),
    ],
)
def test_a_threshold_keeps_apart_what_disagrees(first, second):
    assert find_duplicates([first, second], threshold=0.8) == []


def test_a_threshold_takes_a_reprint_of_another_day_in_other_words():
    first = f"2020-05-01 08:00 圖書館整修\n{BODY}"
    second = f"2020-05-02 09:30 {BODY.replace('說明', '表示')}（來源：市政網）"
    assert find_duplicates([first, second]) == []
    assert find_duplicates([first, second], threshold=0.9) == [[0, 1]]
