"""What the benchmarks share: where the data is, timing, scoring and tables."""

import argparse
import gzip
import json
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from xxhash import xxh3_64

import glyph_hf
from glyph_hf.evaluation.lists import Member, read_categories
from glyph_hf.evaluation.scoring import Scorer
from glyph_hf.evaluation.sets import SETS
from glyph_hf.hanzi.characters import default_segmenter, text_rules
from glyph_hf.io.sources import FileReader
from glyph_hf.models.lexicon import Lexicon, Vocabulary
from glyph_hf.support.machine import usable_cores
from glyph_hf.support.writing import writing
from glyph_hf.training.corpus.discovery import FEWEST_USES
from glyph_hf.training.corpus.encoding import Corpus, WordRules, encode_corpus
from glyph_hf.training.corpus.numbering import BREAK
from glyph_hf.training.run import loop
from glyph_hf.vectors.stored import StoredModel, word_table

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("GLYPH_HF_BENCHMARK_DATA", ROOT.parent / "shared" / "data"))
WORK = Path(os.environ.get("GLYPH_HF_BENCHMARK_WORK", ROOT / "runs"))
CORPUS = [DATA / "corpus"]
WIDE = [*CORPUS, DATA / "general"]
TRAINING_CODE = [
    Path(glyph_hf.__file__).with_name(name) for name in ("training", "io", "hanzi", "models")
]
RERUN: dict[str, Any] = {"overwrite": True, "no_evaluation": True}
TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PAPER_PAIRS = ("wordsim240", "wordsim296", "simlex999")
PAIRS = (*PAPER_PAIRS, "cos960")
PAIR_NAMES = ("WS-240*", "WS-296", "SimLex", "COS960*")  # a star marks a set that was tuned on

WORK.mkdir(exist_ok=True)
if (DATA / "upstream").is_dir():
    os.environ.setdefault("GLYPH_HF_DATA_DIR", str(DATA / "upstream"))


def run_parts(description: str | None, parts: Mapping[str, Callable[[], None]]) -> None:
    """Run the parts named on the command line, or all of them."""
    names = list(parts)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(names)}")
    chosen = parser.parse_args().parts
    if unknown := set(chosen) - set(names):
        parser.error(f"unknown part {unknown.pop()}; choose from {', '.join(names)}")
    for name in chosen or names:
        parts[name]()


def digest(*parts: object) -> str:
    """Of some values, where a path stands for the bytes of the files under it."""
    total = xxh3_64()

    def contents(value: object) -> str:
        if not isinstance(value, Path):
            raise TypeError(f"{value!r} cannot be part of a cache key")
        for path in sorted(value.rglob("*")) if value.is_dir() else [value]:
            if path.is_file() and "__pycache__" not in path.parts:
                total.update(path.read_bytes())
        return value.name

    total.update(json.dumps(parts, default=contents, sort_keys=True).encode())
    return total.hexdigest()


def remembered(name: str, inputs: object, measure: Callable[[], Any]) -> Any:
    """Kept in the work folder, and measured again when `inputs` have changed."""
    path, key = WORK / f"{name}.json", digest(inputs)
    if not path.exists() or json.loads(path.read_text())["key"] != key:
        path.unlink(missing_ok=True)  # `measure` may overwrite files that it describes
        result = measure()
        with writing(path) as draft:
            draft.write_text(json.dumps({"key": key, "result": result}))
    return json.loads(path.read_text())["result"]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def encoded_corpus(min_count: int = 1, corpus: Sequence[Path] = CORPUS) -> Corpus:
    """As the default recipe reads it: with its new words, and one row for both scripts."""
    source = FileReader().source(list(corpus))
    rules = WordRules(merge_scripts=True, discover_from=FEWEST_USES, drop_fragments=True)
    return encode_corpus(source, default_segmenter(), min_count, usable_cores(), rules)


def segmented_corpus(corpus: Sequence[Path] = CORPUS) -> Path:
    """The words that glyph-hf trains on, a paragraph a line, shuffled to mix the sources."""
    encoded = encoded_corpus(1, corpus)
    path = WORK / f"segmented.{encoded.digest[:12]}.txt"
    if not path.exists():
        words = np.array(encoded.words, object)
        lines = np.split(encoded.ids, np.flatnonzero(encoded.ids == BREAK))
        with writing(path) as draft, draft.open("w", encoding="utf-8") as file:
            for number in np.random.default_rng(0).permutation(len(lines)):
                ids = lines[number]
                is_word = (ids != BREAK) & (ids < len(words))  # a fragment may have no word
                file.write(" ".join(words[ids[is_word]]) + "\n")
    return path


