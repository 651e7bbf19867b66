"""`NameMatcher` on abbreviations, addresses and typos, beside rapidfuzz."""

import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import real_names
from common import DATA, WORK, print_table, run_parts, seconds
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein
from real_names import Asked

from glyph_hf import NameMatcher, WordVectors
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.text_scoring import misspellings
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.confusions import ERROR_MODELS
from glyph_hf.hanzi.numerals import in_digits
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.matching.links import THRESHOLD
from glyph_hf.spelling.edit_distance import closest
from glyph_hf.spelling.entries import Entries
from glyph_hf.vectors.loading import open_model

VECTORS = WordVectors.from_pretrained()
SCORERS = fuzz.ratio, fuzz.WRatio, fuzz.partial_ratio, Levenshtein.normalized_similarity
NUMBER_IN_AN_ADDRESS = re.compile("[一二三四五六七八九十０]+(?=[段街路巷弄號])")
TABLE_ROWS = 100_000
PEER_ROWS = 1000  # rapidfuzz is timed on so many, and its time is in proportion
plain = default_segmenter().plain

BestMatch = Callable[[str], tuple[str, float]]  # from a name to an entry and its score


class Task(NamedTuple):
    listed: list[str]
    asked: list[Asked]


class Answers(NamedTuple):
    """The first match of each query."""

    is_right: np.ndarray
    scores: np.ndarray


class Accuracy(NamedTuple):
    precision: float
    recall: float

    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0

    def cell(self) -> str:
        return f"{self.precision:.3f}; {self.recall:.3f}".replace("0.", ".")


def abbreviations() -> Task:
    train = list(real_names.abbreviations(DATA, "train"))
    dev = list(real_names.abbreviations(DATA, "dev"))
    listed = dict.fromkeys(pair.meant for pair in train + dev)
    return Task(list(listed), [pair for pair in dev if pair.written])


def all_roads() -> list[str]:
    return [line for _, line in numbered_lines(DATA / "lists" / "taiwan-roads.txt.xz")]


def typed_address(road: str, draws: random.Random) -> str:
    """With digits for its numerals, 台 for 臺, and a house number."""

    def as_digits(number: re.Match[str]) -> str:
        return in_digits(number[0].replace("０", "0")) or number[0]

    typed = NUMBER_IN_AN_ADDRESS.sub(as_digits, road).replace("臺", "台")
    return f"{typed}{draws.randint(1, 300)}號"


def roads() -> Task:
    listed = all_roads()
    draws = random.Random(0)
    asked = [Asked(typed_address(road, draws), road) for road in draws.sample(listed, 1500)]
    return Task(listed, asked)


@cache
def real_typos() -> list[Any]:
    sets = "sighan2015", "ecspell", "faspell_ocr"
    return [typo for name in sets for typo in SETS[name].items()]


def with_one_error(pairs: list[Asked]) -> list[Asked]:
    return [
        pair for pair in pairs if real_names.has_one_error(plain(pair.written), plain(pair.meant))
    ]


def words() -> Task:
    """Among the model's 10,000 commonest."""
    misspelt = misspellings(real_typos(), open_model(VECTORS).lexicon)
    asked = with_one_error([Asked(wrong, right) for wrong, right, _ in misspelt])
    listed = [pair.meant for pair in asked] + VECTORS.index_to_key[:10_000]
    in_one_spelling = {plain(word): word for word in listed}
    return Task(list(in_one_spelling.values()), asked)


def phrases() -> Task:
    """Among all the clauses of the right sentences."""
    clauses = list(dict.fromkeys(real_names.clauses(real_typos())))
    listed = dict.fromkeys(clause.meant for clause in clauses)
    return Task(list(listed), with_one_error(clauses))


TASKS = {
    "Abbreviations": abbreviations,
    "Roads": roads,
    "Words with a typo": words,
    "Phrases with a typo": phrases,
}


def ours(listed: list[str]) -> BestMatch:
    matcher = NameMatcher(listed, model=VECTORS)

    def best_match(name: str) -> tuple[str, float]:
        (match,) = matcher.candidates(name, topn=1)
        return match.entry, match.score

    return best_match


def typos_only(listed: list[str]) -> BestMatch:
    """The edit distance that `suggest` uses for a vocabulary."""
    entries = Entries(listed, default_segmenter().fold)
    rarities = np.zeros(len(listed), np.float32)

    def best_match(name: str) -> tuple[str, float]:
        rows, costs = closest(entries, rarities, name, ERROR_MODELS["any"], count=1)
        if not len(rows):
            return "", -np.inf
        return listed[rows[costs.argmin()]], -costs.min()

    return best_match


def rapidfuzz(listed: list[str], scorer: Any) -> BestMatch:
    """Given the same folding of scripts and widths as ours."""
    plain_entries = list(map(plain, listed))

    def best_match(name: str) -> tuple[str, float]:
        _, score, row = process.extractOne(plain(name), plain_entries, scorer=scorer)
        return listed[row], score

    return best_match


def answers(best_match: BestMatch, asked: list[Asked]) -> Answers:
    is_right = []
    scores = []
    for written, meant in asked:
        entry, score = best_match(written)
        is_right.append(plain(entry) == plain(meant))
        scores.append(score)
    return Answers(np.array(is_right), np.array(scores))


def share_right(best_match: BestMatch, asked: list[Asked]) -> float:
    return float(answers(best_match, asked).is_right.mean())


def accuracy(answered: Answers, threshold: float, answerable: int) -> Accuracy:
    """`answerable` is how many of the queries have their entry in the list."""
    passed = answered.scores >= threshold
    right = answered.is_right[passed].sum()
    return Accuracy(precision=right / max(passed.sum(), 1), recall=right / answerable)


