"""Lists of addresses, firms and drugs that do not exist, and the ways that people type them.

`fit_name_matcher.py` learns from them. The patterns are model-written.
"""

import random
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np
from pypinyin import lazy_pinyin

from glyph_hf.hanzi.confusions import ERROR_MODELS, Alphabet
from glyph_hf.hanzi.jieba_dictionary import dictionary_columns, dictionary_key
from glyph_hf.matching.query import word_bounds
from glyph_hf.models.normalization import HAN_WORD

Typed = dict[str, str]  # each entry, and how somebody wrote it
_NUMBERS = [*"一二三四五六七八九十", "十一", "十二", "十五", "二十"]
_DIGITS = dict(zip(_NUMBERS, map(str, [*range(1, 13), 15, 20]), strict=True))
_LUCKY = "华中大新东永兴泰安富长光宏达信联国金海德和利成远建康昌隆丰宝嘉瑞祥恒天元盛明美亚通统福星"
_FOREIGN = "阿莫西林布洛芬氯雷他定美托尔沙坦硝苯地平奥拉唑头孢克肟吉非替尼卡普利瑞舒伐汀"
_TRADES = (
    "科技 电子 实业 贸易 建设 食品 航空 电信 工业 生物科技 精密工业 国际 投资 银行 纺织 化学工业"
)
_FIRM_ENDINGS = "股份有限公司", "股份有限公司", "有限公司", "集团有限公司"
_FORMS = "片", "胶囊", "缓释片", "注射液", "颗粒", "口服溶液", "肠溶片"


@cache
def _words(tag: str) -> list[str]:
    rows = sorted(zip(*dictionary_columns(), strict=True), key=lambda row: -row[1])
    return [word for word, _, own in rows if own == tag and len(word) == 2]


@cache
def _common() -> Alphabet:
    return Alphabet("".join(dict.fromkeys("".join(_words("n")[:9000] + _words("v")[:9000]))))


def _favourite(choices: list[str], draws: random.Random) -> str:
    """The first ones far more often, as with real names."""
    return choices[int(len(choices) ** draws.random()) - 1]


def _own_name(draws: random.Random) -> str:
    rare = _favourite(list(_common().characters), draws)
    characters = [draws.choice(_LUCKY), draws.choice([rare, draws.choice(_LUCKY)])]
    return "".join(draws.sample(characters, 2))


def slipped(name: str, draws: random.Random) -> str:
    """Mostly a look-alike or sound-alike; else a character left out, added or swapped."""
    at, kind, characters = draws.randrange(len(name)), draws.random(), _common().characters
    if kind < 0.8 or len(name) < 5:
        chances = np.exp(-1.5 * _common().costs(name[at], ERROR_MODELS["any"])[0])
        wrong = next(
            (c for c in draws.choices(characters, chances.tolist(), k=9) if c != name[at]), ""
        )
        return name[:at] + (wrong if name[at] > "z" and wrong else name[at]) + name[at + 1 :]
    if kind < 0.87:
        return name[:at] + name[at + 1 :]
    if kind < 0.93:
        return name[:at] + draws.choice(["的", name[at], draws.choice(characters)]) + name[at:]
    return name[:at] + name[at : at + 2][::-1] + name[at + 2 :]


def carelessly(name: str, draws: random.Random) -> str:
    kind = draws.random()
    if kind < 0.08:
        return draws.choice(["", " "]).join(lazy_pinyin(name))
    return slipped(name, draws) if kind < 0.3 else name


