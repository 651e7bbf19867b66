"""What the kernels need to know of each character, under one model's text rules."""

import sys
from typing import NamedTuple

import numpy as np

from glyph_hf.models.cutters import as_jieba_knows_it
from glyph_hf.models.normalization import HAN_CHARACTER, UNIFIED_IDEOGRAPHS, code_points
from glyph_hf.models.segmentation import RUN_CHARACTER, Segmenter

# A character's flags.
MET = 1  # the others have been worked out
HAN = 2
MAKES_A_WORD = 4  # any token that has it counts as a word
SPACE = 8
IN_RUN = 16  # of the kind that is cut short when it is very long
STARTS_WHOLE_WORD = 32
FOLDS_TO_SEVERAL = 64  # as ß does


class Characters(NamedTuple):
    """Each array has an item for each code point."""

    flags: np.ndarray
    jieba_forms: np.ndarray  # what it is looked up as in jieba's dictionary
    folded: np.ndarray


class CharacterFacts:
    """Works out each character when it first meets it. The common ideographs are all alike."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._simplified = dict(zip(*segmenter.rules.simplified, strict=True))
        self._initials = {word[0] for word in segmenter.whole_words}
        size = sys.maxunicode + 1
        self.tables = Characters(
            flags=np.zeros(size, np.uint8),
            jieba_forms=np.zeros(size, np.uint32),
            folded=np.zeros(size, np.uint32),
        )
        self._add_ideographs()

    def _add_ideographs(self) -> None:
        rules = self._segmenter.rules
        flags, jieba_forms, folded = self.tables
        for table, (characters, forms) in (
            (jieba_forms, rules.simplified),
            (folded, rules.variants),
        ):
            table[UNIFIED_IDEOGRAPHS] = UNIFIED_IDEOGRAPHS
            table[code_points(characters)] = code_points(forms)
        flags[UNIFIED_IDEOGRAPHS] = self._flags(chr(UNIFIED_IDEOGRAPHS[0])) & ~STARTS_WHOLE_WORD
        flags[code_points("".join(self._initials))] = 0  # to be worked out singly

    def meet(self, points: np.ndarray) -> None:
        """Fill the tables for these code points. Several threads may do so at once."""
        flags, jieba_forms, folded = self.tables
        for point in set(points[flags.take(points) == 0].tolist()):
            character = chr(point)
            jieba_forms[point] = ord(as_jieba_knows_it(character, self._simplified))
            folded[point] = ord(self._segmenter.fold(character)[0])
            flags[point] = self._flags(character)  # last, since it says that the rest is there

    def _flags(self, character: str) -> int:
        segmenter = self._segmenter
        holds = {
            MET: True,
            HAN: HAN_CHARACTER.match(character),
            MAKES_A_WORD: segmenter.makes_a_word(character),
            SPACE: character.isspace(),
            IN_RUN: RUN_CHARACTER.match(character),
            STARTS_WHOLE_WORD: character in self._initials,
            FOLDS_TO_SEVERAL: len(segmenter.fold(character)) > 1,
        }
        return sum(flag for flag, is_true in holds.items() if is_true)
