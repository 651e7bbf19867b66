"""Which spellings are one word: 治疗 and 治療, or 身份證 and 身分證, but not 乾 and 幹."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from glyph_hf.models.lexicon import Lexicon
from glyph_hf.models.normalization import HAN_CHARACTER, HAN_WORD, LazyTable

from .conversion import SCRIPTS, convert, marks_of, opencc, script_of
from .tables import text_rules, to_simplified

# Model-written. These share a simplified form with another character and differ in meaning.
_DISTINCT = set(
    "乾幹干鐘鍾發髮面麵複復覆曆歷后後里裡鬥斗製制隻只松鬆穀谷醜丑範范餘余雲云臟髒錶表闆板薑姜鬍胡鬚須颱檯鹹咸鬱郁"
)
# Model-written. Variants that hold only inside certain words.
_VARIANT_WORDS = {
    "身份": "身分", "部份": "部分", "成份": "成分", "過份": "過分", "充份": "充分", "水份": "水分",
    "計畫": "計劃", "規畫": "規劃", "策畫": "策劃", "企畫": "企劃", "甚麼": "什麼", "連絡": "聯絡",
    "賬": "帳", "想象": "想像", "做為": "作為", "反覆": "反復", "答覆": "答復", "週末": "周末",
}  # fmt: skip
_ALONE = {"钟": "鐘"}  # OpenCC takes it for the surname
_VARIANT_WORD = re.compile("|".join(_VARIANT_WORDS))


def _each(change: Callable[[str], str], words: Sequence[str]) -> list[str]:
    return change("\n".join(words)).split("\n") if words else []


def as_traditional(words: Sequence[str]) -> list[str]:
    """A word is converted unless it shows that it is traditional, or is one such character."""
    converted = _each(lambda text: convert(text, "traditional"), words)
    return [
        word
        if word == new
        or (not marks_of("simplified", word) and (len(word) == 1 or marks_of("traditional", word)))
        else _ALONE.get(word, new)
        for word, new in zip(words, converted, strict=True)
    ]


def word_keys(words: Sequence[str]) -> list[str]:
    """Spellings of one word get one key, whatever their script or letter case."""
    variants = dict(zip(*text_rules().variants, strict=True))
    table = LazyTable(lambda c: c if c in _DISTINCT else variants.get(c, c).casefold())
    standard = _each(opencc("t2tw").convert, as_traditional(words))
    folded = _each(
        lambda text: table.translate(_VARIANT_WORD.sub(lambda m: _VARIANT_WORDS[m[0]], text)),
        standard,
    )
    # Alone, 周 and 週 are different words; within one, they are variants.
    return [
        own if HAN_CHARACTER.fullmatch(own) else key
        for own, key in zip(standard, folded, strict=True)
    ]


def usual_script(words: Sequence[str], counts: Iterable[int]) -> str:
    totals = Counter[str | None]()
    for word, count in zip(words, counts, strict=True):
        totals[script_of(word)] += count
    return max(SCRIPTS, key=totals.__getitem__)


def merged_spellings(words: Sequence[str], script: str, known: Sequence[str] = ()) -> list[str]:
    """The one spelling of each word, which come commonest first: a known one, else in `script`."""
    keys, other = word_keys(words), SCRIPTS[script == SCRIPTS[0]]
    names = dict(zip(reversed(word_keys(known)), reversed(known), strict=True))
    in_script = (
        as_traditional(words) if script == "traditional" else list(map(to_simplified, words))
    )
    for word, key, converted in zip(words, keys, in_script, strict=True):
        if word == converted:
            names.setdefault(key, word)
    taken = set(names.values())
    for word, key, converted in zip(words, keys, in_script, strict=True):
        if key not in names:
            # 后里 reads as either script, and a conversion could only spoil it.
            names[key] = converted if marks_of(other, word) and converted not in taken else word
            taken.add(names[key])
    kept = set(known)
    return [word if word in kept else names[key] for word, key in zip(words, keys, strict=True)]


def aliases(lexicon: Lexicon) -> dict[str, int]:
    """The other spellings of a lexicon's words that folding alone would miss or misplace."""
    words = lexicon.vocabulary.words
    rows = dict(zip(reversed(word_keys(words)), reversed(range(len(words))), strict=True))
    traditional = as_traditional(words)
    pairs = [*_VARIANT_WORDS.items(), *((b, a) for a, b in _VARIANT_WORDS.items())]
    varied = re.compile("|".join(a for a, _ in pairs))
    others = traditional + [
        w.replace(a, b) for w in filter(varied.search, traditional) for a, b in pairs if a in w
    ]
    others = [
        w for w in dict.fromkeys(others + _each(to_simplified, others)) if w not in lexicon.index
    ]
    return {
        spelling: row
        for spelling, key in zip(others, word_keys(others), strict=True)
        if (row := rows.get(key)) is not None and row != lexicon.find(spelling)
    }


def speller(lexicon: Lexicon, asked: Iterable[str]) -> Callable[[str], str]:
    """Writes a model's words in the script that a query was written in."""
    script = script_of("".join(asked)) if lexicon.vocabulary.both_scripts else None
    if script == "traditional":
        return lambda word: as_traditional([word])[0] if marks_of("simplified", word) else word
    if script is None and any(
        word not in lexicon.index
        and word == to_simplified(word)
        and HAN_WORD.fullmatch(word)
        and word in lexicon
        for word in asked
    ):
        script = "simplified"  # such as 以后
    return lexicon.simplify if script else str
