"""Writes tests/fixtures/format-N for a new format version. A released version's is never redone."""

import json
import tempfile
from pathlib import Path
from unittest import mock

from helpers import plant_corpus, words_of, write_font
from stopping import stopping_at
from stored_runs import FORMAT_FOLDERS, default_command, outputs, resumable_command, text_outputs

import glyph_hf
from glyph_hf.cli import main
from glyph_hf.models.configuration_glyph import GlyphAutoencoderConfig
from glyph_hf.models.modeling_autoencoder import GlyphAutoencoder
from glyph_hf.training.objectives import rnn, segmenter
from glyph_hf.training.run.kept_corpus import remove_kept_corpus


def write_word_models(folder, corpus, font):
    small = {
        "corpus": corpus,
        "font": font,
        "segmenter": "whitespace",
        "dim": 4,
        "min_count": 1,
        "subsample": 0,
        "no_evaluation": True,
    }
    words = glyph_hf.train(**small, char_mode="position", output_dir=folder / "words")
    words.save_pretrained(folder / "int8", dtype="int8")
    with mock.patch.multiple(rnn, _FEATURES=4, _GRU_SIZE=4):
        glyph_hf.train(**small, arch="rnn-skipgram", output_dir=folder / "rnn")


def write_segmenter(folder, corpus):
    dictionary = {"海洋池塘海洋"[:length]: 9 for length in range(2, 7)}
    tiny = {"_ALWAYS": [], "_CHARACTER_SIZE": 2, "general_dictionary": lambda: dictionary}
    command = ["train-segmenter --epochs 3 --train", corpus, "--output-dir", folder / "segmenter"]
    with mock.patch.multiple(segmenter, **tiny):
        main(words_of(command))


def write_glyph_encoder(folder):
    # ReLUs this narrow would be dead.
    narrow = GlyphAutoencoderConfig(channels=[2] * 5, activation="elu")
    GlyphAutoencoder(narrow).save_pretrained(folder / "glyphs")


def write_checkpoints(folder):
    for name, command in (("stopped", resumable_command(folder)), ("default", default_command())):
        with stopping_at(1):
            main(words_of([*command, "--output-dir", folder / name]))
        remove_kept_corpus(folder / f"{name}.checkpoint")  # the tests resume the file alone


def write_expected_outputs(folder):
    expected = {path.name: outputs(path).tolist() for path in folder.iterdir() if path.is_dir()}
    (folder / "expected.json").write_text(json.dumps(expected))
    texts = {name: text_outputs(folder / name).tolist() for name in ("words", "int8", "rnn")}
    (folder / "texts.json").write_text(json.dumps(texts))


def make_fixtures(folder):
    folder.mkdir(parents=True)
    corpus = plant_corpus(folder / "corpus.txt", lines=60)
    with tempfile.TemporaryDirectory() as scratch:
        write_word_models(folder, corpus, write_font(Path(scratch, "small.ttf")))
    write_segmenter(folder, corpus)
    write_glyph_encoder(folder)
    write_checkpoints(folder)
    for path in [*folder.glob("*/*.py"), *folder.glob("*/README.md")]:
        path.unlink()
    write_expected_outputs(folder)


if __name__ == "__main__":
    make_fixtures(FORMAT_FOLDERS[-1])
