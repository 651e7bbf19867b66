"""Speed and memory beside the last release, which git writes into the work folder.

The two take turns, each in new processes. Run it on an idle machine.
"""

import io
import subprocess
import sys
import tarfile
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from agreement import agreement
from common import CORPUS, DATA, PAIR_NAMES, PAIRS, ROOT, WORK, print_table, run_parts, scores
from speed import SEEDS, general_text, plain_scores, watched, whole_run

RELEASE = "0.3.0"
RELEASE_COMMIT = "c83a93e"
JUDGED_WORDS = 20_000  # the most frequent ones; agreement asks for every fourth of them
TURNS = 5

_QUESTIONS = """
import time, glyph_hf
from glyph_hf.evaluation.sets import SETS
items = SETS["cmrc2018"].items()
questions = list(dict.fromkeys(item.query for item in items))
index = glyph_hf.SearchIndex.from_texts(list(dict.fromkeys(item.passage for item in items)))
index.search(questions[-50:])
started = time.perf_counter()
for question in questions[:1000]:
    index.search(question)
print(time.perf_counter() - started)
"""
_FIRST_ANSWERS = {
    "A word's vector": "glyph_hf.WordVectors.from_pretrained()['醫生']",
    "A text's vector": "glyph_hf.WordVectors.from_pretrained().encode('醫生在医院工作')",
    "A search": "glyph_hf.SearchIndex.load(sys.argv[1]).search('数据库索引')",
    "A suggestion": "glyph_hf.WordVectors.from_pretrained().suggest('糖尿并')",
}


@cache
def versions() -> dict[str, Path]:
    folder = WORK / RELEASE
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", RELEASE_COMMIT], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return {RELEASE: folder, "now": ROOT}


def in_turns(measure: Callable[[Path, int], Sequence[float]], turns: int) -> np.ndarray:
    """By turn, version and figure."""
    return np.array(
        [[measure(root, turn) for root in versions().values()] for turn in range(turns)]
    )


def print_versions(header: list[str], figures: np.ndarray) -> None:
    """The first figure of each version is its time."""
    rows = [
        [name, f"{figures[0, 0] / row[0]:.2f}", *row.tolist()]
        for name, row in zip(versions(), figures, strict=True)
    ]
    print_table(["", f"Times {RELEASE}", *header], rows)


def training(arch: str) -> None:
    """The seeds' median time and mean scores. Only the default recipe reads raw text."""
    if arch == "glyphvec":
        flags, names = ["--corpus", *CORPUS], [*PAIR_NAMES, "Analogy"]
    else:
        flags = ["--segmenter=whitespace", f"--corpus={general_text()}"]
        names = ["Analogy", "CA8*", "Mean rho"]

    def measure(root: Path, seed: int) -> list[float]:
        wall, peak, model = whole_run(seed, f"--arch={arch}", *flags, root=root)
        if arch == "glyphvec":
            found = scores(model, [*PAIRS, "analogy"], "compose")
            quality = [found[task] for task in (*PAIRS, "analogy")]
        else:
            quality = plain_scores(model)
        frequent = list(model.lexicon.word_counts().items())[:JUDGED_WORDS]
        counts = {word: count * (row % 4 == 0) for row, (word, count) in enumerate(frequent)}
        return [wall, peak, *quality, *agreement(model, counts)[:2]]

    header = [f"`{arch}`, s", "Peak MB", *names, "Agreement: names", "Other words"]
    runs = in_turns(measure, len(SEEDS))
    figures = runs.mean(axis=0)
    figures[:, 0] = np.median(runs[..., 0], axis=0)
    print_versions(header, figures)


def index_folder(root: Path) -> Path:
    return WORK / f"index-of-{root.name}"


def run_index(root: Path, documents: Path) -> tuple[float, float]:
    flags = f"--documents={documents}", f"--output-dir={index_folder(root)}", "--overwrite"
    return watched(["-m", "glyph_hf", "index", *flags], root)


def indexing() -> None:
    runs = in_turns(lambda root, _: run_index(root, CORPUS[0] / "drcd.txt.gz"), TURNS)
    print_versions(["`index`, s", "Peak MB"], np.median(runs, axis=0))


def questions() -> None:
    def measure(root: Path, _: int) -> list[float]:
        command = [sys.executable, "-W", "ignore", "-c", _QUESTIONS]
        return [float(subprocess.check_output(command, cwd=root))]

    print_versions(["A question, ms"], np.median(in_turns(measure, TURNS), axis=0))


def starting() -> None:
    """Each version has its own bundled model, and its own index of the same documents."""
    for root in versions().values():
        run_index(root, DATA / "documents")

    def measure(root: Path, _: int) -> list[float]:
        programs = [f"import sys, glyph_hf; {call}" for call in _FIRST_ANSWERS.values()]
        return [watched(["-c", program, index_folder(root)], root)[0] for program in programs]

    medians = np.median(in_turns(measure, 2 * TURNS), axis=0)
    rows = [
        [name, *(f"{s:.2f}" for s in row)] for name, row in zip(versions(), medians, strict=True)
    ]
    print_table(["Seconds in a new process", *_FIRST_ANSWERS], rows)


if __name__ == "__main__":
    parts = {arch: partial(training, arch) for arch in ("glyphvec", "skipgram", "cbow")}
    run_parts(__doc__, parts | {part.__name__: part for part in (indexing, questions, starting)})
