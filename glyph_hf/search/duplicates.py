"""Groups of near-copies: MinHash proposes pairs, and an alignment decides on each."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from numbers import Real

import numpy as np
from xxhash import xxh3_64_intdigest

from glyph_hf.hanzi.confusions import shapes
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.readings import BLURRED, readings
from glyph_hf.models.errors import GlyphError
from glyph_hf.vectors.text_encoder import batches

from .terms import THOUSANDS_COMMA, WORD, Fold, terms

DEFAULT_THRESHOLD = 0.9
_HASHES, _HASHES_PER_KEY = 32, 4
_NEIGHBOURS = 3  # in each ordering, so that a template with many fillings stays linear
_TYPO_COST = 0.3
_LOOK_ALIKE_COSINE = 0.55
_PUNCTUATION = re.compile(r"(?<!\d)\.|\.(?!\d)|(?<![a-z+#])[+#]+|[^\w.+#]|_")
_NUMERAL = re.compile("[〇零一二两三四五六七八九十百千万亿]")
_NAME_TAGS = ("nr", "ns", "nt", "nz")
_AROUND = 8  # characters that a word is told from


def near_copies(texts: Sequence[str], fold: Fold, threshold: float) -> list[list[int]]:
    """The positions in each group of two or more. `fold` normalises too."""
    if not isinstance(threshold, Real) or not 0.5 <= threshold <= 1:
        raise GlyphError(f"`threshold` must be a number from 0.5 to 1, not {threshold!r}")
    copies: dict[tuple[str, str], list[int]] = {}
    for position, text in enumerate(texts):
        folded = THOUSANDS_COMMA.sub("", fold(text))
        # A text of symbols alone is a copy only of itself.
        key = _PUNCTUATION.sub("", folded) or text.strip(), " ".join(WORD.findall(folded))
        copies.setdefault(key, []).append(position)
    keys, leaders = list(copies), list(range(len(copies)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    for first, second in _candidates(keys, threshold):
        a, b = sorted((leader(first), leader(second)))
        if a != b and _similarity(keys[first][0], keys[second][0], threshold) >= threshold:
            leaders[b] = a
    groups: dict[int, list[int]] = {}
    for number, positions in enumerate(copies.values()):
        groups.setdefault(leader(number), []).extend(positions)
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)


def _signatures(texts: Sequence[str]) -> np.ndarray:
    multipliers = np.random.default_rng(0).integers(2**64, size=_HASHES, dtype=np.uint64) | 1
    signatures = np.zeros((_HASHES, len(texts)), np.uint16)
    for batch in batches(texts):
        values, starts = terms(texts[batch], str)
        mixed = values.astype(np.uint64) * multipliers[0]
        mixed ^= mixed >> 32
        filled = np.flatnonzero(np.diff(starts))
        for row, multiplier in zip(signatures, multipliers, strict=True):
            row[batch][filled] = np.minimum.reduceat(mixed * multiplier, starts[filled]) >> 16
    return signatures


def _candidates(keys: Sequence[tuple[str, str]], threshold: float) -> Iterator[tuple[int, int]]:
    """Neighbours in several orderings by MinHash, among texts with the same Latin and numbers."""
    signatures = _signatures([text for text, _ in keys])
    kinds = np.array([xxh3_64_intdigest(words.encode()) for _, words in keys], np.uint64)
    pairs = [np.zeros(0, np.int64)]
    for turn in range(_HASHES):
        key = np.zeros(len(keys), np.uint64)
        for row in np.roll(np.arange(_HASHES), -turn)[:_HASHES_PER_KEY]:
            key = key << 16 | signatures[row]
        order = np.lexsort((key, kinds))
        ordered, kind = signatures[:, order], kinds[order]
        for step in range(1, _NEIGHBOURS + 1):
            agreement = (ordered[:, step:] == ordered[:, :-step]).mean(0)
            close = (kind[step:] == kind[:-step]) & (agreement >= threshold**2 / 3)
            a, b = order[step:][close], order[:-step][close]
            pairs.append(np.minimum(a, b) * len(keys) + np.maximum(a, b))
        pairs = [np.unique(np.concatenate(pairs))]
    return (divmod(pair, len(keys)) for pair in pairs[0].tolist())


def _similarity(first: str, second: str, threshold: float) -> float:
    """One less the edits' share of the longer text; 0 if a number or a name differs."""
    from rapidfuzz.distance import Levenshtein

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
            typos = sum(map(_alike, old, new))
            cost += max(len(old), len(new)) - (1 - _TYPO_COST) * typos
            if cost > budget:
                return 0.0
            only_typos = typos == max(len(old), len(new))
            changes.append(((first, a, a_end), (second, b, b_end), only_typos))
    differs = any(_changes_a_fact(*change) for change in changes)
    return 0.0 if differs else 1 - (cost - 1e-9) / longest


@lru_cache(1 << 16)
def _alike(first: str, second: str) -> bool:
    pictures = shapes(first + dictionary_key(first)) @ shapes(second + dictionary_key(second)).T
    sound = readings().distances(first, readings().table(second))[0]
    return bool(pictures.max() >= _LOOK_ALIKE_COSINE or sound <= BLURRED)


def _changes_a_fact(first: tuple[str, int, int], second: tuple[str, int, int], typo: bool) -> bool:
    sides = first, second
    numerals = [bool(_NUMERAL.search(dictionary_key(text[a:b]))) for text, a, b in sides]
    nearby = (dictionary_key(text[max(a - 1, 0) : b + 1]) for text, a, b in sides)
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
    tagged = rjieba.tag(dictionary_key(text[offset : end + _AROUND]), guess)
    ends = accumulate((len(word) for word, _ in tagged), initial=offset)
    return any(
        tag.startswith(_NAME_TAGS) and len(word) > 1 and begin < end and start < begin + len(word)
        for (word, tag), begin in zip(tagged, ends, strict=False)
    )