def relative(name: str, draws: random.Random) -> str:
    """Another name of the same kind: a word or a character of it is replaced by a real one."""
    spans = [span for span in pairwise(word_bounds(name)) if HAN_WORD.fullmatch(name[slice(*span)])]
    start, end = draws.choice(spans[: len(spans) // 2 + 1] or [(0, len(name))])
    old = dictionary_key(name[start:end])
    end = min(end, start + 2) if draws.random() < 0.7 else end
    kin = [w for w in _words("n")[:9000] + _words("ns")[:3000] if w[0] == old[0] and w != old[:2]]
    if end - start == 1:
        new = draws.choice(_LUCKY + "东西南北")
    elif end - start == 2 and kin and draws.random() < 0.4:
        new = draws.choice(kin)
    else:
        new = draws.choice(
            [_own_name(draws), _favourite(_words("ns"), draws), draws.choice(_words("n")[:3000])]
        )
    return name[:start] + new + name[end:]


def addresses(count: int, draws: random.Random) -> Typed:
    places = draws.sample(_words("ns")[:3000], 300)
    towns = [
        (city + "市", places[20 + 14 * n + k] + "区")
        for n, city in enumerate(places[:20])
        for k in range(14)
    ]
    usual, typed = [_own_name(draws) for _ in range(400)], Typed()
    while len(typed) < count:
        city, town = draws.choice(towns[: count // 100 + 1])
        stem = _favourite(usual, draws) if draws.random() < 0.6 else _own_name(draws)
        kind, many = draws.choice("路路街巷"), draws.randint(2, 6)
        families = [
            [kind],
            [f"{kind}{number}段" for number in _NUMBERS[:many]],
            [kind, *(number + kind for number in _NUMBERS[: 2 * many])],
            draws.sample([kind, *(side + kind for side in "东西南北")], 2),
        ]
        for ending in draws.choices(families, [12, 1, 1, 1])[0]:
            written = ending
            for number in sorted(_NUMBERS, key=len, reverse=True) if draws.random() < 0.6 else ():
                written = written.replace(number, _DIGITS[number])
            area = draws.choices([city + town, town, city, city[:-1] + town[:-1]], [8, 1, 1, 1])[0]
            house = f"{draws.randint(1, 300)}号"
            house = draws.choice(
                ["", house, house, f"{house}5楼", f"{draws.randint(1, 99)}巷{house}"]
            )
            code = str(draws.randint(100, 999)) * (draws.random() < 0.1)
            typed[city + town + stem + ending] = (
                code + carelessly(area + stem + written, draws) + house
            )
    return typed


def firms(count: int, draws: random.Random, in_full: bool = True) -> Typed:
    """Listed in full and typed short, or the other way round."""
    typed, trades = Typed(), _TRADES.split() + _words("vn")[:150]
    while len(typed) < count:
        place = _favourite(_words("ns")[:40], draws) * (draws.random() < 0.3)
        own = _own_name(draws)
        for _ in range(draws.choice([1, 1, 1, 1, 2, 3])):
            trade, ending = _favourite(trades, draws), draws.choice(_FIRM_ENDINGS)
            whole = place + own + trade
            short = [
                own,
                own + trade[0],
                own + trade[:2],
                whole,
                whole + "公司",
                whole + "有限公司",
            ]
            if in_full:
                typed[whole + ending] = carelessly(draws.choice(short), draws)
            else:
                ending = draws.choice([ending, ending, "公司", "", ending + "北京分公司"])
                typed[own + trade] = carelessly(whole, draws) + ending
    return typed


def drugs(count: int, draws: random.Random) -> Typed:
    typed = Typed()
    while len(typed) < count:
        salt = draws.choice(["", "", "", "盐酸", "复方"])
        name, dosed = "".join(draws.sample(_FOREIGN, draws.randint(3, 5))), draws.random() < 0.5
        for form in draws.sample(_FORMS, draws.choice([1, 1, 2])):
            for dose in draws.sample(["5mg", "10mg", "50mg", "2.5mg", "500mg"], 1 + dosed):
                parts = draws.choices(
                    [salt + name + form, name + form, salt + name, name + form[-2:]], [5, 2, 2, 1]
                )[0]
                extra = dose * (dosed or draws.random() < 0.3)
                typed[salt + name + form + dose * dosed] = carelessly(parts, draws) + extra
    return typed


KINDS: dict[str, Callable[[int, random.Random], Typed]] = {
    "addresses": addresses,
    "firms": firms,
    "short firms": lambda count, draws: firms(count, draws, in_full=False),
    "drugs": drugs,
}
