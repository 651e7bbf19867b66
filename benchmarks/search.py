"""`SearchIndex` beside BM25 and a transformer, and at 500,000 paragraphs."""

import random
import resource
import time
from collections.abc import Sequence
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any
from unittest import mock

import bm25s
import numpy as np
from common import DATA, WIDE, print_table, run_parts, seconds
from texts import NAMES, RETRIEVAL, transformer_encoder

from glyph_hf import SearchIndex
from glyph_hf.evaluation.lists import Judgement
from glyph_hf.evaluation.sets import SETS, TUNING_SPLITS
from glyph_hf.evaluation.text_scoring import Retriever, by_cosine, query_scores
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.io.sources import FileReader
from glyph_hf.search import ranking
from glyph_hf.search.scores import GOOD_ANSWER

THRESHOLDS = 0.45, GOOD_ANSWER, 0.6
UPSTREAM = DATA / "upstream"


def bm25(passages: list[str], queries: list[str]) -> list[list[int]]:
    def tokens(text: str) -> list[str]:
        kept = list(
            filter(str.isalnum, dictionary_key(default_segmenter().normalize(text)).lower())
        )
        return [*kept, *map("".join, pairwise(kept))]

    peer = bm25s.BM25()
    peer.index(list(map(tokens, passages)), show_progress=False)
    return peer.retrieve(list(map(tokens, queries)), k=10, show_progress=False).documents.tolist()


def searching(encoder: Any = None) -> Retriever:
    def rank(passages: list[str], queries: list[str]) -> list[list[int]]:
        found = SearchIndex.from_texts(passages, encoder=encoder).search(queries)
        return [[int(hit.id) for hit in hits] for hits in found]

    return rank


def taipei(name: str = "taipei_questions.tsv") -> list[Judgement]:
    """Everyday questions, with every question of the city's FAQ as a candidate."""
    path = UPSTREAM / "p208p2002" / "taipei-QA-BERT" / "Taipei_QA_new.txt"
    faq = [line.partition(" ")[2] for line in path.read_text(encoding="utf-8").splitlines()]
    written = Path(__file__).with_name(name).read_text(encoding="utf-8")
    rows = (line.split("\t") for line in written.splitlines()[1:])
    asked = [Judgement(q, faq[int(n) - 1], 1.0) for q, lines in rows for n in lines.split(",")]
    return asked + [Judgement("", question, 0.0) for question in faq]


def with_ocr_errors(items: list[Judgement]) -> list[Judgement]:
    """Each character is misread 30% of the time, if FASPell's reporting split shows how."""
    misread: dict[str, list[str]] = {}
    for wrong, right in SETS["faspell_ocr"].items():
        for written, meant in zip(wrong, right, strict=False):
            if written != meant:
                misread.setdefault(meant, []).append(written)

    def spoiled(query: str) -> str:
        chance = random.Random(query)
        return "".join(
            chance.choice(misread.get(c, [c])) if chance.random() < 0.3 else c for c in query
        )

    return [item._replace(query=spoiled(item.query)) for item in items]


def report(rankers: dict[str, Retriever]) -> None:
    sets = [SETS[task].items() for task in RETRIEVAL]
    tuned = {item.query for item in TUNING_SPLITS["capretrieval"].items()}
    sets.append([item._replace(score=item.score * (item.query not in tuned)) for item in sets[3]])
    sets += [taipei(), with_ocr_errors(sets[0]), with_ocr_errors(sets[3])]
    rows = (
        [name, *(100 * float(query_scores(rank, items).mean()) for items in sets)]
        for name, rank in rankers.items()
    )
    others = "Its untuned queries", "Taipei", "CMRC, OCR", "CapRetrieval, OCR"
    print_table(["", *NAMES[:4], *others], rows)


def quality() -> None:
    report({"BM25": bm25, "SearchIndex": searching()})


def transformer() -> None:
    """It scores higher on simplified text, so alone it is given that."""
    model = transformer_encoder()
    alone = by_cosine(lambda texts: model.encode(list(map(dictionary_key, texts))))
    report({"The transformer alone": alone, "SearchIndex with it": searching(model)})


def errors_at_threshold(items: Sequence[Judgement], strangers: Sequence[str]) -> list[str]:
    """Answers that are withheld, and hits that are given where there is no answer."""
    passages = list(dict.fromkeys(item.passage for item in items))
    answers: dict[str, set[str]] = {}
    for query, passage, score in items:
        if score > 0:
            answers.setdefault(query, set()).add(passage)
    index = SearchIndex.from_texts(passages)
    best, others = [], []
    for query, right in list(answers.items())[:1000]:
        hits = index.search(query, len(right) + 1)
        best.append(hits[0].score if hits else 0)
        others.append(next((hit.score for hit in hits if hit.text not in right), 0))
    off_topic = [hits[0].score if hits else 0 for hits in index.search(strangers, 1)]
    return [
        " / ".join(f"{np.mean(errors):.0%}" for errors in by_threshold)
        for by_threshold in (
            [np.less(best, least) for least in THRESHOLDS],
            [np.greater_equal(off_topic, least) for least in THRESHOLDS],
            [np.greater_equal(others, least) for least in THRESHOLDS],
        )
    ]


def threshold() -> None:
    pairs = (UPSTREAM / "zejunwang1" / "CSTS" / "LCQMC" / "dev.txt").read_text(encoding="utf-8")
    strangers = [line.split("\t")[0] for line in pairs.splitlines()[1:1000:2]]
    sets = dict(zip(NAMES, (SETS[task].items() for task in RETRIEVAL), strict=False))
    rows = (
        [name, *errors_at_threshold(items, strangers)]
        for name, items in (
            sets | {"Taipei": taipei(), "Its dev questions*": taipei("taipei_dev_questions.tsv")}
        ).items()
    )
    kinds = "Answerable, given nothing", "Off topic, given a hit", "Answer removed, given a hit"
    print_table([" / ".join(map(str, THRESHOLDS)), *kinds], rows)


def scale() -> None:
    """Run it alone, since the peak memory is the whole process's."""
    lines = (row.text for row in FileReader().source(WIDE).documents() if len(row.text) >= 40)
    texts, started = list(islice(lines, 500_000)), time.perf_counter()
    index = SearchIndex.from_texts(texts)
    index.search("醫生")
    built, peak = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    sizes = f"{len(texts):,}", f"{sum(map(len, texts)):,}"
    print_table(["Paragraphs", "Characters", "Build, s", "Peak GB"], [[*sizes, built, peak / 1e6]])
    rows = []
    for task in ("drcd", "capretrieval"):
        asked = sorted({item.query for item in SETS[task].items() if item.query})
        queries = random.Random(0).sample(asked, 150)
        times = 1000 * np.array([seconds(partial(index.search, query)) for query in queries])
        with mock.patch.object(ranking, "_SHORTLIST", len(texts)):
            exact = index.search(queries)
        both = zip(index.search(queries), exact, strict=True)
        kept = float(np.mean([len({h.id for h in a} & {h.id for h in b}) / 10 for a, b in both]))
        rows.append([task, *np.percentile(times, [50, 95]).tolist(), kept])
    print_table(["Queries of", "Median ms", "95th percentile", "Of a full scan's best 10"], rows)


if __name__ == "__main__":
    parts = scale, quality, transformer, threshold
    run_parts(__doc__, {part.__name__: part for part in parts})
