"""Whether rare characters land beside their kind. The lists are model-written."""

from collections.abc import Callable, Mapping

import numpy as np

from glyph_hf.hanzi.characters import radicals
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.support.linear_algebra import unit

RARE = {
    "fish": "鱧鯖鰈鱒鯡鰱鱘鮪鰹鯧鱸鯰鰍鱔鯽鮫鯷鰆鱵鰤",
    "bird": "鶇鷸鴴鵪鶉鷦鷯鸛鵜鶘鸕鶿鴞鷂鶲鶺鴒鵯鶚鸝",
    "metal": "鉻鈦鎳鈷鉬鎢銠鈀銥鋨鉭鈮鋯銦鎵鍺鉍銻鎘錸",
    "disease": "癬疝痢瘧癆疥癰疽痔癲癇瘰癧痧疳癩瘻痙癤瘴",
}
# The Kangxi radicals of those kinds, from zero.
_RADICALS = {"fish": 194, "bird": 195, "metal": 166, "disease": 103}
# Everyday words for each kind, and for six kinds that are there only to be wrong answers.
KINDS = {
    "fish": "魚 魚類 鯊魚 鯉魚 虱目魚",
    "bird": "鳥 鳥類 麻雀 老鷹 候鳥",
    "metal": "金屬 鐵 銅 鋁 合金",
    "disease": "疾病 病 癌症 症狀 發炎",
    "plant": "植物 樹 草 花 樹木",
    "mammal": "狗 貓 馬 牛 老虎",
    "insect": "昆蟲 蟲 蝴蝶 螞蟻 蚊子",
    "water": "河 湖 海 河流 溪",
    "clothing": "衣服 褲子 裙子 帽子 布料",
    "feeling": "快樂 悲傷 憤怒 害怕 心情",
}


def unseen_by(lexicon: Lexicon) -> dict[str, str]:
    """By radical, the characters that a model has only a picture of, in any spelling."""
    seen = set(lexicon.fold("".join(lexicon.vocabulary.words) + lexicon.vocabulary.characters))
    unseen = [c for c in lexicon.vocabulary.glyphs if lexicon.fold(c) not in seen]
    return {k: "".join(c for c in unseen if radicals().get(c) == n) for k, n in _RADICALS.items()}


def share_beside_their_kind(
    vector: Callable[[str], np.ndarray | None], rare: Mapping[str, str] = RARE
) -> dict[str, float]:
    """A character is right if its own kind's mean vector is the nearest of the ten."""

    def directions(words: list[str]) -> np.ndarray:
        return unit(np.array([vector(word) for word in words]))

    centres = unit(np.array([directions(words.split()).mean(0) for words in KINDS.values()]))
    shares = {
        kind: float(np.mean((directions(list(characters)) @ centres.T).argmax(1) == number))
        for number, (kind, characters) in enumerate(rare.items())
    }
    return shares | {"all": float(np.mean(list(shares.values())))}