def median_milliseconds(best_match: BestMatch, asked: list[Asked]) -> float:
    times = [seconds(partial(best_match, pair.written)) for pair in asked]
    return 1000 * float(np.median(times))


def quality() -> None:
    rows = []
    for name, task in TASKS.items():
        listed, asked = task()
        rows.append(
            [
                name,
                f"{len(asked):,}",
                f"{len(listed):,}",
                share_right(ours(listed), asked),
                share_right(typos_only(listed), asked),
                max(share_right(rapidfuzz(listed, scorer), asked) for scorer in SCORERS),
            ]
        )
    header = ["First match right", "Queries", "Entries", "Ours", "Typos only", "rapidfuzz's best"]
    print_table(header, rows)


def thresholds() -> None:
    """With a third of the queries absent. rapidfuzz gets its best scorer and threshold for each."""
    rows = []
    for name, task in TASKS.items():
        listed, asked = task()
        meant = sorted({plain(pair.meant) for pair in asked})
        absent = set(random.Random(0).sample(meant, len(meant) // 3))
        listed = [entry for entry in listed if plain(entry) not in absent]
        answerable = sum(plain(pair.meant) not in absent for pair in asked)

        our_answers = answers(ours(listed), asked)
        results = [accuracy(our_answers, threshold, answerable) for threshold in (0.5, 0.8)]
        peer_results = []
        for scorer in SCORERS:
            peer_answers = answers(rapidfuzz(listed, scorer), asked)
            for threshold in np.unique(peer_answers.scores):
                peer_results.append(accuracy(peer_answers, threshold, answerable))
        results.append(max(peer_results, key=Accuracy.f1))
        rows.append([name, *(result.cell() for result in results)])
    print_table(["Precision; recall", "At 0.5", "At 0.8", "rapidfuzz's best F1"], rows)


def real_lists() -> None:
    """Most of these names are absent. They are matched as a column, and each by itself."""
    rows = []
    for kind in real_names.LABELLED:
        listed = real_names.entries(DATA, kind)
        names, right = zip(*real_names.labelled(DATA, kind), strict=True)
        answerable = sum(map(bool, right))
        matcher = NameMatcher(listed, model=VECTORS)

        def judged(found: list[tuple[str, float]], right: Any = right) -> Answers:
            is_right = [entry in meant for (entry, _), meant in zip(found, right, strict=True)]
            return Answers(np.array(is_right), np.array([score for _, score in found]))

        in_a_column = [match[:2] if match else ("", 0.0) for match in matcher.match(names)]
        results = [
            accuracy(judged(found), THRESHOLD, answerable)
            for found in (in_a_column, list(map(ours(listed), names)))
        ]
        peers = [judged(list(map(rapidfuzz(listed, scorer), names))) for scorer in SCORERS]
        at_each = (accuracy(peer, t, answerable) for peer in peers for t in np.unique(peer.scores))
        results.append(max(at_each, key=Accuracy.f1))
        rows.append([kind, len(names), answerable, *(result.cell() for result in results)])
    header = ["Precision; recall", "Names", "Listed", "A column", "Alone", "rapidfuzz's best F1"]
    print_table(header, rows)


def tables() -> None:
    """The whole command. No address is typed as it is listed, and half are absent."""
    draws = random.Random(0)
    addresses = [f"{road}{lane}巷" for road in all_roads() for lane in range(1, 5)]
    chosen = draws.sample(addresses, TABLE_ROWS * 3 // 2)
    files = {
        "table.txt": [typed_address(address, draws) for address in chosen[:TABLE_ROWS]],
        "list.txt": chosen[-TABLE_ROWS:],
    }
    for name, lines in files.items():
        (WORK / name).write_text("\n".join(lines), encoding="utf-8")
    command = [sys.executable, "-m", "glyph_hf", "match", *(str(WORK / name) for name in files)]
    taken = seconds(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL))

    entries = list(map(plain, files["list.txt"]))
    some = list(map(plain, files["table.txt"][:PEER_ROWS]))
    peer = seconds(partial(process.cdist, some, entries, scorer=fuzz.ratio, workers=-1))
    row = [f"{TABLE_ROWS:,}", round(taken), round(peer * TABLE_ROWS / PEER_ROWS)]
    print_table(["Names and entries", "Seconds", "rapidfuzz's cdist"], [row])


def speed() -> None:
    draws = random.Random(0)
    common_words = VECTORS.index_to_key[:30_000]
    road_names = all_roads()
    lists = {
        "The roads": road_names,
        "Roads with house numbers": [f"{road}{n}號" for road in road_names for n in range(1, 24)],
        "Two to six random words": [
            "".join(draws.choices(common_words, k=draws.randint(2, 6))) for _ in range(10**6)
        ],
    }
    rows = []
    for name, listed in lists.items():
        asked = [Asked(entry[1:].replace("臺", "台"), entry) for entry in draws.sample(listed, 100)]
        started = time.perf_counter()
        best_match = ours(listed)
        best_match("醫聲")  # the first query builds what is left of the index
        indexing_seconds = time.perf_counter() - started
        rows.append(
            [
                name,
                f"{len(listed):,}",
                indexing_seconds,
                median_milliseconds(best_match, asked),
                median_milliseconds(rapidfuzz(listed, fuzz.ratio), asked),
                share_right(best_match, asked),
            ]
        )
    print_table(["List", "Entries", "Indexing, s", "Median ms", "rapidfuzz's", "Right"], rows)


if __name__ == "__main__":
    run_parts(
        __doc__, {part.__name__: part for part in (quality, thresholds, real_lists, tables, speed)}
    )