def speed_corpus() -> Path:
    path = WORK / "speed.segmented.txt"
    if not path.exists():
        path.write_bytes(gzip.decompress((DATA / f"{path.name}.gz").read_bytes()))
    return path


def trained(name: str, **options: Any) -> tuple[StoredModel, float]:
    """A model in the work folder, and the processor seconds of one unbroken run."""
    options = {"corpus": CORPUS} | options

    def train() -> float:
        started = time.process_time()
        glyph_hf.train(**options, output_dir=WORK / name, **RERUN)
        return time.process_time() - started

    spent = remembered(f"{name}.seconds", [options, TRAINING_CODE], train)
    return StoredModel.load(WORK / name), spent


def timed_training(**options: Any) -> tuple[glyph_hf.WordVectors, float, float]:
    """The model, and the wall seconds of the training loop and of the whole call."""

    run, times = loop.run, []

    def timed(*arguments: Any) -> Any:
        started = time.perf_counter()
        history = run(*arguments)
        times.append(time.perf_counter() - started)
        return history

    started = time.perf_counter()
    with mock.patch("glyph_hf.jobs.train.run", timed):
        vectors = glyph_hf.train(**dict[str, Any](output_dir=WORK / "timed") | RERUN | options)
    return vectors, times[0], time.perf_counter() - started


def speed_options() -> dict[str, Any]:
    return {"corpus": speed_corpus(), "segmenter": "whitespace"}


def corpus_lines(name: str) -> list[str]:
    return gzip.decompress((CORPUS[0] / f"{name}.txt.gz").read_bytes()).decode().splitlines()


def wordnet_categories() -> list[Member]:
    return read_categories(DATA / "eval" / "wordnet-character-categories.tsv")


def without(characters: str, source: Path) -> Path:
    """A segmented corpus with every word cut out that holds one of these characters."""
    path, holds_one = WORK / f"without-rare.{source.name}", re.compile(f"[{characters}]").search
    with source.open(encoding="utf-8") as lines, path.open("w", encoding="utf-8") as kept:
        for line in lines:
            print(*(word for word in line.split() if not holds_one(word)), file=kept)
    return path


def scores(
    model: StoredModel, tasks: Sequence[str], oov: str, script: str = "traditional"
) -> dict[str, float]:
    """By task, and by section for the paper's analogies. `wordnet` is the WordNet categories."""
    scorer, found = Scorer(model, oov), dict[str, float]()
    for task in tasks:
        if task == "wordnet":
            result = scorer.score("categories", wordnet_categories())
        else:
            result = scorer.score(SETS[task].kind, SETS[task].items(script))
        found |= {task: result["score"], f"{task} used": result["used"]}
        if task == "analogy":
            found |= {name: part["score"] for name, part in result["sections"].items()}
    return found


def mean_rho(model: StoredModel, oov: str = "drop", tasks: Sequence[str] = PAPER_PAIRS) -> float:
    found = scores(model, tasks, oov)
    return float(np.mean([found[task] for task in tasks]))


def as_model(words: Sequence[str], vectors: np.ndarray) -> StoredModel:
    """Another tool's vectors, so that the same code scores them."""
    lexicon = Lexicon(Vocabulary(list(words), [1] * len(words)), text_rules())
    return StoredModel(lexicon, {"words.weight": word_table(vectors)}, "imported")


def words_of(tasks: Sequence[str], script: str = "traditional") -> list[str]:
    """Every word of some similarity sets, and the WordNet characters."""
    pairs = [pair for task in tasks for pair in SETS[task].items(script)]
    characters = {member.character for member in wordnet_categories()}
    return sorted({word for pair in pairs for word in pair[:2]} | characters)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, with floats as scores."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.3f}".replace("0.", ".", 1) if abs(value) < 1 else f"{value:.1f}"
        return "" if value is None else str(value)

    show = partial(print, flush=True)
    show("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        show("| " + " | ".join(map(cell, row)) + " |")
    show()
