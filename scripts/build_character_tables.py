"""Rebuild glyph_hf/hanzi/data from the Unicode Character Database and OpenCC.

python scripts/build_character_tables.py /usr/share/unicode    # Debian's unicode-data
"""

import bz2
import json
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from opencc import OpenCC

from glyph_hf.hanzi.jieba_dictionary import general_dictionary
from glyph_hf.hanzi.scripts import marks_of

DATA = Path(__file__).parent.parent / "glyph_hf" / "hanzi" / "data"


def unihan(path: Path, field: str) -> Iterator[tuple[str, list[str]]]:
    with bz2.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            cells = line.rstrip("\n").split("\t")
            if line.startswith("U+") and cells[1] == field:
                character = chr(int(cells[0][2:], 16))
                # Compatibility ideographs never survive normalisation.
                if unicodedata.is_normalized("NFKC", character):
                    yield character, cells[2].split()


def radical_equivalents(path: Path) -> dict[str, str]:
    table = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if entry := line.partition("#")[0].strip():
            span, target = (cell.strip() for cell in entry.split(";"))
            first, _, last = span.partition("..")
            for point in range(int(first, 16), int(last or first, 16) + 1):
                if point < 0x3000:  # radicals only: strokes are not characters
                    table[chr(point)] = chr(int(target, 16))
    return table


def conversions(config: str, characters: list[str]) -> dict[str, str]:
    converted = OpenCC(config).convert("\n".join(characters)).split("\n")
    return {a: b for a, b in zip(characters, converted, strict=True) if a != b and len(b) == 1}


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
    # kMandarin has the mainland's reading, then Taiwan's where it differs.
    for field in ("kMandarin", "kHanyuPinlu", "kTGHZ2013", "kXHC1983"):
        for character, values in unihan(path, field):
            for value in values:
                syllable = numbered(value.rpartition(":")[2].partition("(")[0])
                if character not in usual[syllable]:
                    (usual if field == "kMandarin" else others)[syllable][character] = None
    return "".join(f"{s}\t{''.join(usual[s])}\t{''.join(others[s])}\n" for s in sorted(usual))


def numbered(pinyin: str) -> str:
    """lǜ as lv4."""
    marks = unicodedata.normalize("NFD", pinyin).replace("u\u0308", "v")
    tone = next((n for n, mark in enumerate("\u0304\u0301\u030c\u0300", 1) if mark in marks), 5)
    return "".join(filter(str.isascii, marks)) + str(tone)


def lone_forms() -> dict[str, str]:
    """The traditional form that each simplified character has in most of a dictionary's words.

    Alone, a character has no phrase to be converted by, and OpenCC takes 钟 for the surname 鍾.
    """
    convert = OpenCC("s2tw").convert
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for word in general_dictionary():
        if 1 < len(word) == len(traditional := convert(word)):
            for character, form in zip(word, traditional, strict=True):
                uses[character][form] += 1
    usual = {character: forms.most_common(1)[0][0] for character, forms in sorted(uses.items())}
    return {c: f for c, f in usual.items() if f != convert(c) and marks_of("simplified", c)}


def main(ucd: Path) -> None:
    members: list[list[str]] = [[] for _ in range(214)]
    for character, values in unihan(ucd / "Unihan_IRGSources.txt.bz2", "kRSUnicode"):
        # An apostrophe marks the simplified form of the same radical.
        members[int(values[0].split(".")[0].rstrip("'")) - 1].append(character)
    (DATA / "radicals.txt").write_text(
        "".join("".join(row) + "\n" for row in members), encoding="utf-8"
    )

    (DATA / "readings.tsv").write_text(readings(ucd / "Unihan_Readings.txt.bz2"), encoding="utf-8")

    characters = sorted(c for row in members for c in row)
    simplified = conversions("t2s", characters)
    links = [
        pair for name in ("t2s", "tw2s", "hk2s") for pair in conversions(name, characters).items()
    ]
    for character, values in unihan(ucd / "Unihan_Variants.txt.bz2", "kZVariant"):
        links += [(character, chr(int(value[2:].partition("<")[0], 16))) for value in values]
    tables = {
        "equivalents": radical_equivalents(ucd / "EquivalentUnifiedIdeograph.txt"),
        "simplified": simplified,
        "variants": representatives(links),
        "lone_forms": lone_forms(),
    }
    packed = {name: ["".join(table), "".join(table.values())] for name, table in tables.items()}
    (DATA / "spellings.json").write_text(
        json.dumps(packed, ensure_ascii=False, indent=1) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
