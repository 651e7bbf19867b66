"""`duplicates` on labelled pairs, and its time on many texts."""

import random
import time
from itertools import islice, product
from typing import NamedTuple

from common import DATA, WIDE, print_table, run_parts

from glyph_hf import find_duplicates
from glyph_hf.io.sources import FileReader
from glyph_hf.io.text_files import numbered_lines

PAIRS = DATA / "upstream" / "zejunwang1" / "CSTS"
TEMPLATE = "親愛的{}您好，您訂購的商品已經送達指定門市，請攜帶證件於期限內前往領取"
SURNAMES = "陳林黃張李王吳劉蔡楊許鄭謝洪郭邱曾廖賴徐周葉蘇莊呂江何蕭羅高潘簡朱鍾游彭詹胡施沈歐藍"
GIVEN_NAME_CHARACTERS = (
    "文明志建國家俊偉宏雅淑惠美玲怡君婷佳宜欣冠宇承恩柏翰彥廷信義智慧成功健康名鳴軍鈞芳方"
)


class Pair(NamedTuple):
    texts: list[str]
    is_same: bool


def labelled_pairs(name: str, lines: slice) -> list[Pair]:
    """Without those whose texts are identical."""
    rows = [line.split("\t")[-3:] for _, line in numbered_lines(PAIRS / name)]
    return [
        Pair([first, second], is_same=label == "1")
        for first, second, label in rows[lines]
        if first != second
    ]


def quality() -> None:
    """Each pair is given alone."""
    sets = {
        "LCQMC dev, even lines": labelled_pairs("LCQMC/dev.txt", slice(1, None, 2)),
        "PAWS-X dev": labelled_pairs("PAWS-X/dev_2k.tsv", slice(1, None)),
    }
    rows = []
    for name, pairs in sets.items():
        same = sum(pair.is_same for pair in pairs)
        for threshold in None, 0.9:
            merged = [pair for pair in pairs if find_duplicates(pair.texts, threshold)]
            rightly = sum(pair.is_same for pair in merged)
            wrongly = len(merged) - rightly
            precision = rightly / len(merged)
            rows.append([name, str(threshold or "default"), same, rightly, wrongly, precision])
    header = ["Pairs", "--threshold", "Labelled the same", "Merged rightly", "Wrongly", "Precision"]
    print_table(header, rows)


def reprints() -> None:
    """The pairs of news articles that share nine tenths of their text, among all the articles."""
    articles = [line for _, line in numbered_lines(DATA / "news" / "articles.txt.xz")]
    lines = (line.split("\t") for _, line in numbered_lines(DATA / "news" / "near-pairs.tsv"))
    pairs = [(int(cells[0]), int(cells[1])) for cells in lines if cells[0].isdecimal()]
    rows = []
    for threshold in None, 0.9:
        groups = find_duplicates(articles, threshold)
        group_of = {text: number for number, group in enumerate(groups) for text in group}
        grouped = [one in group_of and group_of[one] == group_of.get(other) for one, other in pairs]
        shares = [sum(some) / len(some) for some in (grouped, grouped[1::2])]
        rows.append([str(threshold or "default"), len(groups), *shares])
    print_table(["--threshold", "Groups", f"Of {len(pairs)} pairs", "Of every second"], rows)


def speed() -> None:
    draws = random.Random(0)
    documents = islice(FileReader().source(WIDE).documents(), 10**6)
    paragraphs = [document.text for document in documents]
    names = list(map("".join, product(SURNAMES, GIVEN_NAME_CHARACTERS, GIVEN_NAME_CHARACTERS)))
    corpora = [
        ("Paragraphs", draws.sample(paragraphs, 50_000)),
        ("Paragraphs", draws.sample(paragraphs, 500_000)),
        (
            "One template, all different people",
            [TEMPLATE.format(name) for name in draws.sample(names, 50_000)],
        ),
    ]
    rows = []
    for name, texts in corpora:
        started = time.perf_counter()
        groups = find_duplicates(texts)
        elapsed = time.perf_counter() - started
        characters = sum(map(len, texts))
        rows.append([name, f"{len(texts):,}", f"{characters:,}", f"{len(groups):,}", elapsed])
    print_table(["", "Texts", "Characters", "Groups", "Seconds"], rows)


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (quality, reprints, speed)})
