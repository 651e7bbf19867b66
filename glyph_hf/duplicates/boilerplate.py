"""What a publisher puts around a text, and which says nothing of its subject.

The lists are model-written. They match a marked text, which is simplified and in lower case.
"""

import re

from .wording import ASK, BREAKS, LINE_END, STOP

_SENTENCE = re.compile(f"[^{STOP}{ASK}{LINE_END}]+")
_CLAUSE = re.compile(f"[^{BREAKS}]+")
_LONGEST_NAME = 16  # of a source or a person
_NAME = f".{{0,{_LONGEST_NAME}}}"
_MOST_NAMES = 3  # after one label
# A name may follow one of these, or stand in the next clause.
_LABEL = re.compile(
    r"(?:本文|文章|内容|资料|信息|消息|稿件|图片|图文|综合)?(?:来源于?|转载[自于]|转自|摘自|出处)"
    r"|(?:.{0,6}[报社网]|实习|特约|见习|值班|责任|本文)?(?:作者|记者|通讯员|编辑)"
    r"|责编|撰稿|供稿|摄影|校对"
)
_NOTICE = re.compile(
    r"(?:未经.{0,8})?(?:不得|禁止|请勿|严禁|欢迎)转载|未经(?:授权|许可|允许)|转载请注明(?:出处|来源)"
    r"|版权所有|版权声明|免责声明|新闻稿|欢迎.{0,4}(?:光临|莅临)|(?:返回)?首页|[第共]\d+页|完|正文"
    r"|点击(?:阅读原文|查看更多|查看原文)|(?:阅读|浏览|点[击阅])[量数次]+\d*|\d+[次人]?(?:阅读|浏览)"
    r"|(?:发[布稿]|更新)(?:时间|日期|于)[\d年月日时分:/|-]*|原文链接"
    r"|https?|(?://|www\.)[!-~]+|copyright[!-~©]*|©[!-~]*|all|rights|reserved"
)
_WITH_A_NAME = re.compile(
    rf"{_NAME}(?:[报网社站]讯|快讯|\d日电|报[道导])|版权归{_NAME}所有"
    rf"|(?:欢迎|请|扫码|长按)(?:关注|分享|订阅|转发|点赞){_NAME}"
)
_DATE_OR_TIME = re.compile(r"[\d年月日时分:/|.()-]+")
_DAY = re.compile(r"(\d{4})[-/.年]0?(\d\d?)[-/.月]0?(\d\d?)")
# A name has none of these, and a sentence that reports or takes something back has.
_STATEMENT = re.compile(
    "[不没未无非勿已将了是称说]|取消|撤[回销消下]|作废|废止|更[正改]|勘误|有误|错误|辟谣|虚假|失实"
    "|暂[停缓]|停[止办]|延[期后]|推迟|改[为期到]|过期|失效|获悉|表示|认为|指出|同意|驳回|反对|否认"
    "|^[注按]"
)


def is_boilerplate(edge: str) -> bool:
    """Whether every clause of a header or a footer is a source, a byline, a date or the like."""
    has_more_than_a_date = False
    for sentence in _SENTENCE.findall(edge):
        names_left = 0
        for clause in _CLAUSE.findall(sentence):
            is_credit = _WITH_A_NAME.fullmatch(clause) and not _STATEMENT.search(clause)
            if is_credit or _NOTICE.fullmatch(clause):
                names_left, has_more_than_a_date = 0, True
            elif (label := _LABEL.match(clause)) and _is_name(clause[label.end() :]):
                names_left, has_more_than_a_date = _MOST_NAMES, True
            elif _DATE_OR_TIME.fullmatch(clause):
                continue
            elif names_left and _is_name(clause):
                names_left -= 1
            else:
                return False
    return has_more_than_a_date


def _is_name(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and not _STATEMENT.search(text)


def days_named(edge: str) -> set[tuple[str, ...]]:
    return set(_DAY.findall(edge))
