"""The CRF segmenter on UD GSD's test split, beside jieba."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import jieba
import numpy as np
from common import WORK, corpus_lines, print_table, remembered, run_parts, seconds, trained

from glyph_hf.corpus.gold import read_sentences
from glyph_hf.evaluation.scoring import score_segmenter
from glyph_hf.evaluation.sets import SETS, Sentence, ud_gsd_file
from glyph_hf.evaluation.upstream import fetch
from glyph_hf.hanzi.tables import default_segmenter
from glyph_hf.jobs.train_segmenter import train_segmenter
from glyph_hf.vectors.segmenters import open_cutter

STARTS = ("random", "cw", "cw+radical")


def scored(cut: Callable[[str], list[str]]) -> dict[str, Any]:
    seen = {word for words in read_sentences(fetch(ud_gsd_file("train"))) for word in words}
    return score_segmenter(cut, SETS["ud_gsd"].items("traditional"), seen)


def segmenter(preset: str | None, start: str, seed: int) -> dict[str, Any]:
    folder = WORK / f"segmenter-{preset or 'default'}-{start}-{seed}"

    def train() -> dict[str, Any]:
        chosen: dict[str, Any] = {"preset": preset, "seed": seed}
        if start != "random":
            trained(start, arch=start)
            chosen["init_from"] = str(WORK / start)
        files: dict[str, Any] = {split: fetch(ud_gsd_file(split)) for split in ("train", "dev")}
        started = time.process_time()
        train_segmenter(**files | chosen, output_dir=folder, overwrite=True)
        spent = time.process_time() - started
        return scored(open_cutter(folder).cut) | {"minutes": spent / 60, "folder": folder.name}

    return remembered(folder.name, train)


def table(runs: dict[str, list[dict[str, Any]]]) -> None:
    def cell(values: list[float]) -> str:
        deviation = f" ± {np.std(values, ddof=1):.3f}" if len(values) > 1 else ""
        return f"{np.mean(values):.3f}{deviation}".replace("0.", ".")

    rows = [
        [
            name,
            *(cell([run[key] for run in done]) for key in ("score", "unseen_recall")),
            f"{done[0]['minutes']:.1f}" if "minutes" in done[0] else None,
        ]
        for name, done in runs.items()
    ]
    print_table(["", "F1", "Recall on unseen words", "Core-minutes"], rows)


def default() -> None:
    peers = {"jieba": jieba.lcut, "rjieba through conversion": default_segmenter().cut_as_given}
    own = {"default network": [segmenter(None, "random", 0)]}
    table({name: [scored(cut)] for name, cut in peers.items()} | own)


def starts() -> None:
    table({f"paper's, {s}": [segmenter("paper", s, seed) for seed in range(3)] for s in STARTS})


def speed() -> None:
    cutter = open_cutter(WORK / segmenter(None, "random", 0)["folder"])
    lines = corpus_lines("drcd")[:1500]
    jieba.initialize()
    times = [
        seconds(partial(cutter.cut, "\n".join(lines)), 3),
        seconds(lambda: [jieba.lcut(line) for line in lines], 3),
    ]
    rates = [f"{sum(map(len, lines)) / spent:,.0f}" for spent in times]
    print_table(["Characters/s", "jieba", "Ratio"], [[*rates, f"{times[1] / times[0]:.2f}x"]])


def other_text() -> None:
    """These sources have no gold words, so this is agreement with rjieba, beside that on GSD."""
    cut = open_cutter(WORK / segmenter(None, "random", 0)["folder"]).cut
    sources = {"UD GSD test": ["".join(s.words) for s in SETS["ud_gsd"].items("traditional")]}
    sources |= {name: corpus_lines(name)[:500] for name in ("president-press", "taiwan-md")}
    shares = [
        score_segmenter(
            cut,
            [
                Sentence(default_segmenter().cut_as_given("".join(line.split())))
                for line in lines
                if line.strip()
            ],
        )["score"]
        for lines in sources.values()
    ]
    print_table(["", *sources], [["F1 against rjieba", *shares]])


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (default, starts, speed, other_text)})
