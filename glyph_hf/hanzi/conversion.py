"""Traditional and simplified characters: telling them apart, and converting with OpenCC."""

import re
from functools import cache
from typing import Any

from .tables import text_rules

SCRIPTS = ("traditional", "simplified")
# Taiwan's character forms, but not its vocabulary: a test set must keep its words.
_OPENCC_CONFIGS = {"traditional": "s2tw", "simplified": "tw2s"}
_SENTENCE = re.compile(r"[^。！？\n]+")
# Big5 has these as old characters of their own, but today's text means them as simplified.
_OLD_IN_BIG5 = (
    "万与么价体优儿党厂坏复宁怀怜惊扑据挂异机极构柜栖气洁洒涌淀痒确离种篱网肮胜腊苹荐蚕"
    "虫蜡触赶适并广忏帘岭圣听吨叶"
)


@cache
def opencc(config: str) -> Any:
    from opencc import OpenCC

    return OpenCC(config)


@cache
def _only_in() -> dict[str, re.Pattern[str]]:
    """For each script, the characters that the other never uses."""
    traditional, simplified = text_rules().simplified
    only = {
        "traditional": {c for c in traditional if not c.encode("gb2312", "ignore")},
        "simplified": {c for c in simplified if not c.encode("big5", "ignore")} | set(_OLD_IN_BIG5),
    }
    return {script: re.compile(f"[{''.join(sorted(found))}]") for script, found in only.items()}


def marks_of(script: str, text: str) -> int:
    """How many of the text's characters belong to that script alone."""
    return len(_only_in()[script].findall(text))


def script_of(text: str) -> str | None:
    """None if both scripts spell it so."""
    traditional, simplified = (marks_of(script, text) for script in SCRIPTS)
    return None if traditional == simplified else SCRIPTS[simplified > traditional]


def convert(text: str, script: str) -> str:
    """A text that is all in the other script."""
    return opencc(_OPENCC_CONFIGS[script]).convert(text)


def convert_mixed(text: str, script: str) -> str:
    """Leaves alone what is in `script` already, where OpenCC would write 幹擾 for 干擾."""
    other = SCRIPTS[script == SCRIPTS[0]]
    usual = script_of(text)

    def converted(match: re.Match[str]) -> str:
        sentence = match[0]
        if (script_of(sentence) or usual) == other:
            return convert(sentence, script)
        return _only_in()[other].sub(lambda stray: convert(stray[0], script), sentence)

    return _SENTENCE.sub(converted, text)
