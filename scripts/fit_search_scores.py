"""Prints the `good_match` weights of glyph_hf/search/scores.py, fitted on tuning questions only.

    python scripts/fit_search_scores.py [--encoder]

It reads the benchmarks' data. On each of several indexes it counts the answerable queries that get
nothing and the off-topic ones that get a hit. It makes the sum of those shares' squares least, so
that no index pays for the others.
"""

import argparse
import lzma
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

sys.path.append(str(Path(__file__).resolve().parent.parent / "benchmarks"))

import numpy as np
from common import DATA
from scipy.optimize import minimize
from scipy.special import expit
from search_sets import (
    LAWS,
    off_topic_questions,
    taipei,
    wide_paragraphs,
    with_ocr_errors,
    written_rows,
)
from texts import transformer_encoder

from glyph_hf.evaluation.lists import Judgement
from glyph_hf.evaluation.sets import TUNING_SPLITS
from glyph_hf.search.calibration import GOOD_MATCH_RANGE, Circumstances
from glyph_hf.search.following import index_of_files
from glyph_hf.search.open_index import OpenIndex

MOST_QUERIES = 300  # of one kind
SOFTNESS = 0.02  # of the step from a hit to none, so that the errors have a gradient
# The share of errors that counts as one. The sets of everyday questions are small, so theirs is
# half of the 20% that is acceptable.
MISSED_EVERYDAY = 0.1
MISSED_KEYWORDS = 0.2
MISSED_IN_ITS_WORDS = 0.15
OFF_TOPIC_QUESTIONS = 0.11
OTHER_OFF_TOPIC = 0.4  # chat, keywords and long lines, some of which an index does have
# The loss has several minima, since few questions are of one word.
STARTS = [Circumstances(one_word, 0.6, 0.5, 0.4, 0, 0, 0) for one_word in (0.6, 0.7, 0.8)]


class Queries(NamedTuple):
    name: str
    texts: list[str]
    tolerance: float
    is_answerable: bool = False


class Trial(NamedTuple):
    """Some queries, each with its best match in one index."""

    queries: Queries
    matches: np.ndarray
    circumstances: np.ndarray

    def margins(self, weights: np.ndarray) -> np.ndarray:
        """Positive for a query that is treated wrongly."""
        above = self.matches - np.clip(self.circumstances @ weights, *GOOD_MATCH_RANGE)
        return -above if self.queries.is_answerable else above

    def report(self, weights: np.ndarray) -> str:
        return f"{self.queries.name} {np.mean(self.margins(weights) > 0):.0%}"


def some(texts: list[str], count: int = MOST_QUERIES) -> list[str]:
    distinct = list(dict.fromkeys(texts))
    return random.Random(0).sample(distinct, min(count, len(distinct)))


def questions(items: list[Judgement]) -> list[str]:
    return some([item.query for item in items if item.score > 0])


def lines_of(name: str, lengths: range) -> list[str]:
    with lzma.open(DATA / "general" / f"{name}.txt.xz", "rt", encoding="utf-8") as file:
        return some([line for line in map(str.strip, file) if len(line) in lengths], 100)


def part_of(items: list[Judgement], passage_count: int) -> list[Judgement]:
    """As a smaller collection would be. The passages that are answers come first."""
    answers_first = sorted(items, key=lambda item: item.score == 0)
    kept = set(list(dict.fromkeys(item.passage for item in answers_first))[:passage_count])
    return [item for item in items if item.passage in kept]


def indexes(encoder: Any) -> Iterator[tuple[str, OpenIndex, list[Queries]]]:
    """Each with the queries to try on it."""

    def indexed(items: list[Judgement]) -> OpenIndex:
        index = OpenIndex.empty(model=None, encoder=encoder)
        passages = list(dict.fromkeys(item.passage for item in items))
        index.add(passages, ids=None, metadata=None, replace=False)
        return index

    def answerable(texts: list[str], tolerance: float, name: str = "answerable") -> Queries:
        return Queries(name, texts, tolerance, is_answerable=True)

    cmrc = TUNING_SPLITS["cmrc2018"].items()
    captions = TUNING_SPLITS["capretrieval"].items()
    lcqmc = Queries("off topic", off_topic_questions(for_tuning=True), OFF_TOPIC_QUESTIONS)
    chat = Queries("chat", lines_of("xpersona", range(8, 30)), OTHER_OFF_TOPIC)
    long_lines = Queries("long lines", lines_of("cataclysm-dda", range(40, 90)), OTHER_OFF_TOPIC)
    off_topic = [lcqmc, chat, long_lines, Queries("keywords", questions(captions), OTHER_OFF_TOPIC)]

    for count in (12, 1000):
        items = part_of(cmrc, count)
        typed = answerable(questions(items), MISSED_IN_ITS_WORDS)
        with_errors = questions(with_ocr_errors(items, for_tuning=True))
        misread = answerable(with_errors, MISSED_IN_ITS_WORDS, "misread")
        yield f"CMRC, up to {count}", indexed(items), [typed, misread, *off_topic]
    for count in (5, 30, 200, 10_000):
        items = part_of(taipei("taipei_dev_questions.tsv"), count)
        everyday = answerable(questions(items), MISSED_EVERYDAY)
        yield f"Taipei, up to {count}", indexed(items), [everyday, *off_topic]
    keywords = answerable(questions(captions), MISSED_KEYWORDS)
    yield "CapRetrieval", indexed(captions), [keywords, lcqmc, chat, long_lines]
    laws = index_of_files(LAWS, encoding="utf-8", exclude=(), model=None, encoder=encoder)
    everyday = answerable(
        [row[0] for row in written_rows("laws_dev_questions.tsv")], MISSED_EVERYDAY
    )
    yield "Laws", laws, [everyday, *off_topic]

    if encoder:
        return  # it would take hours over the large indexes
    others = [Judgement("", text, 0.0) for text in wide_paragraphs()]
    for count in (10_000, 150_000):
        items = cmrc + random.Random(0).sample(others, count)
        yield f"CMRC among {count}", indexed(items), [typed, lcqmc]


def tried(index: OpenIndex, queries: Queries) -> Trial:
    ranker = index.ranker()
    matches = []
    circumstances = []
    for query in map(ranker.query, queries.texts):
        batches = ranker.read_candidates(query, topn=1, allowed_rows=None)
        best = [ranker.scoring.matches(batch.evidence, query.length).max() for batch in batches]
        matches.append(max(best, default=0))
        circumstances.append(ranker.circumstances(query))
    return Trial(queries, np.array(matches), np.array(circumstances))


def loss(weights: np.ndarray, trials: list[Trial]) -> float:
    shares = [expit(trial.margins(weights) / SOFTNESS).mean() for trial in trials]
    tolerances = [trial.queries.tolerance for trial in trials]
    return float(np.square(np.divide(shares, tolerances)).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", action="store_true", help="fit those for a sentence encoder")
    encoder = transformer_encoder() if parser.parse_args().encoder else None

    by_index = {
        name: [tried(index, queries) for queries in kinds]
        for name, index, kinds in indexes(encoder)
    }
    all_trials = [trial for trials in by_index.values() for trial in trials]
    fits = [minimize(loss, np.array(start), args=(all_trials,)) for start in STARTS]
    weights = min(fits, key=lambda fit: fit.fun).x.round(3)
    for name, trials in by_index.items():
        print(f"{name}: {', '.join(trial.report(weights) for trial in trials)}")
    print(Circumstances._make(weights.tolist()))


if __name__ == "__main__":
    main()
