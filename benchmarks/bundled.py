"""The bundled model beside its teacher."""

import re
import subprocess
import sys
from collections import Counter
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from common import (
    PAIR_NAMES,
    PAIRS,
    as_model,
    corpus_lines,
    print_table,
    run_parts,
    scores,
    seconds,
    words_of,
)
from rare import share_beside_their_kind
from scipy import sparse

from glyph_hf import WordVectors, bundled_model
from glyph_hf.hanzi.tables import default_segmenter
from glyph_hf.vectors.opening import open_model

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TASKS = (*PAIRS, "wordnet", "analogy")
LOCAL_WORDS = ("虱目魚", "鹽水蜂炮", "赤崁樓", "登革熱", "黑面琵鷺", "夜市")


@cache
def teacher() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(TEACHER)


def quality() -> None:
    model, rows = open_model(None), []
    for script in ("traditional", "simplified"):
        tasks = [task for task in TASKS if script == "traditional" or task != "wordnet"]
        found = scores(model, tasks, "compose", script)
        rare = share_beside_their_kind(model.vector)["all"] if script == "traditional" else None
        rows.append([f"bundled, {script}", *map(found.get, TASKS), rare])
    words = words_of(PAIRS)
    found = scores(as_model(words, teacher().encode(words, batch_size=256)), TASKS[:-1], "compose")
    rows.append(
        ["teacher", *map(found.get, TASKS), share_beside_their_kind(teacher().encode)["all"]]
    )
    print_table(["", *PAIR_NAMES, "WordNet", "Analogy", "Rare characters"], rows)


def cost() -> None:
    sentences = [s for line in corpus_lines("drcd")[:600] for s in line.split("。") if s.strip()]
    vectors, few = WordVectors.from_pretrained(), sentences[::12]
    sides = ((vectors, sentences), (teacher(), few))
    turns = [[len(s) / seconds(partial(model.encode, s)) for model, s in sides] for _ in range(5)]
    rates = np.median(turns, axis=0)
    sizes = [
        sum(file.stat().st_size for file in Path(bundled_model()).iterdir()),
        sum(tensor.nbytes for tensor in teacher().state_dict().values()),
    ]
    programs = [
        "import glyph_hf; glyph_hf.WordVectors.from_pretrained().encode('醫生')",
        f"import sentence_transformers as s; s.SentenceTransformer({TEACHER!r}).encode('醫生')",
    ]
    starts = [
        seconds(
            partial(subprocess.run, [sys.executable, "-c", code], check=True, capture_output=True)
        )
        for code in programs
    ]
    rows: list[list[Any]] = [
        ["Megabytes", *(size / 1e6 for size in sizes), f"{sizes[1] / sizes[0]:.0f}x"],
        ["Seconds to the first vector", *starts, f"{starts[1] / starts[0]:.0f}x"],
        ["Sentences a second", *(f"{rate:,.0f}" for rate in rates), f"{rates[0] / rates[1]:.0f}x"],
    ]
    print_table(["", "Bundled", "Teacher", "Ratio"], rows)


def bm25(queries: list[str], documents: list[str], k1: float = 1.5, b: float = 0.75) -> np.ndarray:
    segmenter, columns = default_segmenter(), dict[str, int]()
    cells = [
        (row, columns.setdefault(word, len(columns)), count)
        for row, text in enumerate([*queries, *documents])
        for word, count in Counter(filter(segmenter.keeps, segmenter.cut_as_given(text))).items()
    ]
    rows, words, counts = zip(*cells, strict=True)
    asked, held = np.split(sparse.csr_array((counts, (rows, words))).toarray(), [len(queries)])
    holders, lengths = np.count_nonzero(held, axis=0), held.sum(1, keepdims=True)
    rarity = np.log1p((len(documents) - holders + 0.5) / (holders + 0.5))
    return (
        asked @ (rarity * held * (k1 + 1) / (held + k1 * (1 - b + b * lengths / lengths.mean()))).T
    )


def retrieval() -> None:
    """Find the rest of a press release's paragraph, among 500, from its first sentence.

    The corpus is all there is, so these are not held out of the word vectors' training. No
    model was trained on this task.
    """
    splits = (
        re.fullmatch(r"([^。]{20,}。)(.{100,})", line) for line in corpus_lines("president-press")
    )
    found = [split.groups() for split in splits if split]
    chosen = np.random.default_rng(0).choice(len(found), 500, replace=False)
    queries, bodies = (list(texts) for texts in zip(*(found[i] for i in chosen), strict=True))
    encoders = {
        "bundled": partial(WordVectors.from_pretrained().encode, normalize=True),
        "teacher": partial(teacher().encode, normalize_embeddings=True),
    }
    matches = {name: encode(queries) @ encode(bodies).T for name, encode in encoders.items()}
    rows = []
    for name, match in (matches | {"BM25": bm25(queries, bodies)}).items():
        ranks = (match >= match.diagonal()[:, None]).sum(1)
        rows.append([name, float(np.mean(ranks == 1)), float(np.mean(1 / ranks))])
    print_table(["", "Found first", "Mean reciprocal rank"], rows)


def local_words() -> None:
    vectors = WordVectors.from_pretrained()
    rows = [
        [w, " ".join(n for n, _ in vectors.most_similar(w, topn=5))]
        for w in LOCAL_WORDS
        if w in vectors
    ]
    print_table(["Word", "Nearest"], rows)


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (quality, cost, retrieval, local_words)})
