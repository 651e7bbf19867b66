"""Made-up lists of addresses, firms, shops, schools and drugs, and how people type them.

`fit_name_matcher.py` learns from them. The patterns and their chances are model-written. A choice
that stands in a list several times is so much likelier.
"""

import random
import re
from functools import cache
from itertools import pairwise

import numpy as np
from pypinyin import lazy_pinyin

from glyph_hf.hanzi.confusions import ERROR_MODELS, Alphabet
from glyph_hf.hanzi.jieba_dictionary import dictionary_columns, dictionary_key
from glyph_hf.matching.name_parts import parts_of, smallest_area
from glyph_hf.matching.word_bounds import word_bounds
from glyph_hf.models.normalization import HAN_WORD

Typed = dict[str, str]  # each entry, and how somebody wrote it

# jieba's tags
_NOUN = "n"
_VERB = "v"
_PLACE = "ns"
_ACTIVITY = "vn"
_BODY = "nt"

_NUMERALS = [*"一二三四五六七八九十", "十一", "十二", "十五", "二十"]
_DIGITS_OF = dict(zip(_NUMERALS, map(str, [*range(1, 13), 15, 20]), strict=True))
_SIDES = "东西南北"
_CITIES = 20
_DISTRICTS_PER_CITY = 14
_LUCKY = "华中大新东永兴泰安富长光宏达信联国金海德和利成远建康昌隆丰宝嘉瑞祥恒天元盛明美亚通统福星"
_TRADES = (
    "科技 电子 实业 贸易 建设 食品 航空 电信 工业 生物科技 精密工业 国际 投资 银行 纺织 化学工业"
)
_SUBJECTS = "信息 理工 师范 医科 财经 农业 科技 工业 交通 外国语 艺术 工程 电子 民族 体育 建筑 工商"
_FIRM_ENDINGS = "股份有限公司", "股份有限公司", "有限公司", "集团有限公司"
_DRUG_SYLLABLES = "阿莫西林布洛芬氯雷他定美托尔沙坦硝苯地平奥拉唑头孢克肟吉非替尼卡普利瑞舒伐汀"
_DRUG_FORMS = "片", "胶囊", "缓释片", "注射液", "颗粒", "口服溶液", "肠溶片"
_DOSES = "5mg", "10mg", "50mg", "2.5mg", "500mg"


@cache
def _words(tag: str) -> list[str]:
    """The dictionary's words of two characters that have this tag, the commonest first."""
    rows = sorted(zip(*dictionary_columns(), strict=True), key=lambda row: -row[1])
    return [word for word, _, word_tag in rows if word_tag == tag and len(word) == 2]


@cache
def _common_alphabet() -> Alphabet:
    common_words = _words(_NOUN)[:9000] + _words(_VERB)[:9000]
    return Alphabet("".join(dict.fromkeys("".join(common_words))))


def _favourite(choices: list[str], draws: random.Random) -> str:
    """The first ones far more often, as with real names."""
    return choices[int(len(choices) ** draws.random()) - 1]


def _weighted(weight_of: list[tuple[str, int]], draws: random.Random) -> str:
    choices, weights = zip(*weight_of, strict=True)
    return draws.choices(choices, weights)[0]


def _proper_name(draws: random.Random) -> str:
    """Two characters, of which at least one is lucky."""
    any_character = _favourite(list(_common_alphabet().characters), draws)
    lucky = draws.choice(_LUCKY)
    other = draws.choice([any_character, draws.choice(_LUCKY)])
    return "".join(draws.sample([lucky, other], 2))


def _mistaken_for(character: str, draws: random.Random) -> str:
    """A look-alike or a sound-alike. A Latin letter or a digit stays as it is."""
    alphabet = _common_alphabet()
    chances = np.exp(-1.5 * alphabet.costs(character, ERROR_MODELS["any"])[0])
    drawn = draws.choices(alphabet.characters, chances.tolist(), k=9)
    if character <= "z":
        return character
    return next((other for other in drawn if other != character), character)


def _with_a_slip(name: str, draws: random.Random) -> str:
    """Mostly a wrong character; else one that is left out, added or swapped with the next."""
    position = draws.randrange(len(name))
    before = name[:position]
    character = name[position]
    after = name[position + 1 :]
    roll = draws.random()
    if roll < 0.8 or len(name) < 5:
        return before + _mistaken_for(character, draws) + after
    if roll < 0.87:
        return before + after
    if roll < 0.93:
        added = draws.choice(["的", character, draws.choice(_common_alphabet().characters)])
        return before + added + character + after
    return before + after[:1] + character + after[1:]


