"""The tokenizer's speed and size, and how closely the stock export follows `encode`."""

import lzma
import random
import subprocess
import sys
from functools import partial
from typing import Any

import numpy as np
from common import DATA, TEACHER, WORK, print_table, run_parts, seconds

import glyph_hf
from glyph_hf import WordVectors
from glyph_hf.support.linear_algebra import unit

TOKENIZED = ("general/wikipedia", "general/javaguide", "general/tatoeba")
TECHNICAL = (
    "general/javaguide",
    "general/mdn",
    "technical/python-docs",
    "technical/microsoft-docs",
)
BATCH = 1000  # texts, as in `datasets.map`
CHARACTERS = 1_000_000


def lines_of(name: str) -> list[str]:
    with lzma.open(DATA / f"{name}.txt.xz", "rt", encoding="utf-8") as file:
        return [line.strip() for line in file]


def measure_tokenizer(model: str, name: str) -> None:
    """Prints the characters a second and the size after `map`, as a multiple of the text's."""
    from datasets import Dataset
    from transformers import AutoTokenizer

    texts = lines_of(name)
    texts = texts[: np.searchsorted(np.cumsum(list(map(len, texts))), CHARACTERS)]
    tokenizer: Any = AutoTokenizer.from_pretrained(model)
    tokenizer("醫生在醫院工作")

    def tokenize_all() -> None:
        for start in range(0, len(texts), BATCH):
            tokenizer(texts[start : start + BATCH])

    speed = sum(map(len, texts)) / seconds(tokenize_all)
    data = Dataset.from_dict({"text": texts})
    mapped = data.map(lambda rows: tokenizer(rows["text"]), batched=True)
    print(speed, mapped.data.nbytes / data.data.nbytes)


def tokenizer() -> None:
    """Each in a new process with one thread, since ours remembers the words that it has met."""

    def measured(model: str, name: str) -> list[float]:
        setup = "import os; os.environ['TOKENIZERS_PARALLELISM'] = 'false'"
        call = f"import transformers_inputs as b; b.measure_tokenizer({model!r}, {name!r})"
        command = [sys.executable, "-W", "ignore", "-c", f"{setup}; {call}"]
        return list(map(float, subprocess.check_output(command, cwd=sys.path[0]).split()))

    rows = []
    for name in TOKENIZED:
        speed, size = measured(str(glyph_hf.bundled_model()), name)
        peer_speed, peer_size = measured(TEACHER, name)
        rows.append([name, f"{speed:,.0f}", f"{speed / peer_speed:.2f}x", size, peer_size])
    print_table(["", "Characters/s", "Times MiniLM's", "Size after map", "MiniLM's"], rows)


def export() -> None:
    """The share of 2,000 lines whose exported vector has a cosine under .9 with `encode`'s."""
    from model2vec import StaticModel

    trained = glyph_hf.train(
        texts=lines_of(TECHNICAL[0]), output_dir=WORK / "javaguide", overwrite=True
    )
    samples = [random.Random(0).sample(lines_of(name), 2000) for name in TECHNICAL]
    rows = []
    for name, vectors in {"javaguide": trained, "bundled": WordVectors.from_pretrained()}.items():
        vectors.export(WORK / "static", "sentence-transformers", overwrite=True)
        encode = partial(StaticModel.from_pretrained(WORK / "static").encode, max_length=None)
        cosines = [(unit(encode(texts)) * unit(vectors.encode(texts))).sum(1) for texts in samples]
        size = sum(file.stat().st_size for file in (WORK / "static").iterdir()) / 1e6
        shares = [f"{(found < 0.9).mean():.1%}" for found in cosines]
        rows.append([name, *shares, float(np.mean(cosines)), f"{size:.0f}"])
    print_table(["Model", *TECHNICAL, "Mean cosine", "MB"], rows)


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (tokenizer, export)})
