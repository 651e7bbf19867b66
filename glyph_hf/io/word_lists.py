"""Lists of entries, and dictionaries as jieba, HanLP, pkuseg, LTP and others write them."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, Generic, TypeVar

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN, HAN_CHARACTER, HAN_WORD
from glyph_hf.models.segmentation import MAX_WORD_LENGTH
from glyph_hf.support.options import PathName
from glyph_hf.support.progress import logger

from .columns import Table, read_table
from .headers import WORD_NAME, Column, find_header
from .in_memory import each_text, is_null
from .rows import DELIMITED_SUFFIXES, Row
from .sources import EMPTY_ROWS, no_column, report_skipped
from .text_files import WrongEncodingError, plain_suffix

_NUMBER = r"\d+(?:\.\d+)?"
_TAG = r"[A-Za-z][A-Za-z_]{0,15}\d{0,2}"
# After a word: any run of frequencies and tags, or a tag behind a slash.
_EXTRAS = re.compile(rf"(?: (?:{_NUMBER}|{_TAG}))+$|(?<=[{HAN}])/[a-z]{{1,4}}$")
# What jieba itself reads: a frequency, a short lower-case tag, or both.
_JIEBA_EXTRAS = re.compile(rf"(?: {_NUMBER})?(?: [a-z]{{1,4}})?$")
_FULL_EXTRAS = re.compile(rf" {_NUMBER} [a-z]{{1,4}}$")
# Most of a dictionary's tags are a noun's or a verb's, which the unit in 布洛芬 200 mg is not.
_TAGGED_WORD = re.compile(rf"\S+ \d+ (?:(?P<usual>n[rstz]?|nr[tf]g?|vn?|eng)|{_TAG})")
_COUNT = re.compile(r"(?<!\S)\d{1,12}(\.0+|(\.\d+)?[Ee]\+0\d)?(?!\S)")
_ENTRY = Column(rf"{WORD_NAME}|names?|entry|entries|名[稱称]|品名")
_ENTRY_BY_ITS_ENDING = Column(r".*[ _]name|.{1,8}(名[稱称]?|全[稱称])")
ColumnName = str | int | None
WordList = Iterable[str] | str | Path
_Index = TypeVar("_Index")


def _read_list(path: Path, encoding: str, column: ColumnName, **layout: Any) -> tuple[Table, int]:
    """The table, and which column holds its entries."""
    numbered = column is not None and str(column).isdecimal()
    wanted = _ENTRY if column is None or numbered else Column(re.escape(str(column).strip()))
    alone = wanted is not _ENTRY or plain_suffix(path) in DELIMITED_SUFFIXES
    finding = partial(find_header, columns=[wanted], alone=alone)
    table = read_table(path, [wanted], encoding, find_header=finding, **layout)
    if not table.width:
        raise GlyphError(f"{path} has no entries; put one on each line")
    header = table.names or ()
    choices = header or [str(number + 1) for number in range(table.width)]
    if column is not None:
        found = Column(re.escape(str(column).strip())).positions(header)
        if found:
            table.check_named_once(found[0])
        found += [int(column) - 1] if numbered and 0 < int(column) <= table.width else []
        if not found:
            raise no_column(path, str(column), choices, "column")
        return table, found[0]
    found = [*_ENTRY.positions(header), *_ENTRY_BY_ITS_ENDING.positions(header)]
    if found:
        table.check_named_once(found[0])
    position = found[0] if found else 0
    if table.holds_ids(position):
        raise GlyphError(
            f"{path} starts with a column of ids; head the one to read with the word name, "
            f"or pass `column` with one of {', '.join(choices[:30])}"
        )
    if table.width > 1:
        logger.info("%s: reading the column %s of %d", path.name, choices[position], table.width)
    return table, position


def _entries(table: Table, position: int) -> list[tuple[Row, str]]:
    """The column's texts with their rows. A JSON cell may hold a list of them."""
    entries, empty = list[tuple[Row, str]](), 0
    for row in table.rows:
        texts = table.cell(row, [position], many=True)
        entries += [(row, text) for text in texts]
        empty += not texts
    if not entries:
        raise GlyphError(f"{table.path} has no entries; put one on each line")
    if empty:
        report_skipped({f"{EMPTY_ROWS} in {table.path.name}": empty})
    return entries


