"""What a publisher puts in and around a text, and which says nothing of its subject.

The lists are model-written. They match a text that is normalised, simplified and in lower case.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

Span = tuple[int, int]


class Day(NamedTuple):
    year: str  # or ""
    month: str
    day: str


def _any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


# Only so much of a text's end is searched for a footer.
_LONGEST_FOOTER = 300
_SENTENCE_START = r"(?:^|(?<=[。!?\n…])|(?<=[。!?][”」』\"]))\s*"
_NAME = r"[^\s,。!?;:()【】]{0,16}"
_OPENING = r"[(【\[]"
_CLOSING = r"[)】\]]"
_IN_BRACKETS = r"[^()【】\[\]。!?\n]"

_DATE = r"(?:(\d{4})[-/.年])?0?(\d\d?)(?(1)[-/.月]|月)0?(\d\d?)(?!\d)"
_FULL_DATE = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?"
_TIME = r"(?:[\st]*\d\d?:\d\d(?::\d\d)?)"
_SOURCE = _any_of(
    "(?:本文|文章|内容|资料|信息|消息|稿件|图片|图文|综合)?(?:来源于?|转载[自于]|转自|摘自|出处)",
    "图源",
)
_PERSON = _any_of(
    "(?:实习|特约|见习|值班|责任|流程|本文|全媒体)?(?:作者|记者|通讯员|编辑)",
    "责编|撰稿|供稿|摄影|校对|编译|审核|编审|终审|监制|监审",
)
_ROLE = _any_of(_SOURCE, _PERSON)
_OUTLET = r"[^\s,。!?;:()【】]{1,10}?(?:[报网社台站]|新闻|财经|客户端|app)"
# Complete in themselves.
_NOTICE = _any_of(
    # the terms of use
    "(?:未经.{0,8})?(?:不得|禁止|请勿|严禁|欢迎)转载",
    "未经(?:授权|许可|允许)|转载请注明(?:出处|来源)|版权所有|版权声明|免责声明",
    "如[遇有涉]及?.{0,20}(?:版权|侵权)[^。]{0,80}",
    f"版权归{_NAME}所有|copyright|©|all rights reserved",
    # a press release's heading and its last words
    "新闻稿|欢迎.{0,4}(?:光临|莅临)",
    # the furniture of a web page
    rf"返回(?:首页|{_NAME},查看更多)|[第共]\d+页|点击(?:阅读原文|查看更多|查看原文)|原文链接",
    "本版导读|往期回顾|更多.{0,10}(?:资讯|内容|精彩)",
    f"(?:欢迎|请|扫码|长按)(?:关注|分享|订阅|转发|点赞){_NAME}",
    # a count of readers
    r"(?:阅读|浏览|点[击阅])[量数次]+:?\s*\d*|\d+[次人]?(?:阅读|浏览)",
)

# These may stand anywhere.
_INSERTS = {
    "a time stamp": rf"{_SENTENCE_START}{_OPENING}?{_FULL_DATE}{_TIME}?{_CLOSING}?(?=[\s,]|$)",
    "when it was published": rf"(?:发[布稿]|更新)(?:时间|日期|于):?\s*{_FULL_DATE}{_TIME}?",
    "a crawler's label": "(?<![^\\s,])正文:",
    "a credit in brackets": _OPENING
    + _any_of(
        "完",
        rf"{_IN_BRACKETS}{{0,20}}?(?:{_ROLE}|文/|资料图|公众?号){_IN_BRACKETS}{{0,30}}",
        rf"{_IN_BRACKETS}{{1,30}}(?:[报网社]讯|报[道导]|[ /]摄|供图)",
        _OUTLET,
        rf"{_IN_BRACKETS}{{0,30}}第?\s*\d+\s*版\s*",
    )
    + _CLOSING,
    "a source": rf"(?:本文)?转[载]?自:?{_OPENING}{_IN_BRACKETS}{{1,20}}{_CLOSING}",
    "an advertisement": r"(?<![^\s。!?:)”×])广告 [^×\n]{1,80} ?×|广告声明:[^\n]{1,120}?本声明",
    "a signature": rf"(?<=[。”])\s*\([^\W\d]{{2,3}}\)(?=\s*$|\s*{_NOTICE})",
    "a site's label": rf"返回{_NAME},查看更多|责任编辑:$",
    "a share's price": r"\([\d.]+, ?-?[\d.]+, ?-?[\d.]+%\)",
}
# These start a sentence, or follow one of the others.
_LEADS = {
    "a dateline": rf"{_OUTLET}{_NAME}?(?:\d\d?月)?\d\d?日[电讯]|{_OUTLET}(?:快?讯|消息(?=\s))",
    "an attribution": rf"据{_OUTLET}{_NAME}?(?:消息|报[道导]|[电讯])|{_OUTLET}获悉",
    "a date": rf"{_FULL_DATE}{_TIME}?(?=[。\s])",
    "a byline": rf"{_OUTLET}{_PERSON}{_NAME}(?:报[道导]|(?=\s))",
    "a credit": rf"(?:{_SOURCE}|{_PERSON}\s*[:|/ ]|文/)\s*[:|]?\s*{_NAME}",
    "an original title": r"(?P<title>原标题:[^。\n]{1,50})",
    "a caption": r"(?:[▲△▼↑]|图为|资料图片?:)[^。\n]{0,60}",
    "a notice": _NOTICE + r"(?![\w])",
}
_INSERT = re.compile("|".join(_INSERTS.values()))
_LEAD = re.compile(rf"[\s,;|]*{_any_of(*_LEADS.values())}")
_CONTACT = r"https?://|www\.|.{0,6}电话:"
_FOOTER_START = re.compile(rf"[\s(【\[]*(?:{_NOTICE}|{_SOURCE}|{_PERSON}[:|/ ]|{_CONTACT})")
_SENTENCE_STARTS = re.compile(_SENTENCE_START)
_SENTENCE = re.compile(r"[^。!?\n]+[。!?\n]*")
_NUMBER = re.compile(r"\d[\d.]*")
# What has one of these changes what the text says, wherever it stands.
RETRACTION = re.compile(
    "取消|撤[回销消下]|作废|废止|更正|勘误|有误|辟谣|失实|暂[停缓]|停[止办]|延期|推迟|过期|失效"
)
# Nor has any credit one of these.
_STATEMENT = re.compile(
    f"{RETRACTION.pattern}|[不没未无勿已将是]|获悉|表示|认为|指出|同意|驳回|否认|仅限|除外"
)


class Boilerplate(NamedTuple):
    spans: list[Span]  # in no order. They may overlap, and may reach into the body
    title_numbers: set[str]  # which may tell two reports apart
    days: set[Day]  # that it says the text is from


def boilerplate_of(text: str) -> Boilerplate:
    spans = [match.span() for match in _INSERT.finditer(text)]
    starts = {match.end() for match in _SENTENCE_STARTS.finditer(text)}
    starts.update(end for _, end in spans)
    title_numbers = set()
    dated = list(spans)
    for lead in _leads(text, starts):
        spans.append(lead.span())
        starts.add(lead.end())
        if lead["title"]:
            title_numbers.update(_NUMBER.findall(lead[0]))
        else:
            dated.append(lead.span())
    if footer := _footer(text, starts):
        spans.append(footer)
        dated.append(footer)

    spans = [span for span in spans if not RETRACTION.search(text, *span)]
    days = {Day(*day) for start, end in dated for day in re.findall(_DATE, text[start:end])}
    return Boilerplate(spans, title_numbers, days)


def name_other_days(first: set[Day], second: set[Day]) -> bool:
    """Whether each names a day that the other does not, and so they may be of two events."""

    def has_its_own(days: set[Day], others: set[Day]) -> bool:
        return any(not any(_may_be_one(day, other) for other in others) for day in days)

    return has_its_own(first, second) and has_its_own(second, first)


def _may_be_one(first: Day, second: Day) -> bool:
    in_one_year = first.year == second.year or not (first.year and second.year)
    return in_one_year and first[1:] == second[1:]


def _leads(text: str, starts: set[int]) -> Iterator[re.Match[str]]:
    reached = 0
    for start in sorted(starts):
        while start >= reached and (lead := _LEAD.match(text, start)):
            yield lead
            start = lead.end()
            reached = start


def _footer(text: str, starts: set[int]) -> Span | None:
    """The last sentences, if each starts as a credit or a notice does, and states nothing."""
    for start in sorted(start for start in starts if start >= len(text) - _LONGEST_FOOTER):
        sentences = _SENTENCE.findall(text, start)
        if sentences and all(map(_is_of_a_footer, sentences)):
            return start, len(text)
    return None


def _is_of_a_footer(sentence: str) -> bool:
    return bool(_FOOTER_START.match(sentence)) and not _STATEMENT.search(
        re.sub(_NOTICE, "", sentence)
    )
