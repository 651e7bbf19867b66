"""Headings that only their numbers mark: the chapters, articles and clauses of a set of rules."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from glyph_hf.hanzi.numerals import EVERYDAY_NUMERALS, NUMBER, in_digits
from glyph_hf.models.normalization import HAN

from .outlines import Block

NUMBERED_LEVEL = 20  # below any heading that markup or the size of its type makes
_PART, _CHAPTER, _SECTION, _ARTICLE, _CLAUSE = range(NUMBERED_LEVEL, NUMBERED_LEVEL + 5)
_LEVELS = (
    dict.fromkeys("編编篇部", _PART)
    | dict.fromkeys("章回", _CHAPTER)
    | dict.fromkeys("節节", _SECTION)
    | dict.fromkeys("條条", _ARTICLE)
    | dict.fromkeys("款", _CLAUSE)
)
_ORDINAL = rf"[\d{EVERYDAY_NUMERALS}]{{1,9}}"
_LABEL = re.compile(
    rf"""^[^\S\n]*(?P<label>
        第[ ]? (?P<ordinal>{_ORDINAL}) (?:-\d{{1,2}})? [ ]? (?P<unit>[{"".join(_LEVELS)}])
        (?:之{_ORDINAL})?                                   # 第四十七條之一, or 第 47-1 條
      | (?P<dotted>\d{{1,2}}(?:\.\d{{1,3}}){{1,2}}) (?=[.、]?[^\S\n]*[{HAN}《“「【])    # 3.2.1
    )(?P<rest>.*)""",
    re.MULTILINE | re.VERBOSE,
)
CLAUSE_HEADING = re.compile(rf"^第 ?{_ORDINAL} ?款", re.MULTILINE)
CITED_CLAUSE = re.compile(rf"(?<=[條条])(?: ?第 ?{_ORDINAL} ?[款項项目])+")  # 第十六條第三款
_CHAPTER_TITLE = re.compile(r"(?:\s.{0,40}|[^，。；]{0,20})(?<![。，；])")
_CLAUSE_TITLE = re.compile(r"[^，。；：,;:]{0,16}")
# 第一條 with this after it is no part of a sentence, as it is in 第 3 條 SQL.
_SET_APART = re.compile(r"$|[：:【]|\s(?![A-Za-z])")
_SEQUENCE_REACH = 2  # labels, since a wrapped line between two articles may start by citing a third


class _Label(NamedTuple):
    """A number at the start of a line."""

    block: int  # which of the document's blocks has it
    match: re.Match[str]
    level: int
    numbers: tuple[int, ...]

    @property
    def is_whole_line(self) -> bool:
        """Whether all of its line is a heading, as with 第三條 工作時間."""
        title = _CHAPTER_TITLE if self.level < _ARTICLE else _CLAUSE_TITLE
        return bool(title.fullmatch(self.match["rest"].rstrip()))


def with_numbered_headings(blocks: Sequence[Block], marks_chapters: bool = False) -> list[Block]:
    """The blocks, cut at each numbered line, with a heading for it.

    Where the format `marks_chapters` itself, as Markdown does, a line such as 第三章 總則 is a
    heading only in a document that has articles. Elsewhere it is likely an item of a list.
    """
    labels = list(_labels(blocks))
    articles = _genuine([label for label in labels if label.match["unit"] in ("條", "条")])
    clauses = _genuine([label for label in labels if label.match["unit"] == "款"])
    dotted = _genuine([label for label in labels if label.match["dotted"]])
    chosen = articles + clauses + dotted
    if articles or not marks_chapters:
        chosen += [label for label in labels if label.level < _ARTICLE and label.is_whole_line]

    chosen.sort(key=lambda label: (label.block, label.match.start()))
    by_block = {number: list(run) for number, run in groupby(chosen, lambda label: label.block)}
    cut_blocks: list[Block] = []
    for number, block in enumerate(blocks):
        cut_blocks += _cut(block, by_block[number]) if number in by_block else [block]
    return cut_blocks


def _labels(blocks: Sequence[Block]) -> Iterator[_Label]:
    for number, block in enumerate(blocks):
        if block.level or block.is_code or block.header:
            continue
        for match in _LABEL.finditer(block.text):
            if match["dotted"]:
                numbers = tuple(map(int, match["dotted"].split(".")))
                yield _Label(number, match, _CLAUSE + len(numbers), numbers)
                continue
            ordinal = unicodedata.normalize("NFKC", match["ordinal"])
            if NUMBER.fullmatch(ordinal) and (digits := in_digits(ordinal)):
                yield _Label(number, match, _LEVELS[match["unit"]], (int(digits),))


def _genuine(labels: list[_Label]) -> list[_Label]:
    """Those that are set apart or in sequence. 第一條消息 and 1.5 倍 may start any sentence."""
    is_genuine = [
        bool(label.match["unit"] and _SET_APART.match(label.match["rest"])) for label in labels
    ]
    for earlier, label in enumerate(labels):
        for later in range(earlier + 1, min(earlier + _SEQUENCE_REACH + 1, len(labels))):
            if _comes_next(label.numbers, labels[later].numbers):
                is_genuine[earlier] = True
                is_genuine[later] = True
    return [label for label, stays in zip(labels, is_genuine, strict=True) if stays]


def _comes_next(earlier: tuple[int, ...], later: tuple[int, ...]) -> bool:
    """After 3.2 may come 3.2.1, 3.3 or 4.1."""
    if later == (*earlier, 1):
        return True
    for depth, (before, after) in enumerate(zip(earlier, later, strict=False), 1):
        if before != after:
            return after == before + 1 and all(number <= 1 for number in later[depth:])
    return False


def _cut(paragraph: Block, labels: list[_Label]) -> Iterator[Block]:
    line = paragraph.line
    start = 0
    for label in labels:
        above = paragraph.text[start : label.match.start()]
        if above.strip():
            yield Block(line, above.rstrip())
        line += above.count("\n")
        heading = label.match[0] if label.is_whole_line else label.match["label"]
        yield Block(line, " ".join(heading.split()), level=label.level)
        start = label.match.end() if label.is_whole_line else label.match.start()
    if paragraph.text[start:].strip():
        yield Block(line, paragraph.text[start:])