class EntryTable:
    """Names of any length, as they are written, with the rest of their rows."""

    def __init__(self, table: Table, position: int) -> None:
        found = _entries(table, position)
        self.entries, self._rows = [entry for _, entry in found], [row for row, _ in found]
        names = table.names or [""] * table.width
        self._others = {}
        for at, name in enumerate(names):
            if at != position:  # a column with no name, or with another's, goes by its number
                self._others[name if name and names.count(name) == 1 else str(at + 1)] = at
        self.other_names = list(self._others)

    def other_cells(self, number: int) -> dict[str, Any]:
        cells = ((name, self._rows[number].cells[at]) for name, at in self._others.items())
        return {name: cell.strip() if isinstance(cell, str) else cell for name, cell in cells}


def read_entry_table(path: Path, encoding: str = "utf-8", column: ColumnName = None) -> EntryTable:
    """A number at the end of an entry is part of it."""
    # In plain text, commas belong to the entries unless a header or `column` says otherwise.
    is_table = column is not None or plain_suffix(path) in DELIMITED_SUFFIXES
    table = EntryTable(
        *_read_list(path, encoding, column, separators="\t;,|" if is_table else "\t")
    )
    entries = table.entries
    numbers = [re.match(r"\d+(?=[,;|][^\d\s]|[,;|] \D)", entry) for entry in entries[:100]]
    if not is_table and len(entries) > 1 and all(numbers):
        _read_list(path, encoding, column)  # which refuses a first column of ids
    tagged = list(takewhile(bool, map(_TAGGED_WORD.fullmatch, entries)))
    if len(tagged) == len(entries) < 2 * sum(bool(word and word["usual"]) for word in tagged):
        logger.info("%s is read as a dictionary of words, counts and tags", path.name)
        table.entries = [entry.split()[0] for entry in entries]
    return table


def read_entries(path: Path, encoding: str = "utf-8", column: ColumnName = None) -> list[str]:
    return read_entry_table(path, encoding, column).entries


class LastList(Generic[_Index]):
    """Indexes a caller's `words`, and keeps the last index, since one list serves many calls."""

    def __init__(self, index: Callable[[list[str]], _Index]) -> None:
        self._index = index
        self._last: tuple[object, _Index] | None = None

    def __call__(self, words: WordList, column: ColumnName = None) -> _Index:
        key: object
        if isinstance(words, str | os.PathLike):
            status = os.stat(words) if os.path.isfile(words) else None
            key = (os.path.abspath(words), column, status and (status.st_mtime_ns, status.st_size))
        else:
            texts: Any = words if isinstance(words, list) else list(each_text(words, "words"))
            key = words = texts
        if (last := self._last) is None or last[0] != key:
            given = words if isinstance(words, list) else read_entries(Path(words), column=column)
            given = [entry for entry in given if not is_null(entry)]
            if odd := [entry for entry in given if not isinstance(entry, str)]:
                raise GlyphError(f"`words` holds {odd[0]!r:.40}, and an entry is a string")
            listed = [entry for entry in dict.fromkeys(given) if entry.strip()]
            last = self._last = list(key) if isinstance(key, list) else key, self._index(listed)
        return last[1]


