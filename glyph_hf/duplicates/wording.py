"""A text without what cannot change its meaning, taken off a step at a time."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.filler import ASIDES, GREETINGS, OPENERS, PARTICLES, SAME_WORDS, THANKS
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.numerals import NUMBER, NUMERALS, THOUSANDS_COMMA, in_digits
from glyph_hf.hanzi.scripts import VARIANT_WORDS
from glyph_hf.models.normalization import HAN, LazyTable
from glyph_hf.vectors.text_encoder import batches

# What is left of spaces and punctuation: a comma, an opening quote, a question mark, a full stop,
# a line's end, or another pause.
COMMA, QUOTE, ASK, STOP, LINE_END, PAUSE = "\v", "\t", "\f", "\x1c", "\n", " "
BREAKS = COMMA + QUOTE + ASK + STOP + LINE_END + PAUSE
_BREAK_OF = {",": COMMA, "、": COMMA, "?": ASK, "。": STOP, "!": STOP, "\n": LINE_END}
_BREAK_OF |= dict.fromkeys('「『“‘《"', QUOTE)
_EXPONENT = re.compile("[⁰¹²³⁴-⁹⁻ⁿ](?<=[0-9A-Za-z)].)")  # normalising would make 102 of 10²
_SPACED_NUMERALS = re.compile(rf" (?<=[{NUMERALS}] ) *(?=[{NUMERALS}])")
_PERCENT = re.compile(r"百分之(\d+(?:\.\d+)?)")
_NO_FRACTION = re.compile(r"(?<![\d.])(\d+)\.0+(?![\d.])")
_DASH = re.compile("[~−–—―‐〜]")
_PRIME = re.compile("[’”](?<=[a-z0-9)].)")
_OPERATOR = "[-+*/×÷=<>^%]"
# The marks that say something where they stand. The text is in lower case.
_MEANINGFUL = re.compile(
    rf"""(?=[-.:;*_|#!'",(\[{{)\]}}])(?:
        (?<![a-z]{{2}})-(?=[ $¥]?\.?\d) | (?<=\d)-(?=\w)  # a sign or a range
        | (?<=[a-z])(?<![a-z]{{2}})-(?![a-z]{{2}}) | (?<=[{HAN})])-(?=[\w(])
        | (?<![\w-])--?(?=[a-z])  # a command's option
        | (?<![^\W\d])(?<!\.)\.(?=\d) | (?<=[a-z])\.(?=[a-z]) | (?<=\d)\.\.\.(?=\d)
        | (?<=\d):(?=\d) | (?<=[a-z])\# | (?<=[a-z\d])\|+(?=[a-z\d])
        | _(?=[a-z\d]) | (?<=[a-z\d])_
        | (?<!\*)\*(?!\*) | (?<=[a-z\d])\*\*(?=[a-z\d])  # and not Markdown's bold
        | !(?=[=a-z(]) | (?<=[\d)])! | (?<=[a-z])(?<![a-z]{{2}})!  # not, or a factorial
        | (?<=[a-z\d)])'+ | (?<=\d)"  # a prime, feet or inches
        | (?<=[:;])[()] | (?<=[:;]-)[()]  # a face
        | (?<=\b[不没别]),  # 不，可以
        # Brackets in a formula or in code, or around a figure, as for a loss in accounts.
        | (?<=[a-z\d])[(\[{{](?![{HAN}]) | [(\[{{](?=[-+$¥\ ]*\.?\d[^{HAN}]{{0,40}}?[)\]}}])
        | [(\[{{](?=[^()\[\]{{}}]{{0,40}}?{_OPERATOR}) | (?<={_OPERATOR})[(\[{{)\]}}]
        | [)\]}}](?=\ ?{_OPERATOR}) | (?<=\d)[)\]}}] | (?<=[a-z])[)\]}}](?=[(\[{{a-z\d])
    )""",
    re.VERBOSE,
)
_HIDDEN = 0xF0000  # a meaningful mark waits among the private characters
_HIDING = {point: _HIDDEN + point for point in range(128)}
_STRAIGHT = {"’": "'", "”": '"'}
_BETWEEN_NUMBERS = re.compile(rf"(?<=\d)[{BREAKS}]+(?=\d)")
_CLAUSE = re.compile(rf"({QUOTE}?)([^{BREAKS}]+)")
# Words that add nothing where they stand: 怎么才能, 比较好, 干了些什么.
_PADDING = (
    "(?:到底|究竟)(?=..)|(?:(?<=怎[么样])|(?<=如何))(?:才能|可以|能)(?=..)"
    "|比较(?=好)|(?<=[了点])些(?=什么)"
)
_QUOTED_WORD = 4  # characters; a quoted 謝謝 is what the text is about
_LEAST_CONTENT = 3  # characters; in a shorter text every one counts


def _mark(character: str) -> str:
    if 0 <= ord(character) - _HIDDEN < 128:
        return chr(ord(character) - _HIDDEN)
    if character in _BREAK_OF:
        return _BREAK_OF[character]
    is_break = unicodedata.category(character)[0] in "PZ" or character.isspace()
    return PAUSE if (is_break and character not in "%‰‱&@/\\′§") or character in "|`" else character


_MARKS = LazyTable(_mark)
_SIMPLIFIED = LazyTable(lambda character: dictionary_key(default_segmenter().fold(character)))


def _simplified(text: str) -> str:
    return _SIMPLIFIED.translate(default_segmenter().normalize(text))


@cache
def _variants() -> tuple[re.Pattern[str], dict[str, str]]:
    usual = {_simplified(a): _simplified(b) for a, b in VARIANT_WORDS.items()}
    return re.compile("|".join(usual)), usual


def in_one_script(text: str) -> str:
    pattern, usual = _variants()
    return pattern.sub(lambda word: usual[word[0]], _simplified(_EXPONENT.sub(r"^\g<0>", text)))


def with_digits(text: str) -> str:
    def digits(found: re.Match[str]) -> str:
        number = found[0]
        is_range = len(number) == 2 and not number.isdecimal() and len(in_digits(number) or "") == 2
        unclear = is_range and number.strip("十拾廿卅") == number  # 三四 is three or four
        return number if unclear else in_digits(number) or number

    text = _SPACED_NUMERALS.sub("", THOUSANDS_COMMA.sub("", text))
    return _PERCENT.sub(r"\1%", _NO_FRACTION.sub(r"\1", NUMBER.sub(digits, text)))


def with_breaks(text: str) -> str:
    """Punctuation becomes a break, unless it has a meaning, as in -18, 1/2 and C#."""
    text = _PRIME.sub(lambda mark: _STRAIGHT[mark[0]], _DASH.sub("-", text))
    text = _MEANINGFUL.sub(lambda marks: marks[0].translate(_HIDING), text)
    return _BETWEEN_NUMBERS.sub(f"|{PAUSE}", _MARKS.translate(text))


def closed(text: str) -> str:
    for mark in BREAKS:  # ten times as fast as `translate`
        text = text.replace(mark, "")
    return text


def marked(text: str) -> str:
    return with_breaks(with_digits(in_one_script(text)))


def all_marked(texts: Sequence[str]) -> Iterator[str]:
    """Many at once, which is quicker."""
    for batch in batches(texts):
        yield from marked("\0".join(text.replace("\0", " ") for text in texts[batch])).split("\0")


class _Filler:
    def __init__(self) -> None:
        def any_of(words: list[str]) -> str:
            return "|".join(sorted(map(marked, words), key=len, reverse=True))

        self.same = {word: group.split("/")[0] for group in SAME_WORDS for word in group.split("/")}
        self.particles = set(map(marked, PARTICLES))
        polite, particle = any_of([*GREETINGS, *THANKS, *ASIDES]), any_of(PARTICLES)
        self.whole = re.compile(f"(?:{polite}|{any_of(OPENERS)}|{particle}|1下)++")
        self.around = re.compile(
            f"^(?:{any_of(GREETINGS)})?(?:{any_of(OPENERS)})(?!题)|(?<!\\d)1下"
            f"|{_PADDING}|(?<![说写读是叫])(?:{any_of(THANKS)})(?:{particle})?$"
        )
        words = any_of([*GREETINGS, *THANKS, *OPENERS, *PARTICLES, *ASIDES, *self.same])
        self.anywhere = re.compile(f"{words}|1下|{_PADDING}|的")

    def clause(self, found: re.Match[str]) -> str:
        import rjieba

        quote, clause = found.groups()
        if quote and len(clause) <= _QUOTED_WORD:
            return found[0]
        if not self.anywhere.search(clause):
            return found[0]
        if self.whole.fullmatch(clause):
            return quote
        words = rjieba.cut(self.around.sub("", clause), False)
        while words and words[-1] in self.particles:
            words.pop()
        return quote + "".join(
            self.same.get(word, word) for word in words if word not in ("的", "啊")
        )


@cache
def _filler() -> _Filler:
    return _Filler()


def without_filler(text: str) -> str:
    """Of a marked text. Words such as 怎樣 and 如何 become one."""
    content = _CLAUSE.sub(_filler().clause, text)
    return content if len(closed(content)) >= _LEAST_CONTENT else text


def roughly_without_filler(text: str) -> str:
    """Quick, and too eager: 酒吧 loses its 吧. It is only for finding pairs to compare."""
    return _filler().anywhere.sub("", text)


# Each kind of harmless difference, and the step that takes it away.
STEPS: dict[str, Callable[[str], str]] = {
    "script": in_one_script,
    "number": with_digits,
    "punctuation": with_breaks,
    "filler": without_filler,
}
