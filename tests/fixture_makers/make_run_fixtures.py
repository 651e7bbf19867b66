"""Adds fine-tuned models and unfinished runs to the newest of tests/fixtures/format-N."""

import json
import tempfile

import torch
from helpers import words_of
from stopping import stopping_at
from stored_runs import FORMAT_FOLDERS, HEADS, TEXTS, load, logits, run_commands, tokenized

from glyph_hf import WordVectors
from glyph_hf.cli import main
from glyph_hf.training.run.kept_corpus import remove_kept_corpus


def write_fine_tuned_model(folder, name):
    """The word model under a head, after one step of training."""
    batch = tokenized(folder / "words", TEXTS)
    if name == "tagger":
        options = {"tagger_size": 4, "train_characters": True}
        labels = batch["attention_mask"]
    else:
        options = {}
        labels = torch.tensor([0, 1])
    model = load(HEADS[name], folder / "words", num_labels=2, **options).train()
    model(**batch, labels=labels).loss.backward()
    torch.optim.SGD(model.parameters(), lr=0.1).step()
    model.save_pretrained(folder / name)
    load("AutoTokenizer", folder / "words").save_pretrained(folder / name)


def outcome(command):
    """The vectors that a run ends with, if it is not stopped."""
    with tempfile.TemporaryDirectory() as output:
        main([*words_of(command), "--output-dir", output])
        vectors = WordVectors.from_pretrained(output)
        rows = vectors.vectors.astype(float).round(4).tolist()
        words = dict(zip(vectors, rows, strict=True))
        return {"words": words, "texts": vectors.encode(TEXTS).tolist()}


def make_run_fixtures(folder):
    expected = {}
    for name in HEADS:
        write_fine_tuned_model(folder, name)
        expected[name] = logits(folder / name).tolist()
    for name, command in run_commands(folder).items():
        expected[name] = outcome(command)
        with stopping_at(2):
            main(words_of([*command, "--output-dir", folder / name]))
        remove_kept_corpus(folder / f"{name}.checkpoint")  # the tests resume the file alone
    for path in folder.glob("*/*.py"):
        path.unlink()
    (folder / "runs.json").write_text(json.dumps(expected, ensure_ascii=False), encoding="utf-8")


if __name__ == "__main__":
    make_run_fixtures(FORMAT_FOLDERS[-1])
