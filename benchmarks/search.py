"""`SearchIndex` beside BM25 on characters and their pairs, and at 500,000 paragraphs."""

import random
import resource
import time
from functools import partial, partialmethod
from itertools import islice, pairwise
from unittest import mock

import bm25s
import numpy as np
from common import WIDE, print_table, run_parts, seconds
from texts import NAMES, RETRIEVAL

from glyph_hf import SearchIndex, WordVectors
from glyph_hf.corpus.sources import FileReader
from glyph_hf.evaluation.lists import Judgement
from glyph_hf.evaluation.sets import SETS, TUNING_SPLITS
from glyph_hf.evaluation.text_scoring import Retriever, query_scores
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.search import ranking
from glyph_hf.search.duplicates import DEFAULT_THRESHOLD, near_copies


def bm25(passages: list[str], queries: list[str]) -> list[list[int]]:
    def tokens(text: str) -> list[str]:
        kept = list(
            filter(str.isalnum, dictionary_key(default_segmenter().normalize(text)).lower())
        )
        return [*kept, *map("".join, pairwise(kept))]

    peer = bm25s.BM25()
    peer.index(list(map(tokens, passages)), show_progress=False)
    return peer.retrieve(list(map(tokens, queries)), k=10, show_progress=False).documents.tolist()


def searching(vectors: WordVectors, expand: bool) -> Retriever:
    def rank(passages: list[str], queries: list[str]) -> list[list[int]]:
        lexical = partialmethod(ranking.PassageRanker.lexical, expand=expand)
        with mock.patch.object(ranking.PassageRanker, "lexical", lexical):
            found = SearchIndex.from_texts(passages, vectors).search(queries)
        return [[int(hit.id) for hit in hits] for hits in found]

    return rank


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


def quality() -> None:
    sets, vectors = [SETS[task].items() for task in RETRIEVAL], WordVectors.from_pretrained()
    tuned = {item.query for item in TUNING_SPLITS["capretrieval"].items()}
    sets.append([item._replace(score=item.score * (item.query not in tuned)) for item in sets[3]])
    sets += [with_ocr_errors(sets[0]), with_ocr_errors(sets[3])]
    rankers = {
        "BM25 on characters and pairs": bm25,
        "SearchIndex": searching(vectors, expand=True),
        "without look-alikes and sound-alikes": searching(vectors, expand=False),
    }
    rows = [
        [name, *(100 * float(query_scores(rank, items).mean()) for items in sets)]
        for name, rank in rankers.items()
    ]
    print_table(["", *NAMES[:4], "Its untuned queries", "CMRC, OCR", "CapRetrieval, OCR"], rows)


def scale() -> None:
    """Run it alone, since the peak memory is the whole process's."""
    lines = (text for text, _ in FileReader().source(WIDE).documents() if len(text) >= 40)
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


def duplicates() -> None:
    lines = [text for text, _ in islice(FileReader().source(WIDE).documents(), 200_000)]
    fold, rows = WordVectors.from_pretrained()._lexicon.segmenter.plain, []
    for count in (20_000, 200_000):
        started, texts = time.perf_counter(), random.Random(0).sample(lines, count)
        groups = near_copies(texts, fold, DEFAULT_THRESHOLD)
        rows.append([f"{count:,}", f"{len(groups):,}", time.perf_counter() - started])
    print_table(["Paragraphs", "Groups", "Seconds"], rows)


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (scale, quality, duplicates)})
