"""What must stay as it is written, though it stands in prose."""

import re
from collections.abc import Iterator
from functools import cache

from glyph_hf.hanzi.characters import is_common
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.names import PLAIN_SURNAMES, SURNAMES
from glyph_hf.hanzi.numerals import EVERYDAY_NUMERALS
from glyph_hf.models.normalization import HAN, HAN_CHARACTER

KANA = re.compile(r"[\u3041-\u3096\u30a1-\u30fa]")
_IN_ADDRESS = r"[^\s，。；：、！？（）「」『』“”《》<>\"']"
_ADDRESS = re.compile(f"{_IN_ADDRESS}+")
# Chinese has no spaces to say where a name ends, so all that adjoins one of these is kept.
_SIGN_OF_ADDRESS = re.compile(
    "|".join(
        [
            r"\\",  # a Windows path, or TeX
            r"^[.~]*/\w",  # a path from the root, or from here
            rf"[A-Za-z0-9]/[{HAN}]+/|[{HAN}]/[^/]{{1,40}}/[^/]{{0,40}}/|[{HAN}]/[a-z]+/",
            rf"[{HAN}][-_+A-Za-z0-9()]{{0,20}}\.(?i:(?!js\b|net\b|[ilo]\d)[a-z][a-z0-9]{{0,4}})(?![a-z(])",
            rf"[{HAN}]_|_[{HAN}]+_[A-Za-z0-9]|[A-Za-z0-9]_[{HAN}]",
            r"[\w.]@[\w-]+\.\w",  # an e-mail address
        ]
    )
)
_NUMERAL = f"[{EVERYDAY_NUMERALS}]"
_VERBATIM = re.compile(
    "|".join(
        [
            rf"(?:(?<=[A-Za-z])://|(?i:www)\.|@){_IN_ADDRESS}+",  # a URL, or a mention
            r"\[\[[^\[\]]{1,300}\]\]|\[\^[^\[\]]{1,100}\]",  # a wiki link, or a footnote's label
            r"\{\{[^{}]{1,300}\}\}|\{%[^{}]{1,300}%\}",  # a template's
            rf"#[{HAN}]{{1,30}}",  # a tag or an anchor
            rf"[{HAN}]{{1,5}}[·‧•・][{HAN}]{{1,5}}",  # a foreign name, which has no one spelling
            rf"[{HAN}]{{0,6}}{KANA.pattern}+[{HAN}]{{0,6}}",  # Japanese
            rf"第{_NUMERAL}+|{_NUMERAL}{{2,}}",  # a number
        ]
    )
)
# These two are matched in simplified characters.
_TITLES = "先生|女士|小姐|教授|博士|同志|医师|律师|院士|将军|委员|议员|局长|部长|市长|校长"
_NAME_BY_TITLE = re.compile(rf"[{''.join(SURNAMES)}][{HAN}]{{1,2}}(?={_TITLES})")
_NAME_BY_VERB = re.compile(rf"(?<=[叫姓])[{''.join(PLAIN_SURNAMES)}][{HAN}]{{1,2}}")


def verbatim_spans(line: str) -> Iterator[tuple[int, int]]:
    """The start and end of each address, name, number and the like."""
    for address in _ADDRESS.finditer(line):
        if _SIGN_OF_ADDRESS.search(address[0]):
            yield address.span()
    yield from (match.span() for match in _VERBATIM.finditer(line))
    simplified = dictionary_key(line)
    for pattern in (_NAME_BY_TITLE, _NAME_BY_VERB):
        yield from (match.span() for match in pattern.finditer(simplified))


def rare_spans(line: str) -> Iterator[tuple[int, int]]:
    for character in filter(_is_rare, set(line)):
        yield from (match.span() for match in re.finditer(character, line))


@cache
def _is_rare(character: str) -> bool:
    """Nobody types such a character by accident: it is a name's, or an old or foreign form."""
    return bool(HAN_CHARACTER.match(character)) and not is_common(character)
