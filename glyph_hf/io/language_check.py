"""Whether what was read looks like Chinese. A wrong encoding or format rarely gives an error."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from glyph_hf.hanzi.characters import is_everyday
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN, HAN_CHARACTER

from .sources import Source

# Of the Han characters. Real text is above .95, and Big5 read as GBK, or the reverse, is below .6.
_LEAST_EVERYDAY_SHARE = 0.7
_LEAST_CHINESE_SHARE = 0.1  # of the words; a programming manual is above .5
_WORDS_LOOKED_AT = 50_000
_TEXTS_LOOKED_AT = 1000
_CHARACTERS_LOOKED_AT = 1000  # of each text
_ROUGH_WORD = re.compile(rf"[{HAN}]{{1,2}}|[^\W{HAN}]+")


class UnusableTextError(GlyphError):
    """Text that was read without fault, and that nothing can be learned from."""


def looks_chinese(words: Sequence[str], counts: np.ndarray) -> bool:
    """Whether enough of the words are Chinese, and enough of their characters everyday ones."""
    all_words = 0
    chinese_words = 0
    han_characters = 0
    everyday_characters = 0
    for row in np.argsort(-counts, kind="stable")[:_WORDS_LOOKED_AT].tolist():
        count = int(counts[row])
        if not words[row].isdigit():
            all_words += count
        if characters := HAN_CHARACTER.findall(words[row]):
            chinese_words += count
            han_characters += count * len(characters)
            everyday_characters += count * sum(map(is_everyday, characters))
    return (
        chinese_words > _LEAST_CHINESE_SHARE * all_words
        and everyday_characters >= _LEAST_EVERYDAY_SHARE * han_characters
    )


def not_chinese(name: str, sample: str) -> UnusableTextError:
    return UnusableTextError(
        f"{name} does not look like Chinese: it starts {' '.join(sample.split())[:40]!r}. "
        "The likely causes are a wrong `encoding` (cp950 or big5hkscs for Big5, gb18030, utf-16), "
        "a wrong `text_column`, or JSON or markup under another suffix. "
        "If it is right, pass `any_text=True`"
    )


def check_documents(source: Source, texts: Sequence[str]) -> None:
    """Refuse texts that do not look like Chinese, for a job that does not cut them into words."""
    if not texts:
        raise UnusableTextError(f"{source.name} holds no text")
    if source.any_text:
        return
    step = math.ceil(len(texts) / _TEXTS_LOOKED_AT)
    sample = " ".join(text[:_CHARACTERS_LOOKED_AT] for text in texts[::step])
    counts = Counter(_ROUGH_WORD.findall(sample))
    if not looks_chinese(list(counts), np.array(list(counts.values()))):
        raise not_chinese(source.name, sample)
