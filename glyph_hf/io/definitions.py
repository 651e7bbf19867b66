"""Words with their definitions: a glossary in two columns, or CC-CEDICT."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN
from glyph_hf.models.segmentation import MAX_WORD_LENGTH

from .column_names import WORD_NAME
from .pairs import read_text_pairs
from .rows import has_encoding
from .text_files import FENCE, numbered_lines

_DEFINITION_NAME = (
    "definitions?|gloss(es)?|meaning|description|定[義义]|[釋释][義义]|解[釋释]|[說说]明"
)
_MOST_SENSES = 4
_LINES_THAT_TELL_THE_FORM = 100
# CC-CEDICT as published, and as rows of simplified, traditional and senses.
_PUBLISHED = re.compile(r"(?P<word>\S+) (?P<simplified>\S+) \[+[^\]]*\]+ /(?P<senses>.*)/\s*")
_TABULAR = re.compile(r"(?P<simplified>[^\t]+)\t(?P<word>[^\t]+)\t(?P<senses>[^\t]+)\s*")
# Another word, as in 醫生|医生[yi1 sheng1].
_REFERENCE = rf"([^\s\[\]|(),;]*[{HAN}][^\s\[\]|(),;]*)(?:\|[^\s\[\](),;]+)?(?:\[[^\]]*\])?"
# A sense that only points to another word.
_POINTER = re.compile(rf"(?:\(.*?\) )?(?:[\w ]*variant of|see(?: also)?|same as) {_REFERENCE}$")
_NO_MEANING = re.compile(r"CL:|(?:\w+ )?pr\. |also written|used in |surname \w+$")
# What an idiom says, as against what it means: 畫蛇添足 has nothing to do with snakes.
_LITERAL = re.compile(r"^\(?lit\.\)? .*?(?:; (?=\(?fig\.)|\(idiom\); |$)")
_LABELS = (
    "Tw|PRC|HK|coll\\.|idiom|bound form|literary|loanword|slang|dialect|old|archaic|fig\\.|lit\\."
)
_REMARKS = re.compile(
    rf"\((?:{_LABELS})\)|\([^()]*(?:CL:|pr\.|variant of|abbr\.)[^()]*\)|\babbr\. (?:for|to|of)"
    rf"|^fig\. |{_REFERENCE}|\[[^\]]*\]"
)


class _CedictForm(NamedTuple):
    entry: re.Pattern[str]
    sense_separator: str


_CEDICT_FORMS = (_CedictForm(_PUBLISHED, "/"), _CedictForm(_TABULAR, " / "))


def read_definitions(path: Path, encoding: str = "utf-8") -> dict[str, str]:
    """Each word's definitions, joined. CC-CEDICT's are listed under the traditional spelling."""
    if not has_encoding(path):
        return _glossary_definitions(path, encoding)
    lines = [(number, line) for number, line in numbered_lines(path, encoding) if _is_entry(line)]
    for form in _CEDICT_FORMS:
        if _mostly_fit(lines[:_LINES_THAT_TELL_THE_FORM], form):
            return _cedict_definitions(_cedict_entries(path, lines, form))
    return _glossary_definitions(path, encoding)


def _is_entry(line: str) -> bool:
    return bool(line.strip("\t ")) and not line.startswith("#") and not FENCE.match(line)


def _mostly_fit(lines: Sequence[tuple[int, str]], form: _CedictForm) -> bool:
    """A word's two spellings have one length, which other pairs of columns seldom do."""
    entries = filter(None, (form.entry.fullmatch(line) for _, line in lines))
    fitting = sum(len(entry["word"]) == len(entry["simplified"]) for entry in entries)
    return fitting > len(lines) / 2


def _glossary_definitions(path: Path, encoding: str) -> dict[str, str]:
    senses: dict[str, list[str]] = {}
    for word, definition in read_text_pairs(path, encoding, (WORD_NAME, _DEFINITION_NAME)):
        if len(word) > MAX_WORD_LENGTH:
            raise GlyphError(f"{path}: {word[:12]!r}... is too long; put the words first")
        normalized = _single_spaced(default_segmenter().normalize(word))
        senses.setdefault(normalized, []).append(definition)
    return {word: _single_spaced("; ".join(texts)) for word, texts in senses.items()}


def _cedict_entries(
    path: Path, lines: Iterable[tuple[int, str]], form: _CedictForm
) -> Iterator[tuple[str, list[str]]]:
    """Each word with its senses. The first line may be a header."""
    for number, line in lines:
        if entry := form.entry.fullmatch(line):
            word = default_segmenter().normalize(entry["word"])
            yield word, entry["senses"].split(form.sense_separator)
        elif number > 1:
            raise GlyphError(f"{path}, line {number}: this is not an entry like the others")


def _cedict_definitions(entries: Iterable[tuple[str, list[str]]]) -> dict[str, str]:
    """A word that only points to another gets that one's definition."""
    meanings: dict[str, list[str]] = {}
    targets: dict[str, str] = {}
    for word, senses in entries:
        for sense in map(str.strip, senses):
            if pointer := _POINTER.match(sense):
                targets.setdefault(word, pointer[1])
            elif not _NO_MEANING.match(sense):
                meanings.setdefault(word, []).append(sense)
    definitions = {}
    for word, senses in meanings.items():
        if definition := _definition(senses):
            definitions[word] = definition
    borrowed = {
        word: definitions[target] for word, target in targets.items() if target in definitions
    }
    return borrowed | definitions


def _definition(senses: Iterable[str]) -> str:
    # The spellings are traditional, so Taiwan's plain senses come first.
    ordered = sorted(senses, key=_is_plain_in_taiwan, reverse=True)
    figurative = [_LITERAL.sub("", sense) for sense in ordered]
    distinct = dict.fromkeys(
        filter(None, map(_without_remarks, figurative if any(figurative) else ordered))
    )
    return "; ".join(islice(distinct, _MOST_SENSES))


def _is_plain_in_taiwan(sense: str) -> bool:
    return "(Tw)" in sense and not re.search(r"slang|coll\.|!", sense)


def _without_remarks(sense: str) -> str:
    """Readings, labels and cross-references would make unrelated words alike."""
    return _single_spaced(_REMARKS.sub("", sense).replace("()", "")).strip(",;: ")


def _single_spaced(text: str) -> str:
    return " ".join(text.split())
