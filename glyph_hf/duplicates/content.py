"""What a text says, and how it is divided into clauses and questions."""

import re
from itertools import accumulate

from glyph_hf.hanzi.filler import INTERROGATIVES
from glyph_hf.models.lazy import lazy

from .filler import without_filler
from .punctuation import ASK, COMMA, SENTENCE_ENDS, STOP, without_breaks

_QUESTION = re.compile(f"(?<![^{SENTENCE_ENDS}])[^{SENTENCE_ENDS}]++(?={ASK})")
_YES_OR_NO = r"(.)[不没]\1|是否|还是"  # 要不要, 有没有
_HOW_OR_WHAT = "[怎咋啥呢]|多[大长高远]"
_INTERROGATIVE = re.compile("|".join([*INTERROGATIVES, _YES_OR_NO, _HOW_OR_WHAT]))
_PAUSE = re.compile(f"[{COMMA}{STOP}{ASK}]")


class Content:
    """`text` has neither filler nor breaks. Every position here is one in `text`."""

    def __init__(self, marked: str) -> None:
        self.with_filler = marked
        self._with_breaks = without_filler(marked)
        self.text = without_breaks(self._with_breaks)

    @lazy
    def bare_questions(self) -> int:
        """How many sentences are questions only by their question mark."""
        questions = filter(without_breaks, _QUESTION.findall(self.with_filler))
        return sum(not _INTERROGATIVE.search(question) for question in questions)

    @lazy
    def pauses(self) -> set[int]:
        """Where a comma or the end of a sentence stands."""
        parts = _PAUSE.split(self._with_breaks)
        return set(accumulate(len(without_breaks(part)) for part in parts))
