"""`SearchIndex` beside BM25 and a transformer, and at 500,000 paragraphs."""

import random
import resource
import time
from collections.abc import Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any
from unittest import mock

import bm25s
import numpy as np
from common import print_table, run_parts, seconds
from search_sets import (
    off_topic_questions,
    published_sets,
    taipei,
    wide_paragraphs,
    with_ocr_errors,
    without_tuning_queries,
)
from texts import transformer_encoder

from glyph_hf import Hit, SearchIndex
from glyph_hf.evaluation.lists import Judgement
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.text_scoring import Retriever, by_cosine, query_scores
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.search import candidates
from glyph_hf.search.calibration import GOOD_ANSWER

THRESHOLDS = 0.45, GOOD_ANSWER, 0.6
TOPN = 10
MOST_THRESHOLD_QUERIES = 1000
TIMED_QUERIES = 150


def bm25(passages: list[str], queries: list[str]) -> list[list[int]]:
    def tokens(text: str) -> list[str]:
        simplified = dictionary_key(default_segmenter().normalize(text)).lower()
        characters = list(filter(str.isalnum, simplified))
        return [*characters, *map("".join, pairwise(characters))]

    peer = bm25s.BM25()
    peer.index(list(map(tokens, passages)), show_progress=False)
    return peer.retrieve(list(map(tokens, queries)), k=TOPN, show_progress=False).documents.tolist()


def searching(encoder: Any = None) -> Retriever:
    def rank(passages: list[str], queries: list[str]) -> list[list[int]]:
        hit_lists = SearchIndex.from_texts(passages, encoder=encoder).search(queries, TOPN)
        return [[int(hit.id) for hit in hits] for hits in hit_lists]

    return rank


def report(retrievers: dict[str, Retriever]) -> None:
    sets = published_sets()
    cmrc, _, _, capretrieval = sets.values()
    sets["Its untuned queries"] = without_tuning_queries(capretrieval)
    sets["Taipei"] = taipei()
    sets["CMRC, OCR"] = with_ocr_errors(cmrc)
    sets["CapRetrieval, OCR"] = with_ocr_errors(capretrieval)

    def percentages(retriever: Retriever) -> list[float]:
        return [100 * float(query_scores(retriever, items).mean()) for items in sets.values()]

    rows = ([name, *percentages(retriever)] for name, retriever in retrievers.items())
    print_table(["", *sets], rows)


def quality() -> None:
    report({"BM25": bm25, "SearchIndex": searching()})


def transformer() -> None:
    """It scores higher on simplified text, so alone it is given that."""
    model = transformer_encoder()
    alone = by_cosine(lambda texts: model.encode(list(map(dictionary_key, texts))))
    report({"The transformer alone": alone, "SearchIndex with it": searching(model)})


def best_score(hits: list[Hit]) -> float:
    return hits[0].score if hits else 0


def shares_below(scores: list[float]) -> str:
    return " / ".join(f"{np.less(scores, least).mean():.0%}" for least in THRESHOLDS)


def shares_reaching(scores: list[float]) -> str:
    return " / ".join(f"{np.greater_equal(scores, least).mean():.0%}" for least in THRESHOLDS)


def errors_at_threshold(items: Sequence[Judgement], off_topic_queries: Sequence[str]) -> list[str]:
    """Answers that are withheld, and hits that are given where there is no answer."""
    passages = list(dict.fromkeys(item.passage for item in items))
    answers_by_query: dict[str, set[str]] = {}
    for query, passage, score in items:
        if score > 0:
            answers_by_query.setdefault(query, set()).add(passage)

    index = SearchIndex.from_texts(passages)
    answerable = []
    answer_removed = []
    for query, answers in islice(answers_by_query.items(), MOST_THRESHOLD_QUERIES):
        hits = index.search(query, topn=len(answers) + 1)
        answerable.append(best_score(hits))
        answer_removed.append(best_score([hit for hit in hits if hit.text not in answers]))
    off_topic = [best_score(hits) for hits in index.search(off_topic_queries, topn=1)]
    return [shares_below(answerable), shares_reaching(off_topic), shares_reaching(answer_removed)]


def threshold() -> None:
    off_topic_queries = off_topic_questions()
    sets = published_sets()
    sets["Taipei"] = taipei()
    sets["Its dev questions*"] = taipei("taipei_dev_questions.tsv")
    rows = ([name, *errors_at_threshold(items, off_topic_queries)] for name, items in sets.items())
    kinds = "Answerable, given nothing", "Off topic, given a hit", "Answer removed, given a hit"
    print_table([" / ".join(map(str, THRESHOLDS)), *kinds], rows)


def share_of_a_full_scan(index: SearchIndex, queries: list[str]) -> float:
    """How many of the hits of a search that reads every vector are found by the shortlist."""
    with mock.patch.object(candidates, "LEAST_SHORTLIST", len(index)):
        scanned = index.search(queries, TOPN)
    shares = []
    for hits, exact_hits in zip(index.search(queries, TOPN), scanned, strict=True):
        common_ids = {hit.id for hit in hits} & {hit.id for hit in exact_hits}
        shares.append(len(common_ids) / TOPN)
    return float(np.mean(shares))


def scale() -> None:
    """Run it alone, since the peak memory is the whole process's."""
    texts = wide_paragraphs()
    started = time.perf_counter()
    index = SearchIndex.from_texts(texts)
    index.search("醫生")
    build_seconds = time.perf_counter() - started
    peak_gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    row = [f"{len(texts):,}", f"{sum(map(len, texts)):,}", build_seconds, peak_gigabytes]
    print_table(["Paragraphs", "Characters", "Build, s", "Peak GB"], [row])

    rows = []
    for task in ("drcd", "capretrieval"):
        all_queries = sorted({item.query for item in SETS[task].items() if item.query})
        queries = random.Random(0).sample(all_queries, TIMED_QUERIES)
        milliseconds = [1000 * seconds(partial(index.search, query)) for query in queries]
        percentiles = np.percentile(milliseconds, [50, 95]).tolist()
        rows.append([task, *percentiles, share_of_a_full_scan(index, queries)])
    print_table(["Queries of", "Median ms", "95th percentile", "Of a full scan's best 10"], rows)


if __name__ == "__main__":
    parts = scale, quality, transformer, threshold
    run_parts(__doc__, {part.__name__: part for part in parts})