def _split_extras(line: str, usual: int) -> tuple[str, str]:
    """A line's word, and the frequencies and tags after it. Most lines have `usual` of those."""
    extras = _EXTRAS.search(line)
    if not extras:
        return line, ""
    chinese = HAN_CHARACTER.search(line)
    if usual:  # a dictionary, whose Latin words may have spaces in them
        surplus = 0 if chinese else max(0, len(extras[0].split()) - usual)
        start = extras.start() + sum(len(part) + 1 for part in extras[0].split()[:surplus])
        if not chinese and not re.search(rf" {_NUMBER}\b| [a-z]{{1,2}}$| eng$", line[start:]):
            return line, ""
    else:  # a plain list, which may hold hip hop, Windows 10 and 維生素 C
        found = _FULL_EXTRAS.search(line) or (chinese and _JIEBA_EXTRAS.search(line))
        start = found.start() if found else len(line)
        if chinese and re.match(rf" {_NUMBER} {_TAG}$", extras[0]):
            start = extras.start()
    return line[:start], line[start:]


def _dictionary_rows(path: Path, encoding: str, column: ColumnName) -> list[tuple[str, str]]:
    """Each word, normalised, with what follows it on its line or in the cells after it."""
    table, position = _read_list(path, encoding, column, comment="# ")
    normalize = default_segmenter().normalize
    texts = [
        (row.line, " ".join(normalize(text).split())) for row, text in _entries(table, position)
    ]
    # Only a few of a file's lines may have a comma before their count.
    texts = [(line, re.sub(r"(?<=\D) ?[,;|] ?(?=\d+( |,|$))", " ", text)) for line, text in texts]
    others = {} if table.names else {row.line: row.cells[position + 1 :] for row in table.rows}
    extras_found = (_EXTRAS.search(text) for _, text in texts if HAN_CHARACTER.search(text))
    widths = Counter(len(found[0].split()) if found else 0 for found in extras_found)
    usual = max(sorted(widths), key=widths.__getitem__) if 2 * widths[0] < widths.total() else 0
    rows = []
    for line, text in texts:
        cells = normalize(" ".join(str(cell or "") for cell in others.get(line, ()))).strip()
        word, extras = (text, "\t" + cells) if cells or table.names else _split_extras(text, usual)
        problem = None
        if (column is None and not extras.isascii()) or re.search(f"[{HAN}][ ,;|]+[{HAN}]", word):
            problem = "several words; put one on each line, or pass `column`"
        elif not cells and re.search(rf"[{HAN}] {_NUMBER} ", word):
            problem = "cannot tell where the word ends; put a tab after it"
        elif len(word) > MAX_WORD_LENGTH:
            problem = f"a word has at most {MAX_WORD_LENGTH} characters"
        if problem:
            raise GlyphError(f"{path}, line {line}: {problem}")
        rows.append((word, extras))
    return rows


def read_dictionary(path: PathName, encoding: str = "utf-8") -> dict[str, int]:
    """Words for a segmenter, each with its frequency or 0."""
    words: dict[str, int] = {}
    for word, extras in _dictionary_rows(Path(path), encoding, None):
        count = _COUNT.search(re.sub(r",(?=\d{3})", "", extras))
        words[word] = max(words.get(word, 0), int(float(count[0])) if count else 0)
    return words


def read_words(path: PathName, encoding: str = "utf-8", column: ColumnName = None) -> list[str]:
    """Words to look up. A number after a space is part of its word, as in iPhone 16.

    The exception is what `discover` prints: different Chinese words that all have one.
    """
    rows = _dictionary_rows(Path(path), encoding, column)
    numbered = [bool(re.fullmatch(f" {_NUMBER}", extras)) for _, extras in rows]
    words = list(dict(rows))
    if all(numbered) and len(words) == len(rows) and all(map(HAN_WORD.fullmatch, words)):
        logger.info("%s is read as words with their counts", Path(path).name)
        return words
    whole = (word + extras * kept for (word, extras), kept in zip(rows, numbered, strict=True))
    return list(dict.fromkeys(whole))


def in_either_encoding(read: Callable[[str], _Index], encoding: str) -> _Index:
    """A list beside a text may be in UTF-8 whatever the text's `encoding` is."""
    try:
        return read("utf-8")
    except WrongEncodingError:
        return read(encoding)


def listed_words(path: PathName | None, encoding: str) -> dict[str, int]:
    return {} if path is None else in_either_encoding(partial(read_dictionary, path), encoding)
