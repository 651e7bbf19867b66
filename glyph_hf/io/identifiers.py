"""Finding what identifies a person in a text: ID, phone, card and account numbers, and e-mail.

Where a number could be either, it is taken for an identifier. A number that loses its row still
has a vector, from a hash of its digits.
"""

import re
from collections.abc import Iterator

from glyph_hf.hanzi.numerals import DIGITS

Span = tuple[int, int]

_SPOKEN = f"〇{DIGITS}幺"  # digits as they are read out
_FEWEST_DIGITS = 7  # a local phone number's
_FEWEST_SURE_DIGITS = 9  # a shorter run may be an amount, which only its sentence can show
_MOST_ORDINARY_DIGITS = 20  # as many as 2**64 has
_CONTEXT = 6  # how many characters before a number are looked at
# A quick first pass, since the patterns below are too slow for a whole corpus.
_STRETCH = re.compile(rf"[0-9{_SPOKEN}][-0-9{_SPOKEN}A .()]{{{_FEWEST_DIGITS - 1},}}")
_GAP = "[- .()]{1,3}"
_RUN = re.compile(rf"[0-9]{{{_FEWEST_DIGITS},}}|[{_SPOKEN}]{{{_FEWEST_DIGITS},}}")
_GROUPED = re.compile(
    rf"""(?<![0-9])(?:
        (?:0[0-9]{{1,3}}|(?<=\+)[0-9]{{1,3}})(?:{_GAP}[0-9]{{1,4}})??
            {_GAP}(?:[0-9]{{3,4}}{_GAP}[0-9]{{3,4}}|[0-9]{{6,8}})  # after an area or country code
        | 0[0-9]{{1,3}}(?:{_GAP}[0-9]{{2}}){{2}}{_GAP}[0-9]{{2,4}}  # 0912-34-56-78
        | [0-9]{{3}}-[0-9]{{2}}-[0-9]{{4}}  # a US social security number
        | (?<=[A-Z])[0-9]{{6}}\ ?\(\ ?[0-9A]\ ?\)  # a Hong Kong ID
        | (?P<groups>[0-9]{{3,8}}(?:{_GAP}[0-9]{{3,8}})+)  # a card, or a phone with no code
    )(?![0-9])""",
    re.VERBOSE,
)
_MOBILE = re.compile("09[0-9]{8}|1[3-9][0-9]{9}")
_ROUND = re.compile("[1-9][0-9]{0,2}0{4,12}")
_DATE = re.compile("(1[89]|20)[0-9]{2}(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])")
_YEARS = re.compile("(1[0-9]|20)[0-9]{2}-(1[0-9]|20)[0-9]{2}")
_YEAR_OR_ROUND = re.compile("1[0-9]{3}|20[0-9]{2}|[1-9][0-9]*00|[1-9][0-9]0")
_UNIT = re.compile(" ?[元圓圆塊块萬万億亿人名位戶户件次個个筆笔張张噸吨公米平份字年秒美港股票%]")
_CURRENCY = re.compile("[$¥€£] ?$")
# The end of 電話, 帳號, tel and the like, just before a number.
_NAMED_AS_A_NUMBER = re.compile(
    r"(?:[話话機机線线號号碼码真電电洽]|[撥拨]打|tel|fax|[a-z]$)[ :.(\]]{0,3}$", re.I
)
_DOMAIN = re.compile(r"@ ?[A-Za-z0-9-]+(?: ?\. ?[A-Za-z0-9-]+)*? ?\. ?[A-Za-z]{2}")
_LONGEST_MAILBOX = 64
_MAILBOX_BACKWARDS = re.compile(r" ?[A-Za-z0-9%+]+(?:(?: ?[-._] ?)+[A-Za-z0-9%+]+)*")


def identifier_spans(text: str, fewest_digits: int = _FEWEST_DIGITS) -> Iterator[Span]:
    """Where a normalised text has identifiers. The spans may overlap.

    Of an e-mail address, only the name is one. A plain run of digits needs `fewest_digits`.
    """
    for stretch in _STRETCH.finditer(text):
        for run in _RUN.finditer(text, *stretch.span()):
            is_suspect = len(run[0]) >= fewest_digits or run[0][0] == "0" or _after_a_letter(run)
            if is_suspect and not _is_ordinary(run):
                yield run.span()
        for grouped in _GROUPED.finditer(text, *stretch.span()):
            has_known_form = not grouped["groups"]
            if has_known_form or not _are_ordinary(grouped):
                yield grouped.span()
    yield from _mailbox_spans(text)


def _mailbox_spans(text: str) -> Iterator[Span]:
    """Each is matched backwards from its @, which is far quicker than trying every word."""
    for domain in _DOMAIN.finditer(text):
        end = domain.start()
        before = text[max(end - _LONGEST_MAILBOX, 0) : end]
        if mailbox := _MAILBOX_BACKWARDS.match(before[::-1]):
            yield end - mailbox.end(), end


def is_identifier(word: str) -> bool:
    """Whether a normalised word is one wherever it stands."""
    return any(identifier_spans(word, _FEWEST_SURE_DIGITS))


def _before(number: re.Match[str]) -> str:
    return number.string[max(number.start() - _CONTEXT, 0) : number.start()]


def _after_a_letter(number: re.Match[str]) -> bool:
    return bool(re.search("[A-Za-z]$", _before(number)))


def _is_ordinary(run: re.Match[str]) -> bool:
    """A fraction, a round number, a date, a power of two or an amount."""
    digits = run[0]
    if _MOBILE.fullmatch(digits) or not digits.isascii():
        return False
    is_fraction = re.search(r"[0-9]\.$", _before(run))
    if is_fraction:
        return True
    if _NAMED_AS_A_NUMBER.search(_before(run)):
        return False
    if digits[0] == "0" or len(digits) > _MOST_ORDINARY_DIGITS:
        return False
    if _ROUND.fullmatch(digits) or _DATE.fullmatch(digits):
        return True
    value = int(digits)
    if _is_power_of_two(value) or _is_power_of_two(value + 1):
        return True
    return len(digits) < _FEWEST_SURE_DIGITS and _is_amount(run)


def _is_power_of_two(value: int) -> bool:
    return value.bit_count() == 1


def _is_amount(number: re.Match[str]) -> bool:
    return bool(_UNIT.match(number.string, number.end()) or _CURRENCY.search(_before(number)))


def _are_ordinary(grouped: re.Match[str]) -> bool:
    """A decimal, a range, a list of years, an IP address, or a standard such as GB50016-2014."""
    groups = re.findall("[0-9]+", grouped[0])
    is_decimal = len(groups) == 2 and grouped[0].count(".") == 1
    if sum(map(len, groups)) < _FEWEST_DIGITS or is_decimal or _YEARS.fullmatch(grouped[0]):
        return True
    if _NAMED_AS_A_NUMBER.search(_before(grouped)) and not _after_a_letter(grouped):
        return False
    if len(groups) == 2:
        last = groups[1]
        ends_like_a_phone_number = len(last) == 4 and not _YEAR_OR_ROUND.fullmatch(last)
        return not ends_like_a_phone_number or _is_amount(grouped)
    is_ip_address_or_thousands = max(map(len, groups)) == 3 and "-" not in grouped[0]
    are_distinct = len(set(groups)) == len(groups)
    is_list_of_years = are_distinct and all(map(_YEAR_OR_ROUND.fullmatch, groups))
    return is_ip_address_or_thousands or is_list_of_years