def _carelessly(name: str, draws: random.Random) -> str:
    """Sometimes in pinyin, sometimes with a slip, and usually right."""
    roll = draws.random()
    if roll < 0.08:
        return draws.choice(["", " "]).join(lazy_pinyin(name))
    if roll < 0.3:
        return _with_a_slip(name, draws)
    return name


def relative(name: str, draws: random.Random) -> str:
    """Another name of the same kind: a word in its first half is replaced by a real one."""
    bounds = pairwise(word_bounds(name))
    words = [(start, end) for start, end in bounds if HAN_WORD.fullmatch(name[start:end])]
    first_half = words[: len(words) // 2 + 1]
    start, end = draws.choice(first_half or [(0, len(name))])
    old_word = dictionary_key(name[start:end])
    if draws.random() < 0.7:
        end = min(end, start + 2)
    return name[:start] + _replacement(old_word, end - start, draws) + name[end:]


def _replacement(old_word: str, replaced_length: int, draws: random.Random) -> str:
    if replaced_length == 1:
        return draws.choice(_LUCKY + _SIDES)
    real_words = _words(_NOUN)[:9000] + _words(_PLACE)[:3000]
    same_start = [word for word in real_words if word[0] == old_word[0] and word != old_word[:2]]
    if replaced_length == 2 and same_start and draws.random() < 0.4:
        return draws.choice(same_start)
    proper_name = _proper_name(draws)
    place = _favourite(_words(_PLACE), draws)
    noun = draws.choice(_words(_NOUN)[:3000])
    return draws.choice([proper_name, place, noun])


def addresses(count: int, draws: random.Random) -> Typed:
    """Roads, which are listed with their city and district, and typed with a house number."""
    districts = _districts(draws)[: count // 100 + 1]
    usual_stems = [_proper_name(draws) for _ in range(400)]
    typed = Typed()
    while len(typed) < count:
        city, district = draws.choice(districts)
        stem = _favourite(usual_stems, draws) if draws.random() < 0.6 else _proper_name(draws)
        for ending in _road_endings(draws):
            written = _typed_address(city, district, stem, ending, draws)
            typed[city + district + stem + ending] = written
    return typed


def _districts(draws: random.Random) -> list[tuple[str, str]]:
    """Each with its city before it."""
    places = draws.sample(_words(_PLACE)[:3000], _CITIES * (1 + _DISTRICTS_PER_CITY))
    cities = places[:_CITIES]
    return [
        (cities[number // _DISTRICTS_PER_CITY] + "市", district + "区")
        for number, district in enumerate(places[_CITIES:])
    ]


def _road_endings(draws: random.Random) -> list[str]:
    """Those of the roads that share a stem. Most stems have only one."""
    kind = draws.choice("路路街巷")
    count = draws.randint(2, 6)
    sections = [f"{kind}{numeral}段" for numeral in _NUMERALS[:count]]
    numbered = [kind, *(numeral + kind for numeral in _NUMERALS[: 2 * count])]
    sides = draws.sample([kind, *(side + kind for side in _SIDES)], 2)
    return draws.choices([[kind], sections, numbered, sides], weights=[12, 1, 1, 1])[0]


def _typed_address(city: str, district: str, stem: str, ending: str, draws: random.Random) -> str:
    if draws.random() < 0.6:
        for numeral in sorted(_NUMERALS, key=len, reverse=True):
            ending = ending.replace(numeral, _DIGITS_OF[numeral])
    short_area = city[:-1] + district[:-1]
    area = _weighted([(city + district, 8), (district, 1), (city, 1), (short_area, 1)], draws)

    number = f"{draws.randint(1, 300)}号"
    lane = f"{draws.randint(1, 99)}巷"
    house = draws.choice(["", number, number, f"{number}5楼", lane + number])
    postcode = str(draws.randint(100, 999))
    if draws.random() >= 0.1:
        postcode = ""
    return postcode + _carelessly(area + stem + ending, draws) + house


def firms(count: int, draws: random.Random, *, listed_in_full: bool) -> Typed:
    """Listed in full and typed short, or the other way round."""
    trades = _TRADES.split() + _words(_ACTIVITY)[:150]
    typed = Typed()
    while len(typed) < count:
        place = _favourite(_words(_PLACE)[:40], draws)
        if draws.random() >= 0.3:
            place = ""
        brand = _proper_name(draws)
        firms_of_the_brand = draws.choice([1, 1, 1, 1, 2, 3])
        for _ in range(firms_of_the_brand):
            trade = _favourite(trades, draws)
            ending = draws.choice(_FIRM_ENDINGS)
            name = place + brand + trade
            if listed_in_full:
                short_forms = [brand, brand + trade[0], brand + trade[:2]]
                long_forms = [name, name + "公司", name + ending.replace("股份", "")]
                typed[name + ending] = _carelessly(draws.choice(short_forms + long_forms), draws)
            else:
                typed_ending = draws.choice([ending, ending, "公司", "", ending + "北京分公司"])
                typed[brand + trade] = _carelessly(name, draws) + typed_ending
    return typed


def drugs(count: int, draws: random.Random) -> Typed:
    """In one or two forms. Half are listed with their dose, and then in two of them."""
    typed = Typed()
    while len(typed) < count:
        prefix = draws.choice(["", "", "", "盐酸", "复方"])
        name = "".join(draws.sample(_DRUG_SYLLABLES, draws.randint(3, 5)))
        lists_doses = draws.random() < 0.5
        for form in draws.sample(_DRUG_FORMS, draws.choice([1, 1, 2])):
            whole = prefix + name + form
            ways = [(whole, 5), (name + form, 2), (prefix + name, 2), (name + form[-2:], 1)]
            for dose in draws.sample(_DOSES, 2 if lists_doses else 1):
                written = _weighted(ways, draws)
                typed_dose = dose if lists_doses or draws.random() < 0.3 else ""
                entry = whole + dose if lists_doses else whole
                typed[entry] = _carelessly(written, draws) + typed_dose
    return typed


def sibling(entry: str, draws: random.Random) -> str:
    """Another name, with a whole word more or less inside it."""
    optional = parts_of(entry).optional
    spans = list(pairwise(word_bounds(entry)))[1:-1]
    inside = [(start, end) for start, end in spans if start not in optional]
    if not inside:
        return relative(entry, draws)
    start, end = draws.choice(inside)
    word = draws.choice(["", "", _favourite(_words(_NOUN), draws) + entry[start:end]])
    return entry[:start] + word + entry[end:]


def institutions(draws: random.Random) -> Typed:
    """The dictionary's, among which are many real relatives, each typed with a slip."""
    rows = zip(*dictionary_columns(), strict=True)
    names = [word for word, _, tag in rows if tag == _BODY and len(word) > 3]
    return {name: _with_a_slip(name, draws) for name in names}


def shops(count: int, draws: random.Random) -> Typed:
    """Listed as a brand with its branch, which people may put first."""
    brands = [_proper_name(draws) + draws.choice(["", *_words(_NOUN)[:40]]) for _ in range(150)]
    typed = Typed()
    while len(typed) < count:
        brand = _favourite(brands, draws)
        branch = _favourite(_words(_PLACE)[:600], draws) + draws.choice(["", "路", "西路", "广场"])
        ways = [branch + brand, f"{branch}{brand}店", brand + branch]
        typed[f"{brand}({branch}店)"] = _carelessly(draws.choice(ways), draws)
    return typed


def addresses_in(districts: list[str], draws: random.Random) -> Typed:
    """Real districts, each typed as the start of an address, with or without what is above it."""
    typed = Typed()
    for entry in districts:
        district = smallest_area(entry) or entry[-3:]
        above = re.findall(".+?(?:省|自治区|市|自治州|地区|盟)", entry.removesuffix(district))
        short = [re.sub("(?<=..)(?:省|市)$", "", area) for area in above]
        starts = [above, above[1:], above[:1], short, short[1:], [], []]
        street = _proper_name(draws) + draws.choice(["路", "街", "大道", "镇", "街道", "小区"])
        house = draws.choice(["", f"{draws.randint(1, 999)}号", f"{draws.randint(1, 30)}栋302室"])
        typed[entry] = _carelessly("".join(draws.choice(starts)) + district, draws) + street + house
    return typed


def schools(count: int, draws: random.Random) -> Typed:
    """Typed whole with a slip, without their ending, or with a campus or a faculty."""
    subjects = _SUBJECTS.split()
    typed = Typed()
    while len(typed) < count:
        place = _favourite(_words(_PLACE)[:150], draws)
        subject = "".join(draws.sample(subjects, draws.choice([0, 1, 1, 1, 2])))
        ending = draws.choice(["大学", "学院", "学院", "职业技术学院", "职业学院"])
        entry = place + subject + ending
        tail = draws.choice([f"{_favourite(_words(_PLACE), draws)}校区", f"{subjects[0]}系"])
        ways = [_with_a_slip(entry, draws), entry + tail, f"{place}市{subject}{ending}"]
        if subject:
            ways += [
                place + subject,
                place + subject[0] + ending[0],
                entry.replace("职业技术", "职"),
            ]
        typed[entry] = draws.choice(ways)
    return typed
