"""What the parts of speech say of 的, 地 and 得.

Much of the text that the models learned from writes 的 for all three, so they cannot be sure alone.
"""

import re

from .batch import Batch

PARTICLES = "的地得"
# jieba's tags.
_MANNERS = {"a", "ad", "d", "z", "b", "i", "l", "an"}  # adjectives, adverbs and set phrases
_VERBS = {"v", "vd"}
# A degree and one short word that end their clause. With more, it may be 讨论的很多概念.
_COMPLEMENT = re.compile(r"(?:(?:很|非常|十分|太|特别|真|挺|越来越|更加?|比较).{1,2}|不错)了?,")
# Words that a verb must follow, so that what comes between is an adverb.
_BEFORE_A_VERB = ("要", "能", "能够", "会", "可以", "应该", "必须", "请", "想", "如何", "可", "地")
_INTENSIFIERS = "很更最较"


def grammar_wants(batch: Batch, start: int, end: int, meant: str) -> bool:
    """Whether these places hold a 的 that must be this other particle."""
    if batch.symbols[start:end] != "的" or meant not in ("地", "得"):
        return False
    before = batch.words_with(start - 1, start - 1, "")
    after = batch.words_with(end, end, "")
    if after.offset:  # as in 的確
        return False
    if meant == "得":
        return before.tag in _VERBS and bool(_COMPLEMENT.match(batch.symbols, end))
    if before.tag not in _MANNERS or after.tag not in _VERBS:
        return False
    earlier = batch.symbols[batch.span_of_piece(start).start : start - 1 - before.offset]
    return earlier.rstrip(_INTENSIFIERS).endswith(_BEFORE_A_VERB)
