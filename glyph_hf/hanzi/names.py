"""What the names of people and of countries look like. The lists are model-written."""

import math
from collections import Counter
from functools import cache
from typing import NamedTuple

from .jieba_dictionary import dictionary_columns

# In simplified characters. The first kind start few words that are not names.
PLAIN_SURNAMES = frozenset(
    "李王刘陈杨赵吴徐孙朱郭罗郑梁谢宋唐韩冯邓曹彭肖萧袁潘蒋蔡杜吕魏沈姚卢姜崔谭廖贾韦邹孟熊秦邱"
    "尹薛闫阎侯陶黎郝龚邵覃莫孔汪柯赖詹翁鲁岳聂俞倪葛欧裴柳阮殷樊梅毛苏丁夏戴傅"
)
SURNAMES = PLAIN_SURNAMES | frozenset(
    "张黄周胡何高林马许曾田董于余叶程任钟陆范金石付方白江段雷龙史贺顾万钱严武汤常温康施文牛洪齐"
    "易乔伍庞颜庄章耿焦左甘祝包宁尚符舒纪童凌毕季霍涂苗谷盛曲冉骆蓝游辛靳管柴蒙鲍华喻祁蒲房滕屈"
    "饶牟艾尤穆卓古吉缪简项连芦麦褚娄窦戚岑景宫费卜冷晏席卫柏宗瞿桂佟臧闵苟邬卞姬仇栾隋刁荣巫寇"
)
# The characters that stand for a country or a region, as in 中美關係.
COUNTRY_CHARACTERS = frozenset(
    "中美日英法德俄苏韩朝越泰印巴伊以阿意义加澳新马菲缅老柬蒙哈乌白波捷匈罗保塞希土埃沙叙黎约"
    "古墨秘智委哥厄西葡荷比瑞挪丹芬奥爱冰欧非台港尼斯孟肯坦赞津刚苏摩突卡科"
)
PERSON_TAGS = frozenset({"nr", "nrt", "nrfg"})  # in jieba's dictionary
PLACE_TAG = "ns"

_NAMES_PER_WORD = 0.004  # of running text, that the dictionary lacks
_SHARE_BY_LENGTH = {2: 0.25, 3: 0.75}
_UNSEEN_COUNT = 0.05


class _NameParts(NamedTuple):
    """Log chances."""

    surnames: dict[str, float]
    given: dict[str, float]
    other_given: float


def name_log_chance(characters: str) -> float:
    """That a word of some text is this name: a surname, and then one character or two."""
    parts = _name_parts()
    of_given = sum(parts.given.get(character, parts.other_given) for character in characters[1:])
    of_kind = math.log(_NAMES_PER_WORD * _SHARE_BY_LENGTH[len(characters)])
    return of_kind + parts.surnames[characters[0]] + of_given


@cache
def _name_parts() -> _NameParts:
    words, _, tags = dictionary_columns()
    people = (word for word, tag in zip(words, tags, strict=True) if tag in PERSON_TAGS)
    names = [word for word in people if len(word) == 3 and word[0] in SURNAMES]
    surnames = Counter([*SURNAMES, *(name[0] for name in names)])
    given = Counter("".join(name[1:] for name in names))

    def log_shares(counts: Counter[str]) -> dict[str, float]:
        total = counts.total()
        return {character: math.log(count / total) for character, count in counts.items()}

    other_given = math.log(_UNSEEN_COUNT / given.total())
    return _NameParts(log_shares(surnames), log_shares(given), other_given)
