"""For a caller's `threshold`: texts with most of their characters in common."""

import re
from itertools import accumulate

from rapidfuzz.distance import Levenshtein

from glyph_hf.hanzi.numerals import NUMERALS, THOUSANDS_COMMA
from glyph_hf.hanzi.text_terms import WORD
from glyph_hf.spelling.slips import alike

from .wording import closed, in_one_script, with_breaks

_TYPO_COST = 0.3
_FIGURE = re.compile(rf"{WORD.pattern}|[-+<>%‰$¥]")
_NUMERAL = re.compile(f"[{NUMERALS}]")
_NAME_TAGS = ("nr", "ns", "nt", "nz")
_AROUND = 8  # characters that a word is told from


def key_and_figures(text: str) -> tuple[str, str]:
    """What is compared, and the Latin words, numbers and signs that must be the same."""
    marked = with_breaks(THOUSANDS_COMMA.sub("", in_one_script(text)))
    return closed(marked) or text.strip(), " ".join(_FIGURE.findall(marked))


def similarity(first: str, second: str, threshold: float) -> float:
    """One less the edits' share of the longer text; 0 if a number or a name differs."""
    longest = max(len(first), len(second))
    budget = (1 - threshold) * longest + 1e-9
    most = int(budget / _TYPO_COST)
    if (distance := Levenshtein.distance(first, second, score_cutoff=most, score_hint=31)) > most:
        return 0.0
    cost, changes = 0.0, []
    edits = Levenshtein.opcodes(first, second, score_hint=distance).as_list()
    for kind, a, a_end, b, b_end in edits:
        if kind != "equal":
            old, new = first[a:a_end], second[b:b_end]
            typos = sum(map(alike, old, new))
            cost += max(len(old), len(new)) - (1 - _TYPO_COST) * typos
            if cost > budget:
                return 0.0
            only_typos = typos == max(len(old), len(new))
            changes.append(((first, a, a_end), (second, b, b_end), only_typos))
    differs = any(_changes_a_fact(*change) for change in changes)
    return 0.0 if differs else 1 - (cost - 1e-9) / longest


def _changes_a_fact(first: tuple[str, int, int], second: tuple[str, int, int], typo: bool) -> bool:
    sides = first, second
    numerals = [bool(_NUMERAL.search(text[a:b])) for text, a, b in sides]
    nearby = (text[max(a - 1, 0) : b + 1] for text, a, b in sides)
    if any(numerals) and all(map(_NUMERAL.search, nearby)):
        return True
    if first[1] == first[2] or second[1] == second[2]:  # something was added, as a byline is
        return False
    names = [_in_name(*side, guess=not typo) for side in sides]
    return all(names) if typo else any(names)


def _in_name(text: str, start: int, end: int, guess: bool) -> bool:
    """Whether jieba tags a word there as a name. Without `guess`, only its dictionary's count."""
    import rjieba

    offset = max(start - _AROUND, 0)
    tagged = rjieba.tag(text[offset : end + _AROUND], guess)
    ends = accumulate((len(word) for word, _ in tagged), initial=offset)
    return any(
        tag.startswith(_NAME_TAGS) and len(word) > 1 and begin < end and start < begin + len(word)
        for (word, tag), begin in zip(tagged, ends, strict=False)
    )
