"""Sentences whose words are given: CoNLL-U, or text with spaces between the words."""

import re
from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_WORD

from .text_files import FENCE, numbered_lines, plain_suffix

_TOKEN_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_CONLLU_COLUMNS = 10
# Between Han characters, every standard has a word end at about 60% of the places.
_LEAST_SHARE_CUT = 0.15
_FEWEST_PLACES = 20  # fewer show nothing


def read_sentences(path: Path, encoding: str = "utf-8") -> list[list[str]]:
    every_line = numbered_lines(path, encoding)
    lines = [(number, line) for number, line in every_line if not FENCE.match(line)]
    if plain_suffix(path) in (".conllu", ".conll") or _looks_like_conllu(lines):
        sentences = _conllu(path, lines)
    else:
        sentences = [line.split() for _, line in lines]
    if not any(sentences):
        raise GlyphError(f"{path} holds no sentences; give CoNLL-U, or words with spaces between")
    return [sentence for sentence in sentences if sentence]


def read_gold(path: Path, encoding: str = "utf-8") -> list[list[str]]:
    """Sentences to train or score a segmenter on."""
    sentences = read_sentences(path, encoding)
    places = sum(_places_between_han("".join(words)) for words in sentences)
    uncut = sum(_places_between_han(" ".join(words)) for words in sentences)
    if places >= _FEWEST_PLACES and not 0 < uncut <= (1 - _LEAST_SHARE_CUT) * places:
        problem = "hardly any spaces" if uncut else "a space after every character"
        raise GlyphError(
            f"{path} has {problem}, so it does not show where words end; put spaces between its "
            "words, as `glyph-hf segment` does, and correct them"
        )
    return sentences


def _places_between_han(text: str) -> int:
    return sum(len(run) - 1 for run in HAN_WORD.findall(text))


def _is_token_line(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


def _looks_like_conllu(lines: list[tuple[int, str]]) -> bool:
    first = next((line for _, line in lines if _is_token_line(line)), "")
    cells = first.split("\t")
    return len(cells) == _CONLLU_COLUMNS and cells[0] == "1"


def _conllu(path: Path, lines: list[tuple[int, str]]) -> list[list[str]]:
    sentences: list[list[str]] = [[]]
    for number, line in lines:
        if not _is_token_line(line):
            continue
        cells = line.strip().split("\t")
        is_whole = len(cells) == _CONLLU_COLUMNS and cells[1].strip()
        if not is_whole or not _TOKEN_ID.fullmatch(cells[0]):
            raise GlyphError(
                f"{path}, line {number}: expected CoNLL-U's {_CONLLU_COLUMNS} tab-separated "
                "columns, starting with a number and a word"
            )
        token_id, word = cells[:2]
        if token_id == "1":
            sentences.append([])
        if token_id.isdecimal():  # not a multiword range or an empty node
            sentences[-1] += word.split()
    return sentences
