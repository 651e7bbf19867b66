"""Training speed beside gensim and jieba, on every core. Run it on an idle machine."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from unittest import mock

import jieba
import numpy as np
import psutil
from common import (
    CORPUS,
    WORK,
    corpus_lines,
    print_table,
    run_parts,
    seconds,
    speed_corpus,
    speed_options,
    timed_training,
)
from peers import train_peer

from glyph_hf.corpus.cooccurrence import cooccurrences
from glyph_hf.corpus.encoding import Corpus, encode_corpus
from glyph_hf.corpus.sources import FileReader
from glyph_hf.hanzi.tables import text_rules
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.options import usable_cores
from glyph_hf.training.options import CLUSTER_MODES

MATCHES = {
    "skipgram": "word2vec-skipgram",
    "skipgram+cwe+ctxg": "fasttext-skipgram",
    "cbow": "word2vec-cbow",
    "cbow+cwe+ctxg": "fasttext-cbow",
    None: "word2vec-skipgram",
}


def encoded(path: Path, segmenter: str) -> Corpus:
    source = FileReader("text", "utf-8", False).source([path])
    return encode_corpus(source, Segmenter(text_rules(segmenter)), 5, usable_cores())


@cache
def corpus_words() -> int:
    return len(speed_corpus().read_text(encoding="utf-8").split())


def peer_rate(name: str) -> float:
    return corpus_words() / train_peer(name, speed_corpus(), epochs=1)[1]


def own_rate(arch: str | None, **options: str) -> float:
    """Corpus words a second over one epoch."""
    return corpus_words() / timed_training(**speed_options(), arch=arch, epochs=1, **options)[1]


def training() -> None:
    """Ours and the peer take turns, since a shared machine's speed drifts from minute to minute."""
    rows = []
    for arch, peer in MATCHES.items():
        rates = np.array([(own_rate(arch), peer_rate(peer)) for _ in range(3)])
        low, median, high = np.sort(rates[:, 0] / rates[:, 1])
        medians = [f"{rate / 1000:,.0f}k" for rate in np.median(rates, axis=0)]
        rows.append([arch or "default", peer, *medians, f"{median:.1f}x ({low:.1f}-{high:.1f})"])
    print_table(["Ours", "Peer", "Words/s", "Peer's", "Ratio (range)"], rows)


def clusters() -> None:
    modes = ("position", *CLUSTER_MODES)
    rates = [own_rate("skipgram+cwe", char_mode=mode) for mode in modes]
    print_table(
        ["", *CLUSTER_MODES], [["Share of position's speed", *(r / rates[0] for r in rates[1:])]]
    )


def glove() -> None:
    corpus = encoded(speed_corpus(), "whitespace")
    entries = len(cooccurrences(corpus, window=5))
    shutil.rmtree(corpus.folder / f"cooccurrence-{len(corpus.words)}-5")
    counting = seconds(lambda: cooccurrences(corpus, window=5))
    rate = 2 * entries / timed_training(**speed_options(), arch="glove", epochs=2)[1]
    header = ["Entries/s", "For each word of gensim's skip-gram", "Words/s counted and shuffled"]
    row = [f"{rate:,.0f}", rate / peer_rate("word2vec-skipgram"), f"{corpus.size / counting:,.0f}"]
    print_table(header, [row])


def text() -> None:
    """The largest source into an empty cache, beside `jieba.cut` on a fortieth of its lines."""
    lines = corpus_lines("tainan-press")
    jieba.initialize()
    theirs = sum(map(len, lines[::40])) / seconds(
        lambda: [jieba.lcut(line) for line in lines[::40]]
    )
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, GLYPH_HF_CACHE=empty):
        spent = seconds(lambda: encoded(CORPUS / "tainan-press.txt.gz", "rjieba"))
    ours = sum(map(len, lines)) / spent
    row = ["raw text to ids", f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}x"]
    print_table(["", "Characters/s", "jieba.cut", "Ratio"], [row])


def watched_run(*options: object, **environment: str) -> tuple[float, float, str]:
    """A fresh process's wall seconds, its peak megabytes outside mapped files, and its log."""
    command = [sys.executable, "-m", "glyph_hf", "train", "--no-evaluation", "--overwrite"]
    command += map(str, ["--output-dir", WORK / "timed", *options])
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(command, stderr=log, env=os.environ | environment)
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
            time.sleep(0.05)
        log.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(log.read())
        return time.perf_counter() - started, peak / 1e6, log.read()


def scaling() -> None:
    rows = []
    for copies in (1, 10):
        path = WORK / f"speed.{copies}.txt"
        path.write_bytes(speed_corpus().read_bytes() * copies)
        options = {"corpus": path, "segmenter": "whitespace", "min-count": 5 * copies, "epochs": 1}
        flags = [f"--{name}={value}" for name, value in options.items()]
        wall, peak, _ = watched_run(*flags, "--arch=cbow+cwe+ctxg")
        rows.append([f"{copies * corpus_words():,}", wall, f"{peak:.0f}"])
    print_table(["Words", "Whole command, s", "Peak MB"], rows)


def compiling() -> None:
    with tempfile.TemporaryDirectory() as empty:
        for run in ("first run", "second run"):
            log = watched_run("--arch=skipgram", "--epochs=1", NUMBA_CACHE_DIR=empty)[2]
            print(f"{run}:", *(line for line in log.splitlines() if "compiled" in line))


if __name__ == "__main__":
    parts = (training, clusters, glove, text, scaling, compiling)
    run_parts(__doc__, {part.__name__: part for part in parts})
