"""`suggest --words` on abbreviations, addresses and typos, beside rapidfuzz."""

import random
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from common import DATA, print_table, run_parts, seconds
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from glyph_hf import WordVectors
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.text_scoring import misspellings
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.confusions import ERROR_MODELS
from glyph_hf.hanzi.numerals import in_digits
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.spelling.edit_distance import closest
from glyph_hf.spelling.entries import Entries
from glyph_hf.vectors.loading import open_model

VECTORS, PLAIN = WordVectors.from_pretrained(), default_segmenter().plain
ABBREVIATIONS = DATA / "upstream" / "zhangyics" / "Chinese-abbreviation-dataset"
SCORERS = fuzz.ratio, fuzz.WRatio, fuzz.partial_ratio, Levenshtein.normalized_similarity
Best = Callable[[str], tuple[str, float]]


class Task(NamedTuple):
    listed: list[str]
    asked: list[tuple[str, str]]  # as it was typed, and the entry meant


def abbreviations() -> Task:
    def pairs(split: str) -> list[tuple[str, str]]:
        rows = (line.split(": ") for _, line in numbered_lines(ABBREVIATIONS / f"{split}_set.txt"))
        return [(short, re.sub(r"/\w+| ", "", full)) for short, full in rows]

    listed = dict.fromkeys(full for split in ("train", "dev") for _, full in pairs(split))
    return Task(list(listed), [pair for pair in pairs("dev") if pair[0] != "n"])


def all_roads() -> list[str]:
    return [line for _, line in numbered_lines(DATA / "lists" / "taiwan-roads.txt.xz")]


def typed_address(road: str, draws: random.Random) -> str:
    numbers = re.compile("[一二三四五六七八九十０]+(?=[段街路巷弄號])")
    road = numbers.sub(lambda found: in_digits(found[0].replace("０", "0")) or found[0], road)
    return f"{road.replace('臺', '台')}{draws.randint(1, 300)}號"


def roads() -> Task:
    listed, draws = all_roads(), random.Random(0)
    return Task(listed, [(typed_address(road, draws), road) for road in draws.sample(listed, 1500)])


@cache
def real_typos() -> list[Any]:
    return [
        typo for name in ("sighan2015", "ecspell", "faspell_ocr") for typo in SETS[name].items()
    ]


def has_one_error(written: str, meant: str) -> bool:
    return sum(map(str.__ne__, PLAIN(written), PLAIN(meant))) == 1


def words() -> Task:
    """Among the model's 10,000 commonest."""
    found = misspellings(real_typos(), open_model(VECTORS).lexicon)
    asked = [(wrong, right) for wrong, right, _ in found if has_one_error(wrong, right)]
    listed = [*(right for _, right in asked), *VECTORS.index_to_key[:10_000]]
    return Task(list({PLAIN(word): word for word in listed}.values()), asked)


def phrases() -> Task:
    """Among all the clauses of the right sentences."""
    clauses = [
        (written, meant)
        for typo in real_typos()
        for written, meant in zip(*(re.split(r"\W", text) for text in typo), strict=False)
        if 3 < len(meant) < 16
    ]
    asked = [pair for pair in dict.fromkeys(clauses) if has_one_error(*pair)]
    return Task(list(dict.fromkeys(meant for _, meant in clauses)), asked)


TASKS = {
    "Abbreviations": abbreviations,
    "Roads": roads,
    "Words with a typo": words,
    "Phrases with a typo": phrases,
}


def ours(listed: list[str]) -> Best:
    return lambda name: VECTORS.suggest(name, words=listed, topn=1)[0]


def typos_only(listed: list[str]) -> Best:
    """The edit distance that `suggest` uses for a vocabulary."""
    entries = Entries(listed, default_segmenter().fold)

    def best(name: str) -> tuple[str, float]:
        rows, costs = closest(entries, np.zeros(len(listed), "f4"), name, ERROR_MODELS["any"], 1)
        return (listed[rows[costs.argmin()]], -costs.min()) if len(rows) else ("", -np.inf)

    return best


