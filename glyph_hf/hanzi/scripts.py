"""Traditional and simplified writing: telling them apart, and converting by phrase with OpenCC."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from glyph_hf.models.errors import GlyphError

from .characters import spelling_tables
from .jieba_dictionary import dictionary_key, general_dictionary

TRADITIONAL = "traditional"
SIMPLIFIED = "simplified"
SCRIPTS = (TRADITIONAL, SIMPLIFIED)
# Taiwan's character forms, but not its vocabulary: a test set must keep its words.
_OPENCC_CONFIGS = {TRADITIONAL: "s2tw", SIMPLIFIED: "tw2s"}
COUNT_OF_SLIPS = 3  # jieba's dictionary has misspellings too, such as 标志著, with this count
_SENTENCE = re.compile(r"[^。！？\n]+")
# Big5 has these as old characters of their own, but today's text means them as simplified.
_OLD_IN_BIG5 = (
    "万与么价体优儿党厂坏复宁怀怜惊扑据挂异机极构柜栖气洁洒涌淀痒确离种篱网肮胜腊苹荐蚕"
    "虫蜡触赶适并广忏帘岭圣听吨叶"
)


# Model-written. Words with two accepted spellings, whose characters are not variants elsewhere.
VARIANT_WORDS = {
    "身份": "身分", "部份": "部分", "成份": "成分", "過份": "過分", "充份": "充分", "水份": "水分",
    "計畫": "計劃", "規畫": "規劃", "策畫": "策劃", "企畫": "企劃", "甚麼": "什麼", "連絡": "聯絡",
    "賬": "帳", "想象": "想像", "做為": "作為", "反覆": "反復", "答覆": "答復", "週末": "周末",
}  # fmt: skip


def checked_script(script: str | None) -> str | None:
    if script is None:
        return None
    if not isinstance(script, str) or script.lower() not in SCRIPTS:
        raise GlyphError(f"unknown `script` {script!r}; choose from {', '.join(SCRIPTS)}")
    return script.lower()


def other_script(script: str) -> str:
    return SIMPLIFIED if script == TRADITIONAL else TRADITIONAL


@cache
def opencc(config: str) -> Any:
    from opencc import OpenCC

    return OpenCC(config)


@cache
def _only_in() -> dict[str, set[str]]:
    """For each script, the characters that the other never uses."""
    traditional, simplified = spelling_tables()["simplified"]
    not_in_gb2312 = {c for c in traditional if not c.encode("gb2312", "ignore")}
    not_in_big5 = {c for c in simplified if not c.encode("big5", "ignore")}
    return {TRADITIONAL: not_in_gb2312, SIMPLIFIED: not_in_big5 | set(_OLD_IN_BIG5)}


def count_exclusive(script: str, text: str) -> int:
    """How many of the text's characters belong to that script alone."""
    return sum(map(_only_in()[script].__contains__, text))


def script_of(text: str) -> str | None:
    """The script that most of its telling characters belong to, or None if there is none."""
    traditional = count_exclusive(TRADITIONAL, text)
    simplified = count_exclusive(SIMPLIFIED, text)
    if traditional == simplified:
        return None
    return TRADITIONAL if traditional > simplified else SIMPLIFIED


def convert(text: str, script: str) -> str:
    """Converts a text that is wholly in the other script."""
    return opencc(_OPENCC_CONFIGS[script]).convert(text)


def convert_each(words: Sequence[str], script: str) -> list[str]:
    """One call for all the words is several times quicker than a call for each."""
    converted = convert("\n".join(words), script).split("\n")
    if len(converted) != len(words):  # there is none, or one has a line break or a NUL
        return [convert(word, script) for word in words]
    return converted


def convert_mixed(text: str, script: str) -> str:
    """Converts only the sentences that need it, since OpenCC would turn a right 干擾 into 幹擾."""
    other = other_script(script)
    usual = script_of(text)
    strays = _only_in()[other]

    def converted(match: re.Match[str]) -> str:
        sentence = match[0]
        if (script_of(sentence) or usual) == other:
            return convert(sentence, script)
        return "".join(convert(c, script) if c in strays else c for c in sentence)

    return _SENTENCE.sub(converted, text)


def written_in(script: str, words: Sequence[str], usual: str | None = None) -> list[str]:
    """Each word as people write it in `script`.

    A word is left alone if its characters show that it is in that script already. If they show
    neither, as with 后里, it is taken to be in the `usual` script. Where that is not known, a word
    is converted and a single character is not.
    """
    other = other_script(script)
    native = _only_in()[script]
    foreign = _only_in()[other]
    refined = _to_traditional if script == TRADITIONAL else _to_simplified

    def needs_converting(word: str) -> bool:
        if not foreign.isdisjoint(word):
            return True
        if word.isascii() or not native.isdisjoint(word):
            return False
        if usual:
            return usual == other
        return len(word) > 1

    foreign_words = list(filter(needs_converting, words))
    by_opencc = convert_each(foreign_words, script)
    forms = dict(zip(foreign_words, map(refined, foreign_words, by_opencc), strict=True))
    return [forms.get(word, word) for word in words]


def variant_spellings(word: str) -> list[str]:
    """The other accepted spellings of a word in either script, such as 身份證 for 身分證."""
    variants = _variants()
    if not variants.any_spelling.search(word):
        return []
    return [word.replace(spelling, other) for spelling, other in variants.pairs if spelling in word]


class _Variants(NamedTuple):
    pairs: list[tuple[str, str]]  # `VARIANT_WORDS` both ways round, in both scripts
    any_spelling: re.Pattern[str]


@cache
def _variants() -> _Variants:
    traditional = list(VARIANT_WORDS.items())
    traditional += [(usual, variant) for variant, usual in VARIANT_WORDS.items()]
    simplified = [(dictionary_key(first), dictionary_key(second)) for first, second in traditional]
    pairs = list(dict.fromkeys(traditional + simplified))
    return _Variants(pairs, re.compile("|".join(spelling for spelling, _ in pairs)))


def _to_traditional(word: str, converted: str) -> str:
    """A lone character has no phrase to be converted by, so it takes its commonest form."""
    characters, forms = spelling_tables()["lone_forms"]
    if len(word) == 1 and word in characters:
        return forms[characters.index(word)]
    return converted


def _to_simplified(word: str, converted: str) -> str:
    """Where there is a choice, the spelling that jieba's dictionary has seen most often wins.

    OpenCC alone would write 着 for the 著 of 原著, and keep Taiwan's 分 in 身分證.
    """
    choices = [converted, dictionary_key(word), *variant_spellings(converted)]
    if len(set(choices)) == 1:
        return converted
    choices = [choice for choice in choices if not count_exclusive(TRADITIONAL, choice)]
    if len(word) == 1 or len(set(choices)) < 2:
        return converted
    return max(choices, key=_dictionary_count)


def _dictionary_count(word: str) -> int:
    """A word that is as rare as the dictionary's slips ties with one that it lacks."""
    return max(general_dictionary().get(word, 0), COUNT_OF_SLIPS)
