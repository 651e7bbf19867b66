"""The CRF segmenter on UD GSD's test split, beside jieba."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import jieba
from common import (
    TRAINING_CODE,
    WORK,
    corpus_lines,
    print_table,
    remembered,
    run_parts,
    seconds,
)

from glyph_hf.evaluation.downloads import fetch
from glyph_hf.evaluation.scoring import score_segmenter
from glyph_hf.evaluation.sets import SETS, ud_gsd_file
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.io.segmented_text import read_sentences
from glyph_hf.jobs.train_segmenter import train_segmenter
from glyph_hf.vectors.segmenters import open_cutter


def scored(cut: Callable[[str], list[str]]) -> dict[str, Any]:
    seen = {word for words in read_sentences(fetch(ud_gsd_file("train"))) for word in words}
    return score_segmenter(cut, SETS["ud_gsd"].items("traditional"), seen)


@cache
def trained_segmenter() -> Path:
    files: dict[str, Any] = {split: fetch(ud_gsd_file(split)) for split in ("train", "dev")}
    folder = WORK / "segmenter"
    remembered(
        "segmenter",
        TRAINING_CODE,
        lambda: train_segmenter(**files, output_dir=folder, overwrite=True).name,
    )
    return folder


def quality() -> None:
    cutters = {
        "train-segmenter": open_cutter(trained_segmenter()).cut,
        "jieba": jieba.lcut,
        "rjieba through simplified characters": default_segmenter().cut_as_given,
    }
    results = {name: scored(cut) for name, cut in cutters.items()}
    rows = [[name, result["score"], result["unseen_recall"]] for name, result in results.items()]
    print_table(["", "F1", "Recall of unseen words"], rows)


def speed() -> None:
    cutter = open_cutter(trained_segmenter())
    lines = corpus_lines("drcd")[:1500]
    jieba.initialize()
    characters = sum(map(len, lines))
    crf_rate = characters / seconds(partial(cutter.cut, "\n".join(lines)), repeats=3)
    jieba_rate = characters / seconds(lambda: [jieba.lcut(line) for line in lines], repeats=3)
    row = [f"{crf_rate:,.0f}", f"{jieba_rate:,.0f}", f"{crf_rate / jieba_rate:.2f}x"]
    print_table(["Characters/s", "jieba", "Ratio"], [row])


if __name__ == "__main__":
    run_parts(__doc__, {"quality": quality, "speed": speed})
