"""Lines of a dictionary, as jieba, HanLP, pkuseg, LTP and others write them.

A line has a word, and then perhaps its extras: frequencies and part-of-speech tags. A word may
itself end in a number or in letters, as Windows 10 and 維生素 C do, so the file as a whole decides.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN, HAN_CHARACTER
from glyph_hf.models.segmentation import MAX_WORD_LENGTH

from .entry_columns import ColumnName, read_entry_column

_NUMBER = r"\d+(?:\.\d+)?"
_TAG = r"[A-Za-z][A-Za-z_]{0,15}\d{0,2}"
# Any run of frequencies and tags, or a tag behind a slash.
_ANY_EXTRAS = re.compile(rf"(?: (?:{_NUMBER}|{_TAG}))+$|(?<=[{HAN}])/[a-z]{{1,4}}$")
# What jieba itself reads: a frequency, a short lower-case tag, or both.
_JIEBA_EXTRAS = re.compile(rf"(?: {_NUMBER})?(?: [a-z]{{1,4}})?$")
_BOTH_JIEBA_EXTRAS = re.compile(rf" {_NUMBER} [a-z]{{1,4}}$")
_NUMBER_AND_TAG = re.compile(rf" {_NUMBER} {_TAG}$")
# After a Latin word: what cannot be the rest of a phrase, such as the hop of hip hop.
_SURE_EXTRAS = re.compile(rf" {_NUMBER}\b| [a-z]{{1,2}}$| eng$")
# Most of a dictionary's tags are a noun's or a verb's, which the unit in 布洛芬 200 mg is not.
_TAGGED_WORD = re.compile(rf"\S+ \d+ (?:(?P<noun_or_verb>n[rstz]?|nr[tf]g?|vn?|eng)|{_TAG})")
_COUNT = re.compile(r"(?<!\S)\d{1,12}(\.0+|(\.\d+)?[Ee]\+0\d)?(?!\S)")
_THOUSANDS_COMMA = re.compile(r",(?=\d{3})")
_SEPARATOR_BEFORE_COUNT = re.compile(r"(?<=\D) ?[,;|] ?(?=\d+( |,|$))")
_SEVERAL_WORDS = re.compile(f"[{HAN}][ ,;|]+[{HAN}]")
_NUMBER_INSIDE = re.compile(rf"[{HAN}] {_NUMBER} ")


class DictionaryLine(NamedTuple):
    word: str  # normalised
    extras: str  # with the space before them, or with a tab if they were cells of their own

    @property
    def frequency(self) -> int:
        """0 if the line gives none."""
        count = _COUNT.search(_THOUSANDS_COMMA.sub("", self.extras))
        return int(float(count[0])) if count else 0

    @property
    def ends_in_a_number(self) -> bool:
        """Whether a space and a number are all that follows the word."""
        return bool(re.fullmatch(f" {_NUMBER}", self.extras))


def are_tagged_words(lines: Sequence[str]) -> bool:
    """Whether each line has a word, a count and a tag, as in 醫生 12 n."""
    nouns_and_verbs = 0
    for line in lines:
        tagged = _TAGGED_WORD.fullmatch(line)
        if not tagged:
            return False
        if tagged["noun_or_verb"]:
            nouns_and_verbs += 1
    return nouns_and_verbs > len(lines) / 2


def read_dictionary_lines(
    path: Path, encoding: str, column: ColumnName, sheet: str | None = None
) -> list[DictionaryLine]:
    """Each word, with what follows it on its line or in the cells after it."""
    entry_column = read_entry_column(path, encoding, column, comment="# ", sheet=sheet)
    has_header = bool(entry_column.table.names)
    normalize = default_segmenter().normalize
    entries = [(row, _tidied(normalize(text))) for row, text in entry_column.entries()]
    usual_extras = _usual_number_of_extras(text for _, text in entries)
    lines = []
    for row, text in entries:
        later_cells = [] if has_header else row.cells[entry_column.position + 1 :]
        cells_text = normalize(" ".join(str(cell or "") for cell in later_cells)).strip()
        if cells_text or has_header:
            line = DictionaryLine(text, "\t" + cells_text)
        else:
            end = _end_of_word(text, usual_extras)
            line = DictionaryLine(text[:end], text[end:])
        problem = _problem(line, has_later_cells=bool(cells_text), is_chosen=column is not None)
        if problem:
            raise GlyphError(f"{path}, line {row.line}: {problem}")
        lines.append(line)
    return lines


def _tidied(text: str) -> str:
    """A comma before a count becomes a space: in only a few lines, it was not the separator."""
    return _SEPARATOR_BEFORE_COUNT.sub(" ", " ".join(text.split()))


def _usual_number_of_extras(texts: Iterable[str]) -> int:
    """How many follow a Chinese word. It is 0 in a plain list, where at least half have none."""
    lines_with: Counter[int] = Counter()
    for text in filter(HAN_CHARACTER.search, texts):
        extras = _ANY_EXTRAS.search(text)
        lines_with[len(extras[0].split()) if extras else 0] += 1
    if lines_with[0] >= lines_with.total() / 2:
        return 0
    return max(sorted(lines_with), key=lines_with.__getitem__)


def _end_of_word(text: str, usual_extras: int) -> int:
    extras = _ANY_EXTRAS.search(text)
    if not extras:
        return len(text)
    if HAN_CHARACTER.search(text):
        if usual_extras or _NUMBER_AND_TAG.match(extras[0]):
            return extras.start()
        return _start_of(_JIEBA_EXTRAS, text)
    if not usual_extras:
        return _start_of(_BOTH_JIEBA_EXTRAS, text)
    # A Latin word may have spaces in it, so only the usual number of extras is taken off.
    rest_of_word = extras[0].split()[:-usual_extras]
    end = extras.start() + sum(len(part) + 1 for part in rest_of_word)
    return end if _SURE_EXTRAS.search(text[end:]) else len(text)


def _start_of(extras: re.Pattern[str], text: str) -> int:
    match = extras.search(text)
    return match.start() if match else len(text)


def _problem(line: DictionaryLine, has_later_cells: bool, is_chosen: bool) -> str | None:
    """`is_chosen` says that the user named the column, so the cells after it may hold anything."""
    if _SEVERAL_WORDS.search(line.word) or not (is_chosen or line.extras.isascii()):
        return "several words; put one on each line, or pass `column`"
    if not has_later_cells and _NUMBER_INSIDE.search(line.word):
        return "cannot tell where the word ends; put a tab after it"
    if len(line.word) > MAX_WORD_LENGTH:
        return f"a word has at most {MAX_WORD_LENGTH} characters"
    return None
