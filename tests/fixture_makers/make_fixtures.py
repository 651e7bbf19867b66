"""Writes tests/fixtures/format-N for a new format version. A released version's is never redone."""

import json
import shutil
import signal
import tempfile
from pathlib import Path
from unittest import mock

import torch
from helpers import plant_corpus, write_font
from legacy.test_stored_formats import (
    FIXTURES,
    default_command,
    outputs,
    resumable_command,
    text_outputs,
)

import glyph_hf
from glyph_hf.cli import main
from glyph_hf.models.configuration_glyph import GlyphAutoencoderConfig
from glyph_hf.models.modeling_autoencoder import GlyphAutoencoder
from glyph_hf.models.storage import FORMAT_VERSION
from glyph_hf.training.objectives import rnn, segmenter
from glyph_hf.training.run import loop

folder = FIXTURES / f"format-{FORMAT_VERSION}"
folder.mkdir(parents=True)
corpus = plant_corpus(folder / "corpus.txt", lines=60)
scratch = Path(tempfile.mkdtemp())
small = {"corpus": corpus, "dim": 4, "min_count": 1, "subsample": 0, "no_evaluation": True}
small |= {"font": write_font(scratch / "small.ttf"), "segmenter": "whitespace"}

words = glyph_hf.train(**small, char_mode="position", output_dir=folder / "words")
words.save_pretrained(folder / "int8", dtype="int8")
with mock.patch.multiple(rnn, _FEATURES=4, _GRU_SIZE=4):
    glyph_hf.train(**small, arch="rnn-skipgram", output_dir=folder / "rnn")
dictionary = {"海洋池塘海洋"[:length]: 9 for length in range(2, 7)}
tiny = {"_ALWAYS": [], "_CHARACTER_SIZE": 2, "general_dictionary": lambda: dictionary}
with mock.patch.multiple(segmenter, **tiny):
    main(f"train-segmenter --epochs 3 --train {corpus} --output-dir {folder}/segmenter".split())
narrow = GlyphAutoencoderConfig(channels=[2] * 5, activation="elu")  # ReLUs this narrow are dead
GlyphAutoencoder(narrow).save_pretrained(folder / "glyphs")


def stop(progress, amount, note=""):
    if note:
        signal.raise_signal(signal.SIGINT)


with mock.patch.object(loop.Progress, "advance", stop):
    main([*resumable_command(folder), "--output-dir", str(folder / "stopped")])
    main([*map(str, default_command()), "--output-dir", str(folder / "default")])

for path in [*folder.glob("*/*.py"), *folder.glob("*/README.md")]:
    path.unlink()
with torch.inference_mode():
    expected = {path.name: outputs(path).tolist() for path in folder.iterdir() if path.is_dir()}
(folder / "expected.json").write_text(json.dumps(expected))
texts = {name: text_outputs(folder / name).tolist() for name in ("words", "int8", "rnn")}
(folder / "texts.json").write_text(json.dumps(texts))
shutil.rmtree(scratch)
