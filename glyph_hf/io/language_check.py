"""Whether what was read looks like Chinese. A wrong encoding or format rarely gives an error."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from glyph_hf.hanzi.characters import is_everyday
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN, HAN_CHARACTER

from .sources import Source

# Real text is above .95, and Big5 read as GBK, or the reverse, is below .6.
_LEAST_COMMON_SHARE = 0.7
_LEAST_CHINESE_SHARE = 0.1  # of the words; a programming manual is above .5
_WORDS_LOOKED_AT = 50_000
_ROUGH_WORD = re.compile(rf"[{HAN}]{{1,2}}|[^\W{HAN}]+")


class UnusableTextError(GlyphError):
    """Text that was read without fault, and that nothing can be learned from."""


def looks_chinese(words: Sequence[str], counts: np.ndarray) -> bool:
    total = chinese = han = common = 0
    for row in np.argsort(-counts, kind="stable")[:_WORDS_LOOKED_AT].tolist():
        characters, count = HAN_CHARACTER.findall(words[row]), int(counts[row])
        total += count * (not words[row].isdigit())
        chinese += count * bool(characters)
        han += count * len(characters)
        common += count * sum(map(is_everyday, characters))
    return chinese > _LEAST_CHINESE_SHARE * total and common >= _LEAST_COMMON_SHARE * han


def not_chinese(name: str, sample: str) -> UnusableTextError:
    return UnusableTextError(
        f"{name} does not look like Chinese: it starts {' '.join(sample.split())[:40]!r}. "
        "The likely causes are a wrong `encoding` (cp950 or big5hkscs for Big5, gb18030, utf-16), "
        "a wrong `text_column`, or JSON or markup under another suffix. "
        "If it is right, pass `any_text=True`"
    )


def check_documents(source: Source, texts: Sequence[str]) -> None:
    """For a job that does not cut its texts into words."""
    if not texts:
        raise UnusableTextError(f"{source.name} holds no text")
    sample = " ".join(text[:1000] for text in texts[:: -(-len(texts) // 1000)])
    counts = Counter(_ROUGH_WORD.findall(sample))
    if not (source.any_text or looks_chinese(list(counts), np.array(list(counts.values())))):
        raise not_chinese(source.name, sample)
