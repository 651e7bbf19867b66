"""Rebuild glyph_hf/hanzi/data from the Unicode Character Database and OpenCC.

python scripts/build_character_tables.py /usr/share/unicode    # Debian's unicode-data

Run it again after the shapes of `build_bundled_models.py` have changed.
"""

import bz2
import json
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from opencc import OpenCC

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import RADICAL_COUNT, is_common, is_everyday
from glyph_hf.hanzi.confusions import SHAPES_FILE
from glyph_hf.hanzi.jieba_dictionary import general_dictionary
from glyph_hf.hanzi.scripts import SIMPLIFIED, count_exclusive
from glyph_hf.support.linear_algebra import best_first, unit

DATA = Path(__file__).parent.parent / "glyph_hf" / "hanzi" / "data"
END_OF_RADICALS = 0x3000  # the later equivalents are of strokes, which are not characters
TONE_MARKS = "\u0304\u0301\u030c\u0300"  # of the first to the fourth tone
NEUTRAL_TONE = 5
USUAL_READINGS = "kMandarin"  # the mainland's reading, then Taiwan's where it differs
OTHER_READINGS = ("kHanyuPinlu", "kTGHZ2013", "kXHC1983")
# Model-written pairs: old printed forms that neither source links, and then signs of other scripts.
OLD_PRINT = "靑青 淸清 飮飲 屛屏 圗圖 鄕鄉 郞郎 旣既 卽即 巓巔 愼慎 鎭鎮 尙尚 敍敘 擧舉"
SIGNS = """
ロ口 カ力 タ夕 ト卜 ニ二 ハ八 エ工 ー一 チ千 オ才 ヒ匕 ヒ七 セ七 ミ三 ヌ又 ホ木 モ毛 ケ个 ル儿 テ于
ナ十 ヰ井 キ丰 へ入 ㄧ一 ㄚ丫 ㄦ儿 ㄏ厂 ㄒ丁 ㄌ力 ㄉ刀 ㄖ日 ㄘ七 ㄋ乃 ㄓ出 ㅁ口 ㅡ一 ㅅ人 囗口 丅下
"""
# A rare character is taken for the few everyday ones that look most like it, and the other way
# round. Chosen with benchmarks/sight.py.
LOOK_ALIKES = 8
LEAST_COSINE = 0.6


def from_code(code: str) -> str:
    """U+4E00 as 一."""
    return chr(int(code.removeprefix("U+"), 16))


def unihan(path: Path, field: str) -> Iterator[tuple[str, list[str]]]:
    """Each character that has the field, and its values."""
    with bz2.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            cells = line.rstrip("\n").split("\t")
            if line.startswith("U+") and cells[1] == field:
                character = from_code(cells[0])
                # Compatibility ideographs never survive normalisation.
                if unicodedata.is_normalized("NFKC", character):
                    yield character, cells[2].split()


def radical_equivalents(path: Path) -> dict[str, str]:
    table = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        entry = line.partition("#")[0].strip()
        if not entry:
            continue
        span, target = (cell.strip() for cell in entry.split(";"))
        first, _, last = span.partition("..")
        for point in range(int(first, 16), int(last or first, 16) + 1):
            if point < END_OF_RADICALS:
                table[chr(point)] = from_code(target)
    return table


def conversions(config: str, characters: list[str]) -> dict[str, str]:
    converted = OpenCC(config).convert("\n".join(characters)).split("\n")
    pairs = zip(characters, converted, strict=True)
    return {old: new for old, new in pairs if old != new and len(new) == 1}


def representatives(links: list[tuple[str, str]]) -> dict[str, str]:
    """Map each linked character to the first member of its connected group."""
    groups: dict[str, set[str]] = {}
    for a, b in links:
        merged = groups.get(a, {a}) | groups.get(b, {b})
        groups.update(dict.fromkeys(merged, merged))
    return {c: min(group) for c, group in sorted(groups.items()) if c != min(group)}


def readings(path: Path) -> str:
    """A line for each reading: its usual characters, then those that have it as another one."""
    usual: dict[str, dict[str, None]] = defaultdict(dict)
    others: dict[str, dict[str, None]] = defaultdict(dict)
    for field in (USUAL_READINGS, *OTHER_READINGS):
        by_syllable = usual if field == USUAL_READINGS else others
        for character, values in unihan(path, field):
            for value in values:
                # A value may have a dictionary's page before it, or a count after it.
                pinyin = value.rpartition(":")[2].partition("(")[0]
                syllable = numbered(pinyin)
                if character not in usual[syllable]:
                    by_syllable[syllable][character] = None

    lines = []
    for syllable in sorted(usual):
        cells = [syllable, "".join(usual[syllable]), "".join(others[syllable])]
        lines.append("\t".join(cells) + "\n")
    return "".join(lines)


def numbered(pinyin: str) -> str:
    """lǜ as lv4."""
    decomposed = unicodedata.normalize("NFD", pinyin).replace("u\u0308", "v")
    letters = "".join(filter(str.isascii, decomposed))
    for tone, mark in enumerate(TONE_MARKS, 1):
        if mark in decomposed:
            return f"{letters}{tone}"
    return f"{letters}{NEUTRAL_TONE}"


