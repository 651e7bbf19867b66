"""Whether two texts that differ in a character are one text and a slip of it."""

from functools import cache, lru_cache

import numpy as np

from glyph_hf.hanzi.confusions import ERROR_MODELS, Alphabet
from glyph_hf.hanzi.numerals import NUMERALS
from glyph_hf.hanzi.scripts import TRADITIONAL, convert
from glyph_hf.models.normalization import HAN_WORD, code_points

from .correction.channel import FACTS
from .language.language_model import LanguageModel, open_language_model
from .language.ngrams import ORDER
from .language.symbols import symbol_by_symbol
from .language.word_paths import WordPath, WordPaths

_MOST_COST = 6.5  # of a look-alike or a sound-alike
_LEAST_WORD_GAIN, _LEAST_NGRAM_GAIN = 4.0, 4.0  # logs of how much likelier the right text is
_AROUND = 6  # characters
_NEVER_SLIPS = *FACTS, "买卖", "上下", "左右", "日月", "受授"
# Model-written: the commonest surnames.
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁"
    "任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵钱严覃武戴莫"
    "孔汤洪赖萧庄游詹简施柯翁颜温傅纪欧康连古"
)


@lru_cache(1 << 16)
def alike(first: str, second: str) -> bool:
    """Whether two simplified characters look or sound alike, in either script."""
    written = first + convert(first, TRADITIONAL)
    return bool(Alphabet(second).costs(written, ERROR_MODELS["any"]).min() <= _MOST_COST)


def is_slip(first: str, second: str, at: int) -> bool:
    """Of two aligned texts, one must have a word there, and the other a character that is odd.

    買房 and 賣房 are both words, so neither is a slip. In a person's name, anything may be right.
    """
    pair = first[at] + second[at]
    if not HAN_WORD.fullmatch(pair) or not set(pair).isdisjoint(NUMERALS):
        return False
    if any(set(pair) <= set(group) for group in _NEVER_SLIPS) or not alike(*pair):
        return False
    start = max(at - _AROUND, 0)
    own, other = (symbol_by_symbol(text[start : at + _AROUND + 1]) for text in (first, second))
    return _is_slip_for(own, at - start, other[at - start]) or _is_slip_for(
        other, at - start, own[at - start]
    )


def _is_slip_for(text: str, at: int, meant: str) -> bool:
    paths = WordPaths(text)
    right = paths.through(at, meant)
    if len(right.word) < 2 or right.gain < _LEAST_WORD_GAIN:
        return False
    if len(paths.through(at, text[at]).word) > 1 or _is_name(text, right):
        return False
    both = np.array([code_points(text[:at] + own + text[at + 1 :]) for own in (text[at], meant)])
    written, mended = (
        _model().log_chances(np.pad(both.astype(int), ((0, 0), (ORDER - 1, 0)))).sum(1)
    )
    return bool(mended - written >= _LEAST_NGRAM_GAIN)


def _is_name(text: str, path: WordPath) -> bool:
    """A word of two characters after a surname, or a short one that starts with a surname."""
    import rjieba

    _, start, word = path
    if len(word) == 2 and start and text[start - 1] in _SURNAMES:
        return True
    return len(word) < 4 and word[0] in _SURNAMES and rjieba.tag(word)[0][1].startswith("nr")


@cache
def _model() -> LanguageModel:
    return open_language_model(None)
