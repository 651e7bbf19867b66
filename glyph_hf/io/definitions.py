"""Words with their definitions: a glossary in two columns, or CC-CEDICT."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN
from glyph_hf.models.segmentation import MAX_WORD_LENGTH

from .headers import WORD_NAME
from .pairs import read_text_pairs
from .text_files import FENCE, numbered_lines

_DEFINITION_NAME = (
    "definitions?|gloss(es)?|meaning|description|定[義义]|[釋释][義义]|解[釋释]|[說说]明"
)
_MOST_SENSES = 4
# CC-CEDICT as published, and as rows of simplified, traditional and senses.
_PUBLISHED = re.compile(r"(?P<word>\S+) (?P<simplified>\S+) \[+[^\]]*\]+ /(?P<senses>.*)/\s*")
_TABULAR = re.compile(r"(?P<simplified>[^\t]+)\t(?P<word>[^\t]+)\t(?P<senses>[^\t]+)\s*")
_REFERENCE = rf"([^\s\[\]|(),;]*[{HAN}][^\s\[\]|(),;]*)(?:\|[^\s\[\](),;]+)?(?:\[[^\]]*\])?"
_POINTER = re.compile(rf"(?:\(.*?\) )?(?:[\w ]*variant of|see(?: also)?|same as) {_REFERENCE}$")
_NO_MEANING = re.compile(r"CL:|(?:\w+ )?pr\. |also written|used in |surname \w+$")
_LABELS = (
    "Tw|PRC|HK|coll\\.|idiom|bound form|literary|loanword|slang|dialect|old|archaic|fig\\.|lit\\."
)
_REMARKS = re.compile(
    rf"\((?:{_LABELS})\)|\([^()]*(?:CL:|pr\.|variant of|abbr\.)[^()]*\)|\babbr\. (?:for|to|of)"
    rf"|{_REFERENCE}|\[[^\]]*\]"
)


def read_definitions(path: Path, encoding: str = "utf-8") -> dict[str, str]:
    """Each word's definitions, joined. CC-CEDICT's are listed under the traditional spelling."""
    lines = [(n, line) for n, line in numbered_lines(path, encoding) if line.strip("\t ")]
    lines = [(number, line) for number, line in lines if not (line[0] == "#" or FENCE.match(line))]
    for layout, separator in ((_PUBLISHED, "/"), (_TABULAR, " / ")):
        entries = [layout.fullmatch(line) for _, line in islice(lines, 100)]
        fitting = sum(bool(e and len(e["word"]) == len(e["simplified"])) for e in entries)
        if 2 * fitting > len(entries):
            return _cleaned(_entries(path, lines, layout, separator))
    senses: dict[str, list[str]] = {}
    for word, definition in read_text_pairs(path, encoding, (WORD_NAME, _DEFINITION_NAME)):
        if len(word) > MAX_WORD_LENGTH:
            raise GlyphError(f"{path}: {word[:12]!r}... is too long; put the words first")
        plain = " ".join(default_segmenter().normalize(word).split())
        senses.setdefault(plain, []).append(definition)
    return {word: " ".join("; ".join(listed).split()) for word, listed in senses.items()}


def _entries(
    path: Path, lines: Iterable[tuple[int, str]], layout: re.Pattern[str], separator: str
) -> Iterator[tuple[str, list[str]]]:
    for number, line in lines:
        if entry := layout.fullmatch(line):
            yield default_segmenter().normalize(entry["word"]), entry["senses"].split(separator)
        elif number > 1:
            raise GlyphError(f"{path}, line {number}: this is not an entry like the others")


def _cleaned(entries: Iterable[tuple[str, list[str]]]) -> dict[str, str]:
    """Without readings, labels and cross-references, which would make unrelated words alike."""
    senses: dict[str, list[str]] = {}
    pointers: dict[str, str] = {}
    for word, listed in entries:
        for sense in map(str.strip, listed):
            if pointer := _POINTER.match(sense):
                pointers.setdefault(word, pointer[1])
            elif not _NO_MEANING.match(sense):
                senses.setdefault(word, []).append(sense)
    definitions = {}
    for word, listed in senses.items():
        # The spellings are traditional, so Taiwan's plain senses come first.
        listed.sort(key=lambda s: "(Tw)" not in s or bool(re.search(r"slang|coll\.|!", s)))
        plain = (
            " ".join(_REMARKS.sub("", s).replace("()", "").split()).strip(",;: ") for s in listed
        )
        if text := "; ".join(islice(dict.fromkeys(filter(None, plain)), _MOST_SENSES)):
            definitions[word] = text
    return {w: definitions[to] for w, to in pointers.items() if to in definitions} | definitions
