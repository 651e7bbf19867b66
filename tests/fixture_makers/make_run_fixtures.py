"""Adds fine-tuned models and unfinished runs to the newest of tests/fixtures/format-N."""

import json
import signal
import tempfile
from itertools import count
from unittest import mock

import torch
from helpers import FIXTURES
from stored_runs import HEADS, TEXTS, logits, run_commands
from transformers import AutoTokenizer

from glyph_hf import WordVectors
from glyph_hf.cli import main
from glyph_hf.models.storage import FORMAT_VERSION
from glyph_hf.support.progress import Progress

folder = FIXTURES / f"format-{FORMAT_VERSION}"
expected = {}
tokenizer = AutoTokenizer.from_pretrained(folder / "words")
batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
for name, head in HEADS.items():
    options = {"tagger_size": 4, "train_characters": True} if name == "tagger" else {}
    model = head.from_pretrained(folder / "words", num_labels=2, **options).train()
    labels = batch["attention_mask"] if name == "tagger" else torch.tensor([0, 1])
    model(**batch, labels=labels).loss.backward()
    torch.optim.SGD(model.parameters(), 0.1).step()
    model.save_pretrained(folder / name)
    tokenizer.save_pretrained(folder / name)
    expected[name] = logits(folder / name).tolist()


def stopping_at(last):
    steps = count(1)

    def advance(progress, amount, note=""):
        if note and next(steps) == last:
            signal.raise_signal(signal.SIGINT)

    return mock.patch.object(Progress, "advance", advance)


for name, command in run_commands(folder).items():
    with tempfile.TemporaryDirectory() as whole:
        main([*map(str, command), "--output-dir", whole])
        vectors = WordVectors.from_pretrained(whole)
        rows = vectors.vectors.astype(float).round(4).tolist()
        words = dict(zip(vectors, rows, strict=True))
        expected[name] = {"words": words, "texts": vectors.encode(TEXTS).tolist()}
    with stopping_at(2):
        main([*map(str, command), "--output-dir", str(folder / name)])

for path in folder.glob("*/*.py"):
    path.unlink()
(folder / "runs.json").write_text(json.dumps(expected, ensure_ascii=False), encoding="utf-8")
