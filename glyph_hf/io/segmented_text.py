"""Sentences whose words are given: CoNLL-U, or text with spaces between the words."""

import re
from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_WORD

from .text_files import FENCE, numbered_lines, plain_suffix

_TOKEN_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_CONLLU_COLUMNS = 10
# Between Han characters, every standard has a word end at about 60% of the places.
_FEWEST_CUTS, _FEWEST_PLACES = 0.15, 20


def read_sentences(path: Path, encoding: str = "utf-8") -> list[list[str]]:
    lines = [(n, line) for n, line in numbered_lines(path, encoding) if not FENCE.match(line)]
    filled = (line for _, line in lines if line.strip() and not line.startswith("#"))
    first = next(filled, "").split("\t")
    looks_like_conllu = len(first) == _CONLLU_COLUMNS and first[0] == "1"
    if plain_suffix(path) in (".conllu", ".conll") or looks_like_conllu:
        sentences = _conllu(path, lines)
    else:
        sentences = [line.split() for _, line in lines]
    if not any(sentences):
        raise GlyphError(f"{path} holds no sentences; give CoNLL-U, or words with spaces between")
    return [sentence for sentence in sentences if sentence]


def read_gold(path: Path, encoding: str = "utf-8") -> list[list[str]]:
    """Sentences to train or score a segmenter on."""
    sentences = read_sentences(path, encoding)
    joins, places = (
        sum(len(run) - 1 for words in sentences for run in HAN_WORD.findall(gap.join(words)))
        for gap in (" ", "")
    )
    if places >= _FEWEST_PLACES and not 0 < joins <= (1 - _FEWEST_CUTS) * places:
        found = "hardly any spaces" if joins else "a space after every character"
        raise GlyphError(
            f"{path} has {found}, so it does not show where words end; put spaces between its "
            "words, as `glyph-hf segment` does, and correct them"
        )
    return sentences


def _conllu(path: Path, lines: list[tuple[int, str]]) -> list[list[str]]:
    sentences: list[list[str]] = [[]]
    for number, line in lines:
        cells = line.strip().split("\t")
        if not line.strip() or line.startswith("#"):
            continue
        whole = len(cells) == _CONLLU_COLUMNS and cells[1].strip()
        if not whole or not _TOKEN_ID.fullmatch(cells[0]):
            raise GlyphError(
                f"{path}, line {number}: expected CoNLL-U's {_CONLLU_COLUMNS} tab-separated "
                "columns, starting with a number and a word"
            )
        if cells[0] == "1":
            sentences.append([])
        if cells[0].isdecimal():  # not a multiword range or an empty node
            sentences[-1] += cells[1].split()
    return sentences
