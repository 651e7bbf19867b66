"""What a publisher puts around a text, and which says nothing of its subject.

The lists are model-written. They match a marked text, which is simplified and in lower case.
"""

import re

from .punctuation import CLAUSE, SENTENCE_ENDS

_LONGEST_NAME = 16  # characters of a source or a person
_NAME = f".{{0,{_LONGEST_NAME}}}"
_MOST_NAMES = 3  # in the clauses after one role


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


# A name may follow one of these, or stand in the next clause.
_ROLE = _any_of(
    # a source
    "(?:本文|文章|内容|资料|信息|消息|稿件|图片|图文|综合)?(?:来源于?|转载[自于]|转自|摘自|出处)",
    # a writer or an editor
    "(?:.{0,6}[报社网]|实习|特约|见习|值班|责任|本文)?(?:作者|记者|通讯员|编辑)",
    "责编|撰稿|供稿|摄影|校对",
)
# A clause that is complete in itself.
_NOTICE = _any_of(
    # the terms of use
    "(?:未经.{0,8})?(?:不得|禁止|请勿|严禁|欢迎)转载",
    "未经(?:授权|许可|允许)|转载请注明(?:出处|来源)|版权所有|版权声明|免责声明",
    "copyright[!-~©]*|©[!-~]*|all|rights|reserved",
    # a press release's heading and its last words
    "新闻稿|欢迎.{0,4}(?:光临|莅临)",
    # the furniture of a web page
    r"(?:返回)?首页|[第共]\d+页|完|正文|点击(?:阅读原文|查看更多|查看原文)",
    # a count of readers
    r"(?:阅读|浏览|点[击阅])[量数次]+\d*|\d+[次人]?(?:阅读|浏览)",
    # when it was published
    r"(?:发[布稿]|更新)(?:时间|日期|于)[\d年月日时分:/|-]*",
    # a link
    r"原文链接|https?|(?://|www\.)[!-~]+",
)
# A clause with a name inside it.
_CREDIT = _any_of(
    rf"{_NAME}(?:[报网社站]讯|快讯|\d日电|报[道导])",
    f"版权归{_NAME}所有",
    f"(?:欢迎|请|扫码|长按)(?:关注|分享|订阅|转发|点赞){_NAME}",
)
# No name has one of these, so the clause says something of its own.
_STATEMENT = _any_of(
    # the small words of a sentence
    "[不没未无非勿已将了是称说]",
    # taking something back
    "取消|撤[回销消下]|作废|废止|更[正改]|勘误|有误|错误|辟谣|虚假|失实",
    # putting something off
    "暂[停缓]|停[止办]|延[期后]|推迟|改[为期到]|过期|失效",
    # reporting or deciding
    "获悉|表示|认为|指出|同意|驳回|反对|否认",
    # an editor's note
    "^[注按]",
)
_SENTENCE = re.compile(f"[^{SENTENCE_ENDS}]+")
_DATE_OR_TIME = re.compile(r"[\d年月日时分:/|.()-]+")
_DAY = re.compile(r"(\d{4})[-/.年]0?(\d\d?)[-/.月]0?(\d\d?)")


def is_boilerplate(edge: str) -> bool:
    """Whether every clause of a header or a footer is a source, a byline, a date or the like.

    A date alone is not boilerplate.
    """
    has_more_than_a_date = False
    for sentence in _SENTENCE.findall(edge):
        names_allowed = 0
        for clause in CLAUSE.findall(sentence):
            if _is_credit(clause) or _NOTICE.fullmatch(clause):
                has_more_than_a_date = True
                names_allowed = 0
            elif _starts_with_a_role(clause):
                has_more_than_a_date = True
                names_allowed = _MOST_NAMES
            elif _DATE_OR_TIME.fullmatch(clause):
                continue
            elif names_allowed and _may_be_a_name(clause):
                names_allowed -= 1
            else:
                return False
    return has_more_than_a_date


def days_named(header: str, footer: str) -> set[tuple[str, str, str]]:
    """Each as its year, month and day."""
    return {*_DAY.findall(header), *_DAY.findall(footer)}


def _is_credit(clause: str) -> bool:
    return bool(_CREDIT.fullmatch(clause)) and not _STATEMENT.search(clause)


def _starts_with_a_role(clause: str) -> bool:
    """With nothing after it but perhaps a name."""
    role = _ROLE.match(clause)
    return role is not None and _may_be_a_name(clause[role.end() :])


def _may_be_a_name(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and not _STATEMENT.search(text)
