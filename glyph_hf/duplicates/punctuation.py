"""Spaces and punctuation become a few kinds of break, unless a mark means something there."""

import re
import unicodedata

from glyph_hf.models.normalization import HAN, LazyTable

# Each kind of break is written as a blank character.
COMMA = "\v"
QUOTE = "\t"  # an opening one
ASK = "\f"
STOP = "\x1c"
LINE_END = "\n"
PAUSE = " "  # any other
BREAKS = COMMA + QUOTE + ASK + STOP + LINE_END + PAUSE
SENTENCE_ENDS = ASK + STOP + LINE_END
CLAUSE = re.compile(f"[^{BREAKS}]+")

_BREAK_OF_MARK = {
    **dict.fromkeys(",、", COMMA),
    **dict.fromkeys('「『“‘《"', QUOTE),
    "?": ASK,
    **dict.fromkeys("。!", STOP),
    "\n": LINE_END,
}
_ALWAYS_MEANINGFUL = "%‰‱&@/\\′§"  # though Unicode counts them as punctuation
_MARKUP = "|`"  # Markdown's, which Unicode counts as symbols

_OPERATOR = "[-+*/×÷=<>^%]"
_OPENING = r"[(\[{]"
_CLOSING = r"[)\]}]"
_BRACKET = r"[(\[{)\]}]"
_NOT_AFTER_A_WORD = "(?<![a-z]{2})"
_AFTER_A_LONE_LETTER = f"(?<=[a-z]){_NOT_AFTER_A_WORD}"

# Where a mark means something. Each rule matches the mark alone, in a text in lower case.
# They are tried in this order.
_MEANINGFUL_MARKS = {
    "a minus sign, as in -18": rf"{_NOT_AFTER_A_WORD}-(?=[ $¥]?\.?\d)",
    "a range, as in 1-2": r"(?<=\d)-(?=\w)",
    "a dash after a lone letter, as in O-": _AFTER_A_LONE_LETTER + "-(?![a-z]{2})",
    "a subtraction, as in 單價-折扣": rf"(?<=[{HAN})])-(?=[\w(])",
    "a command's option, as in ls -l": r"(?<![\w-])--?(?=[a-z])",
    "a decimal point": r"(?<![^\W\d])(?<!\.)\.(?=\d)",
    "a dot in a name, as in t.cn": r"(?<=[a-z])\.(?=[a-z])",
    "a series, as in 1...9": r"(?<=\d)\.\.\.(?=\d)",
    "a time or a ratio, as in 3:20": r"(?<=\d):(?=\d)",
    "a sharp, as in C#": "(?<=[a-z])#",
    "a bar in code, as in a||b": r"(?<=[a-z\d])\|+(?=[a-z\d])",
    "an underscore before a name": r"_(?=[a-z\d])",
    "an underscore after a name": r"(?<=[a-z\d])_",
    "a lone star, which is not Markdown's bold": r"(?<!\*)\*(?!\*)",
    "a power, as in 2**8": r"(?<=[a-z\d])\*\*(?=[a-z\d])",
    "a negation, as in != and !x": "!(?=[=a-z(])",
    "the factorial of a number": r"(?<=[\d)])!",
    "the factorial of a letter": f"{_AFTER_A_LONE_LETTER}!",
    "a prime or feet, as in f'": r"(?<=[a-z\d)])'+",
    "inches": r'(?<=\d)"',
    "a face, as in :)": "(?<=[:;])[()]",
    "a face with a nose": "(?<=[:;]-)[()]",
    "a comma after a lone no, as in 不，可以": r"(?<=\b[不没别]),",
    "a bracket that opens a call, as in f(x)": rf"(?<=[a-z\d]){_OPENING}(?![{HAN}])",
    "a bracket that opens a figure, as for a loss of (500)": (
        rf"{_OPENING}(?=[-+$¥ ]*\.?\d[^{HAN}]{{0,40}}?{_CLOSING})"
    ),
    "a bracket that opens a formula": rf"{_OPENING}(?=[^()\[\]{{}}]{{0,40}}?{_OPERATOR})",
    "a bracket after an operator": f"(?<={_OPERATOR}){_BRACKET}",
    "a closing bracket before an operator": f"{_CLOSING}(?= ?{_OPERATOR})",
    "a closing bracket after a digit": rf"(?<=\d){_CLOSING}",
    "a closing bracket inside code, as in a[i][j]": rf"(?<=[a-z]){_CLOSING}(?=[(\[{{a-z\d])",
}
# Every rule starts at one of these marks. Looking for them first is far quicker.
_AT_A_MARK = r"""(?=[-.:;*_|#!'",(\[{)\]}])"""
_MEANINGFUL_MARK = re.compile(f"{_AT_A_MARK}(?:{'|'.join(_MEANINGFUL_MARKS.values())})")

_DASH = re.compile("[~−–—―‐〜]")
_CURLY_PRIME = re.compile("[’”](?<=[a-z0-9)].)")
_STRAIGHT_PRIME = {"’": "'", "”": '"'}
_BREAK_BETWEEN_NUMBERS = re.compile(rf"(?<=\d)[{BREAKS}]+(?=\d)")

# While the other marks become breaks, a meaningful one hides among the private characters.
_FIRST_HIDDEN = 0xF0000
_HIDING = {point: _FIRST_HIDDEN + point for point in range(128)}
_REVEALED = {chr(hidden): chr(point) for point, hidden in _HIDING.items()}


def with_breaks(text: str) -> str:
    """Punctuation becomes a break, unless it has a meaning, as in -18, 1/2 and C#."""
    text = _DASH.sub("-", text)
    text = _CURLY_PRIME.sub(lambda prime: _STRAIGHT_PRIME[prime[0]], text)
    text = _MEANINGFUL_MARK.sub(lambda marks: marks[0].translate(_HIDING), text)
    text = _AS_BREAKS.translate(text)
    # A bar keeps two numbers apart even once the breaks are gone: 1、2 is not 12.
    return _BREAK_BETWEEN_NUMBERS.sub(f"|{PAUSE}", text)


def without_breaks(text: str) -> str:
    for mark in BREAKS:  # ten times as fast as `translate`
        text = text.replace(mark, "")
    return text


def _as_break(character: str) -> str:
    if character in _REVEALED:
        return _REVEALED[character]
    if character in _BREAK_OF_MARK:
        return _BREAK_OF_MARK[character]
    if character in _ALWAYS_MEANINGFUL:
        return character
    is_punctuation_or_space = unicodedata.category(character)[0] in "PZ" or character.isspace()
    return PAUSE if is_punctuation_or_space or character in _MARKUP else character


_AS_BREAKS = LazyTable(_as_break)
