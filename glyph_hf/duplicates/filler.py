"""A marked text without its greetings, thanks, particles and other words that add nothing."""

import re
from collections.abc import Iterable
from functools import cache

from glyph_hf.hanzi.filler import ASIDES, GREETINGS, OPENERS, PARTICLES, SAME_WORDS, THANKS

from .punctuation import CLAUSE, QUOTE, without_breaks
from .wording import marked

# Words that add nothing in these places.
_PADDING_RULES = {
    "到底 before the rest of a question": "(?:到底|究竟)(?=..)",
    "the 才能 of 怎么才能": "(?:(?<=怎[么样])|(?<=如何))(?:才能|可以|能)(?=..)",
    "the 比较 of 比较好": "比较(?=好)",
    "the 些 of 干了些什么": "(?<=[了点])些(?=什么)",
}
_PADDING = "|".join(_PADDING_RULES.values())
_A_MOMENT = "1下"  # 一下, as it is marked
_EMPTY_WORDS = ("的", "啊")  # wherever they stand as words
_USUAL_WORD = {word: group.split("/")[0] for group in SAME_WORDS for word in group.split("/")}

_CLAUSE_WITH_QUOTE = re.compile(f"({QUOTE}?)({CLAUSE.pattern})")
_LONGEST_QUOTED_WORD = 4  # characters; a quoted 謝謝 is what the text is about
_LEAST_CONTENT = 3  # characters; in a shorter text every one counts


def without_filler(text: str) -> str:
    """Small words that stand for each other, such as 怎样 and 如何, also become one."""
    content = _CLAUSE_WITH_QUOTE.sub(_clause_without_filler, text)
    return content if len(without_breaks(content)) >= _LEAST_CONTENT else text


def roughly_without_filler(text: str) -> str:
    """Quick, and too eager: 酒吧 loses its 吧. It is only for finding pairs to compare."""
    return _rules().possible_filler.sub("", text)


def _clause_without_filler(match: re.Match[str]) -> str:
    import rjieba

    rules = _rules()
    quote, clause = match.groups()
    is_quoted_word = quote and len(clause) <= _LONGEST_QUOTED_WORD
    if is_quoted_word or not rules.possible_filler.search(clause):
        return match[0]
    if rules.only_filler.fullmatch(clause):
        return quote
    words = rjieba.cut(rules.sure_filler.sub("", clause), False)
    while words and words[-1] in rules.particles:
        words.pop()
    content = (_USUAL_WORD.get(word, word) for word in words if word not in _EMPTY_WORDS)
    return quote + "".join(content)


class _Rules:
    """Built on first use, since marking the lists of words loads the tables of characters."""

    def __init__(self) -> None:
        self.particles = set(map(marked, PARTICLES))
        particle = _any_of(PARTICLES)
        opener = _any_of(OPENERS)
        pleasantry = _any_of([*GREETINGS, *THANKS, *ASIDES])

        # A clause of nothing else.
        self.only_filler = re.compile(f"(?:{pleasantry}|{opener}|{particle}|{_A_MOMENT})++")

        # What is filler by its place in a clause, whatever the words around it are.
        opening = f"^{_any_of(GREETINGS)}?{opener}(?!题)"  # but not the 请问 of 请问题
        a_moment = rf"(?<!\d){_A_MOMENT}"  # but not the end of 11下
        closing_thanks = f"(?<![说写读是叫]){_any_of(THANKS)}{particle}?$"  # but not 怎么说谢谢
        self.sure_filler = re.compile(f"{opening}|{a_moment}|{_PADDING}|{closing_thanks}")

        # A clause that has none of this is left as it is, which saves cutting it into words.
        listed = _any_of([*GREETINGS, *THANKS, *OPENERS, *PARTICLES, *ASIDES, *_USUAL_WORD])
        self.possible_filler = re.compile(f"{listed}|{_A_MOMENT}|{_PADDING}|的")


@cache
def _rules() -> _Rules:
    return _Rules()


def _any_of(words: Iterable[str]) -> str:
    """A pattern that matches the longest of the words, as they are marked."""
    longest_first = sorted(map(marked, words), key=len, reverse=True)
    return f"(?:{'|'.join(longest_first)})"