def rapidfuzz(listed: list[str], scorer: Any) -> Best:
    """Given the same folding of scripts and widths as ours."""
    plain = list(map(PLAIN, listed))

    def best(name: str) -> tuple[str, float]:
        _, score, row = process.extractOne(PLAIN(name), plain, scorer=scorer)
        return listed[row], score

    return best


def answers(best: Best, asked: list[tuple[str, str]]) -> tuple[np.ndarray, np.ndarray]:
    """Whether each first match is right, and its score."""
    found = [best(name) for name, _ in asked]
    right = [
        PLAIN(entry) == PLAIN(meant) for (entry, _), (_, meant) in zip(found, asked, strict=True)
    ]
    return np.array(right), np.array([score for _, score in found])


def quality() -> None:
    rows = []
    for name, task in TASKS.items():
        listed, asked = task()
        own = [float(answers(way(listed), asked)[0].mean()) for way in (ours, typos_only)]
        peer = max(float(answers(rapidfuzz(listed, s), asked)[0].mean()) for s in SCORERS)
        rows.append([name, f"{len(asked):,}", f"{len(listed):,}", *own, peer])
    header = ["First match right", "Queries", "Entries", "Ours", "Typos only", "rapidfuzz's best"]
    print_table(header, rows)


def thresholds() -> None:
    """With a third of the queries absent. rapidfuzz gets its best scorer and threshold for each."""
    rows = []
    for name, task in TASKS.items():
        listed, asked = task()
        absent = {PLAIN(meant) for _, meant in asked}
        absent = set(random.Random(0).sample(sorted(absent), len(absent) // 3))
        listed = [entry for entry in listed if PLAIN(entry) not in absent]
        present = sum(PLAIN(meant) not in absent for _, meant in asked)

        def figures(right: np.ndarray, passed: np.ndarray, present: int = present) -> list[float]:
            return [right[passed].sum() / max(passed.sum(), 1), right[passed].sum() / present]

        right, scores = answers(ours(listed), asked)
        cells = [figures(right, scores >= least) for least in (0.5, 0.8)]
        peer = (answers(rapidfuzz(listed, scorer), asked) for scorer in SCORERS)
        tried = [figures(right, own >= least) for right, own in peer for least in np.unique(own)]
        cells.append(max(tried, key=lambda pair: pair[0] * pair[1] / (sum(pair) or 1)))
        rows.append([name, *(f"{p:.3f}; {r:.3f}".replace("0.", ".") for p, r in cells)])
    print_table(["Precision; recall", "At 0.5", "At 0.8", "rapidfuzz's best F1"], rows)


def speed() -> None:
    draws, common, listed = random.Random(0), VECTORS.index_to_key[:30_000], all_roads()
    lists = {
        "The roads": listed,
        "Roads with house numbers": [f"{road}{n}號" for road in listed for n in range(1, 24)],
        "Two to six random words": [
            "".join(draws.choices(common, k=draws.randint(2, 6))) for _ in range(10**6)
        ],
    }
    rows = []
    for name, entries in lists.items():
        meant = draws.sample(entries, 100)
        asked = [(entry[1:].replace("臺", "台"), entry) for entry in meant]
        indexing = seconds(partial(ours(entries), "醫聲"))
        own, peer = (
            1000 * float(np.median([seconds(partial(best, query)) for query, _ in asked]))
            for best in (ours(entries), rapidfuzz(entries, fuzz.ratio))
        )
        right = float(answers(ours(entries), asked)[0].mean())
        rows.append([name, f"{len(entries):,}", indexing, own, peer, right])
    print_table(["List", "Entries", "Indexing, s", "Median ms", "rapidfuzz's", "Right"], rows)


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (quality, thresholds, speed)})
