"""What the dictionary says of the word that each edit makes, and of the one that it breaks."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.names import COUNTRY_CHARACTERS, PERSON_TAGS, PLACE_TAG, PLAIN_SURNAMES
from glyph_hf.hanzi.scripts import variant_spellings
from glyph_hf.spelling.language.word_paths import (
    NAME_TAGS,
    UNKNOWN_NAME,
    WordPath,
    dictionary_words,
    familiarity,
)

from .batch import Batch
from .candidates import Candidates, Kind
from .evidence import Evidence
from .own_terms import change_a_term
from .particles import grammar_wants
from .reading import Reading

_TAGS_SAID_TWICE = ("a", "z", "m", "q", "o", "e", "y")  # adjectives, measures and sounds
_VARIANT_REACH = 2  # symbols on either side of an edit, that hold any variant word it is in
# Model-written. Dictionaries and editors differ on these, though they are not one word to a model.
_ACCEPTED = """
叫作/叫做 当作/当做 看作/看做 称作/称做 用作/用做 化作/化做 作出/做出 作好/做好 作了/做了
作法/做法 结点/节点 上边/上面 下边/下面 里边/里面 前边/前面 后边/后面 年青/年轻 无须/无需
须要/需要 连结/联结 连接/联接 连结/连接 启航/起航 形态/型态 纪录/记录 征状/症状 各人/个人
惟一/唯一 惟有/唯有 惟独/唯独 公呎/公尺 英呎/英尺 英吋/英寸 暌违/睽违 查改/改查 储存/存储
"""
_EITHER_WAY = [pair for both in _ACCEPTED.split() for pair in permutations(both.split("/"))]


class WordEvidence(NamedTuple):
    evidence: Evidence
    is_barred: np.ndarray  # it would change a name, a term, an accepted spelling or a refrain


def word_evidence(reading: Reading, edits: Candidates) -> WordEvidence:
    batch = reading.batch
    spans = list(zip(edits.starts.tolist(), edits.ends.tolist(), edits.replacements(), strict=True))
    old = [batch.words_with(start, end, batch.symbols[start:end]) for start, end, _ in spans]
    new = [batch.words_with(*span) for span in spans]

    written = [batch.symbols[start:end] for start, end, _ in spans]
    gains = np.array([path.log_chance for path in new]) - [path.log_chance for path in old]
    old_lengths = np.array([len(path.word) * (path.tag != UNKNOWN_NAME) for path in old])
    new_lengths = np.array([len(path.word) * (path.tag != UNKNOWN_NAME) for path in new])
    old_familiarity = np.array([familiarity(path.word) for path in old]) * (old_lengths > 1)
    new_familiarity = np.array([familiarity(path.word) for path in new]) * (new_lengths > 1)
    is_removal = edits.meant_lengths == 0
    is_missing = edits.kinds == Kind.MISSING
    is_doubled = edits.kinds == Kind.DOUBLED
    starts_a_word = np.array([not path.offset for path in old], bool)
    # Where a character is missing, the written word matters only if the gap is inside it.
    breaks_a_word = (old_lengths > 1) & ~(is_missing & starts_a_word)
    evidence = {
        "dictionary": gains * ~is_removal,
        "dictionary_of_removal": gains * is_removal,
        "word_length": new_lengths.clip(1, 4) * ~is_removal,
        "meant_familiarity": new_familiarity * ~is_removal,
        "missing_in_word": is_missing & (new_lengths > 1),
        "written_in_word": breaks_a_word,
        "written_in_long_word": breaks_a_word & (old_lengths > 2),
        "written_familiarity": old_familiarity * breaks_a_word,
        "homophone_familiarity": old_familiarity * (edits.kinds == Kind.HOMOPHONE),
        "word_for_word": (old_lengths > 1) & (old_lengths == new_lengths) & ~is_removal,
        "written_in_name": old_lengths == 0,
        "meant_in_name": np.array([len(path.word) > 1 and path.tag in NAME_TAGS for path in new]),
        "reduplication": is_doubled & np.array(list(map(_may_be_said_twice, written)), bool),
        "double_starts_a_word": is_doubled & starts_a_word & (old_lengths > edits.written_lengths),
        "grammar": np.array([grammar_wants(batch, *span) for span in spans]),
    }
    is_barred = [
        _changes_a_name(before, after)
        or _changes_a_country(batch, *span)
        or _is_variant(batch, *span)
        for span, before, after in zip(spans, old, new, strict=True)
    ]
    is_phrase = np.array([len(text) > 2 and not familiarity(text) for text in written], bool)
    return WordEvidence(
        {name: row.astype(np.float32) for name, row in evidence.items()},
        np.array(is_barred, bool) | is_phrase | change_a_term(reading, edits, new),
    )


def _may_be_said_twice(symbols: str) -> bool:
    """As in 慢慢 and 一排一排."""
    return dictionary_words().tags.get(symbols, "a").startswith(_TAGS_SAID_TWICE)


def _changes_a_name(old: WordPath, new: WordPath) -> bool:
    """A name that is like a famous one is most often somebody else's."""
    if new.word == old.word or len(new.word) < 2:
        return False
    if new.tag in PERSON_TAGS:  # the dictionary tags many short everyday words so
        return len(new.word) > 2 or new.word[0] in PLAIN_SURNAMES
    return new.tag == old.tag and new.tag in (UNKNOWN_NAME, PLACE_TAG)


def _changes_a_country(batch: Batch, start: int, end: int, meant: str) -> bool:
    """As in 秘中關係, where each character stands for one."""
    neighbours = {batch.symbols[start - 1], batch.symbols[end]}
    both = batch.symbols[start:end] + meant
    is_pair = len(both) == 2 and not COUNTRY_CHARACTERS.isdisjoint(neighbours)
    return is_pair and COUNTRY_CHARACTERS.issuperset(both)


def _is_variant(batch: Batch, start: int, end: int, meant: str) -> bool:
    """Whether it only turns one accepted spelling into another, as 部份 into 部分."""
    before = batch.symbols[max(start - _VARIANT_REACH, 0) : start]
    after = batch.symbols[end : end + _VARIANT_REACH]
    written = before + batch.symbols[start:end] + after
    edited = before + meant + after
    spellings = (written.replace(one, other) for one, other in _EITHER_WAY if one in written)
    return edited in spellings or edited in variant_spellings(written)