def lone_forms() -> dict[str, str]:
    """The traditional form that each simplified character has in most of a dictionary's words.

    Alone, a character has no phrase to be converted by, and OpenCC takes 钟 for the surname 鍾.
    """
    convert = OpenCC("s2tw").convert
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for word in general_dictionary():
        traditional = convert(word)
        if len(word) > 1 and len(traditional) == len(word):
            for character, form in zip(word, traditional, strict=True):
                uses[character][form] += 1

    table = {}
    for character, forms in sorted(uses.items()):
        usual, _ = forms.most_common(1)[0]
        if usual != convert(character) and count_exclusive(SIMPLIFIED, character):
            table[character] = usual
    return table


def characters_by_radical(path: Path) -> list[str]:
    rows = [""] * RADICAL_COUNT
    for character, values in unihan(path, "kRSUnicode"):
        # A value is "radical.strokes". An apostrophe marks the simplified form of the same radical.
        radical = int(values[0].split(".")[0].rstrip("'"))
        rows[radical - 1] += character
    return rows


def variant_links(path: Path, characters: list[str]) -> list[tuple[str, str]]:
    """Pairs of forms of one character, by OpenCC and by Unihan."""
    links: list[tuple[str, str]] = []
    for config in ("t2s", "tw2s", "hk2s"):
        links += conversions(config, characters).items()
    for character, values in unihan(path, "kZVariant"):
        codes = [value.partition("<")[0] for value in values]  # a source may follow
        links += [(character, from_code(code)) for code in codes]
    return links


def loose_links(path: Path, characters: list[str]) -> list[tuple[str, str]]:
    """Japanese forms and other variants, each before the character that it may stand for."""
    links = [(pair[0], pair[1]) for pair in OLD_PRINT.split()]
    links += [(new, old) for old, new in conversions("t2jp", characters).items()]
    japanese = conversions("jp2t", characters)
    links += japanese.items()
    links += [(old, new) for new, old in japanese.items() if not is_common(old)]
    for field in ("kSemanticVariant", "kSpoofingVariant"):
        for character, values in unihan(path, field):
            if not is_everyday(character):
                links += [(character, from_code(value.partition("<")[0])) for value in values]
    return links


def foreign_forms(links: list[tuple[str, str]], variants: dict[str, str]) -> dict[str, str]:
    """The forms that Chinese does not use as characters of their own, each with its usual one."""
    groups: dict[str, list[str]] = defaultdict(list)
    for character, first in variants.items():
        groups[first].append(character)

    def forms(character: str) -> list[str]:
        first = variants.get(character, character)
        return [first, *groups[first]]

    def is_chinese(character: str) -> bool:
        # Big5 has 伝 and 豊 as old characters, but today they are Japanese.
        return is_common(character) and character not in "伝豊槙"

    table: dict[str, str] = {}
    for character, meant in links:
        if not any(map(is_chinese, forms(character))) and any(map(is_everyday, forms(meant))):
            for form in forms(character):
                table.setdefault(form, meant)
    return dict(sorted(table.items()))


def look_alikes(links: list[tuple[str, str]], variants: dict[str, str], foreign: str) -> str:
    """A line for each everyday character: it, and then what is written in its place."""
    shapes = CharacterTable.load(SHAPES_FILE)
    everyday = "".join(filter(is_everyday, shapes.characters))
    groups = {variants.get(character, character) for character in everyday}
    rare = "".join(c for c in shapes.characters if variants.get(c, c) not in groups)
    cosines = unit(shapes.of(rare)) @ unit(shapes.of(everyday)).T
    is_alike = np.zeros(cosines.shape, bool)
    for scores, marks in ((cosines, is_alike), (cosines.T, is_alike.T)):
        for row, row_scores in enumerate(scores):
            marks[row, best_first(row_scores, LOOK_ALIKES)] = True
    is_alike &= cosines >= LEAST_COSINE

    pairs = [(rare[row], everyday[column]) for row, column in np.argwhere(is_alike).tolist()]
    pairs += [(pair[0], pair[1]) for pair in SIGNS.split()] + links
    written_for: dict[str, set[str]] = defaultdict(set)
    for written, meant in pairs:
        group = variants.get(meant, meant)
        if group in groups and variants.get(written, written) != group and written not in foreign:
            written_for[group].add(written)
    return "".join(
        meant + "".join(sorted(written_for[meant])) + "\n" for meant in sorted(written_for)
    )


def write(name: str, content: str) -> None:
    (DATA / name).write_text(content, encoding="utf-8")


def main(ucd: Path) -> None:
    by_radical = characters_by_radical(ucd / "Unihan_IRGSources.txt.bz2")
    write("radicals.txt", "".join(row + "\n" for row in by_radical))
    write("readings.tsv", readings(ucd / "Unihan_Readings.txt.bz2"))

    characters = sorted("".join(by_radical))
    variants_file = ucd / "Unihan_Variants.txt.bz2"
    variants = representatives(variant_links(variants_file, characters))
    links = loose_links(variants_file, characters)
    foreign = foreign_forms(links, variants)
    write("look-alikes.txt", look_alikes(links, variants, "".join(foreign)))
    tables = {
        "equivalents": radical_equivalents(ucd / "EquivalentUnifiedIdeograph.txt"),
        "simplified": conversions("t2s", characters),
        "variants": variants,
        "foreign_forms": foreign,
        "lone_forms": lone_forms(),
    }
    packed = {name: ["".join(table), "".join(table.values())] for name, table in tables.items()}
    write("spellings.json", json.dumps(packed, ensure_ascii=False, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
