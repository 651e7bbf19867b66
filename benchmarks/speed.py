"""Training speed beside gensim and jieba. Run it on an idle machine."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from unittest import mock

import jieba
import numpy as np
import psutil
from common import (
    CORPUS,
    DATA,
    PAIRS,
    ROOT,
    WORK,
    as_model,
    corpus_lines,
    print_table,
    run_parts,
    scores,
    seconds,
    segmented_corpus,
    speed_corpus,
)
from peers import train_peer

from glyph_hf.hanzi.characters import text_rules
from glyph_hf.io.sources import FileReader
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.training.corpus.encoding import encode_corpus
from glyph_hf.vectors.stored import StoredModel

SEEDS = range(3)
PEERS = {"skipgram": "word2vec-skipgram", "cbow": "word2vec-cbow"}


@cache
def corpus_words() -> int:
    return len(speed_corpus().read_text(encoding="utf-8").split())


def whole_run(seed: int, *flags: object, root: Path = ROOT) -> tuple[float, float, StoredModel]:
    """The command, with nothing cached but code: its seconds, its peak MB and its model."""
    with tempfile.TemporaryDirectory() as empty:
        if not seed:  # compiles
            watched_run(flags[0], root=root, GLYPH_HF_CACHE=empty)
        wall, peak = watched_run(*flags, f"--seed={seed}", root=root, GLYPH_HF_CACHE=empty)
    return wall, peak, StoredModel.load(WORK / f"timed-{root.name}")


def print_means(header: list[str], runs: dict[str, list[list[float]]]) -> None:
    """The first figure of each run is its seconds, which are also shown run by run."""
    rows = [
        [name, ", ".join(f"{run[0]:.1f}" for run in seeds), *np.mean(seeds, axis=0).tolist()]
        for name, seeds in runs.items()
    ]
    print_table([f"Mean of {len(SEEDS)} seeds", "Each, s", "Seconds", *header], rows)


def general_text(words: int = 8_500_000) -> Path:
    """The start of the general corpus, cut and shuffled. Most of it is in simplified characters."""
    path = WORK / "general.segmented.txt"
    with segmented_corpus([DATA / "general"]).open("rb") as lines, path.open("wb") as kept:
        while words > 0:
            kept.write(line := next(lines))
            words -= len(line.split())
    return path


def plain_scores(model: StoredModel) -> list[float]:
    """On the general text: the paper's analogies, CA8 and the mean rho."""
    found = scores(model, ["analogy", "ca8", *PAIRS], "drop", "simplified")
    return [found["analogy"], found["ca8"], float(np.mean([found[task] for task in PAIRS]))]


def beside_gensim(arch: str) -> None:
    """Whole runs in turn, with their scores. gensim is also given our finish, which helps it."""
    text, runs = general_text(), dict[str, list[list[float]]]()

    def record(name: str, wall: float, model: StoredModel) -> None:
        runs.setdefault(name, []).append([wall, *plain_scores(model)])

    flags = f"--arch={arch}", "--segmenter=whitespace", f"--corpus={text}"
    for seed in SEEDS:
        wall, _, model = whole_run(seed, *flags)
        record(arch, wall, model)
        started = time.perf_counter()
        peer = train_peer(PEERS[arch], text, epochs=5, seed=seed)[0]
        wall, words = time.perf_counter() - started, peer.wv.index_to_key
        record("gensim", wall, as_model(words, peer.wv.vectors))
        record("with its output vectors", wall, as_model(words, peer.wv.vectors + peer.syn1neg / 2))
    print_means(["Analogy", "CA8*", "Mean rho"], runs)


def cbow() -> None:
    beside_gensim("cbow")


def skipgram() -> None:
    beside_gensim("skipgram")


def text() -> None:
    """One process each: the largest source into an empty cache, and `jieba.cut` on a 40th."""
    lines, source = (
        corpus_lines("tainan-press"),
        FileReader().source([CORPUS[0] / "tainan-press.txt.gz"]),
    )
    jieba.initialize()
    theirs = sum(map(len, lines[::40])) / seconds(lambda: list(map(jieba.lcut, lines[::40])))
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, GLYPH_HF_CACHE=empty):
        ours = sum(map(len, lines)) / seconds(
            lambda: encode_corpus(source, Segmenter(text_rules()), 5, 1)
        )
    row = ["raw text to ids", f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}x"]
    print_table(["", "Characters/s", "jieba.cut", "Ratio"], [row])


def watched(arguments: Sequence[object], root: Path, **environment: str) -> tuple[float, float]:
    """Python run in the checkout `root`: its wall seconds, and its peak MB outside mapped files."""
    command = [sys.executable, *map(str, arguments)]
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        variables = os.environ | environment
        process = psutil.Popen(command, stdout=log, stderr=log, cwd=root, env=variables)
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
            time.sleep(0.02)
        log.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(log.read())
        return time.perf_counter() - started, peak / 1e6


def watched_run(*flags: object, root: Path = ROOT, **environment: str) -> tuple[float, float]:
    command = ["-m", "glyph_hf", "train", "--no-evaluation", "--overwrite"]
    output = WORK / f"timed-{root.name}"  # a release does not write over a later one's model
    return watched([*command, "--output-dir", output, *flags], root, **environment)


def scaling() -> None:
    rows = []
    for copies in (1, 10):
        path = WORK / f"speed.{copies}.txt"
        path.write_bytes(speed_corpus().read_bytes() * copies)
        options = {"corpus": path, "segmenter": "whitespace", "min-count": 5 * copies, "epochs": 1}
        flags = [f"--{name}={value}" for name, value in options.items()]
        wall, peak = watched_run(*flags)
        rows.append([f"{copies * corpus_words():,}", wall, f"{peak:.0f}"])
    print_table(["Words", "Whole command, s", "Peak MB"], rows)


def first_run() -> None:
    with tempfile.TemporaryDirectory() as empty:
        times = [watched_run(NUMBA_CACHE_DIR=empty, GLYPH_HF_CACHE=empty)[0] for _ in range(2)]
    print_table(["The sample on empty caches, s", "Again"], [times])


if __name__ == "__main__":
    parts = (cbow, skipgram, scaling, first_run, text)
    run_parts(__doc__, {part.__name__: part for part in parts})
