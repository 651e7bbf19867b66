"""`duplicates` on labelled pairs, and its time on many texts."""

import random
import time
from itertools import islice

from common import DATA, WIDE, print_table, run_parts

from glyph_hf.duplicates.groups import Copies
from glyph_hf.io.sources import FileReader
from glyph_hf.io.text_files import numbered_lines

PAIRS = DATA / "upstream" / "zejunwang1" / "CSTS"
TEMPLATE = "親愛的{}您好，您訂購的商品已經送達指定門市，請攜帶證件於期限內前往領取"
SURNAMES = "陳林黃張李王吳劉蔡楊許鄭謝洪郭邱曾廖賴徐周葉蘇莊呂江何蕭羅高潘簡朱鍾游彭詹胡施沈歐藍"
GIVEN = "文明志建國家俊偉宏雅淑惠美玲怡君婷佳宜欣冠宇承恩柏翰彥廷信義智慧成功健康名鳴軍鈞芳方"


def labelled(name: str, lines: slice) -> list[tuple[str, str, bool]]:
    rows = [line.split("\t")[-3:] for _, line in numbered_lines(PAIRS / name)][lines]
    return [(first, second, label == "1") for first, second, label in rows if first != second]


def quality() -> None:
    """Each pair is given alone."""
    sets = {
        "LCQMC dev, even lines": labelled("LCQMC/dev.txt", slice(1, None, 2)),
        "PAWS-X dev": labelled("PAWS-X/dev_2k.tsv", slice(1, None)),
    }
    rows = []
    for name, pairs in sets.items():
        for threshold in None, 0.9:
            merged = [same for *texts, same in pairs if Copies(texts, threshold).groups]
            counts = sum(same for *_, same in pairs), sum(merged), len(merged) - sum(merged)
            rows.append([name, str(threshold or "default"), *counts, sum(merged) / len(merged)])
    header = ["Pairs", "--threshold", "Labelled the same", "Merged rightly", "Wrongly", "Precision"]
    print_table(header, rows)


def speed() -> None:
    lines = [row.text for row in islice(FileReader().source(WIDE).documents(), 10**6)]
    draws, names = random.Random(0), [s + a + b for s in SURNAMES for a in GIVEN for b in GIVEN]
    corpora = [("Paragraphs", draws.sample(lines, count)) for count in (50_000, 500_000)]
    people = draws.sample(names, 50_000)
    corpora.append(("One template, all different people", list(map(TEMPLATE.format, people))))
    rows = []
    for name, texts in corpora:
        started = time.perf_counter()
        groups, characters = Copies(texts).groups, sum(map(len, texts))
        rows.append(
            [
                name,
                f"{len(texts):,}",
                f"{characters:,}",
                f"{len(groups):,}",
                time.perf_counter() - started,
            ]
        )
    print_table(["", "Texts", "Characters", "Groups", "Seconds"], rows)


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (quality, speed)})
