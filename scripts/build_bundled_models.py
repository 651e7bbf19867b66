"""Rebuilds the models that ship in the package.

    python scripts/build_bundled_models.py words --data ../shared/data
    python scripts/build_bundled_models.py glyphs --data ../shared/data --font FONT...
    python scripts/build_bundled_models.py shapes --font FONT...    # of look-alike characters
    python scripts/build_bundled_models.py features    # of the default font and encoder
    python scripts/build_bundled_models.py copies      # after a change to models/ or a card

Both encoders' fonts are listed in model_cards/bundled-glyphs.md.
"""

import argparse
import logging
import os
import shutil
from itertools import islice
from pathlib import Path

import glyph_hf
from glyph_hf.corpus.definitions import read_definitions
from glyph_hf.corpus.dictionary import general_dictionary
from glyph_hf.corpus.encoding import encode_corpus
from glyph_hf.corpus.sources import FileReader
from glyph_hf.evaluation.lists import read_categories
from glyph_hf.files import bundled_glyph_model
from glyph_hf.hanzi.confusions import write_shapes
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.glyph_features import (
    glyph_features,
    load_encoder,
    locate_encoder,
    write_shipped_features,
)
from glyph_hf.hanzi.tables import radicals, text_rules, to_simplified
from glyph_hf.jobs.train_glyphs import train_glyphs
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.options import usable_cores
from glyph_hf.vectors.opening import open_model
from glyph_hf.vectors.stored import copy_code

ROOT = Path(__file__).parent.parent
TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFINITION_TEACHER = "sentence-transformers/all-mpnet-base-v2"
MODEL_WORDS = 62_000


def corpus_model(data: Path, work: Path) -> str:
    if not (work / "default").exists():
        glyph_hf.train(corpus=data / "corpus", output_dir=work / "default", resume=True)
    return str(work / "default")


def dictionary(data: Path) -> dict[str, str]:
    """CC-CEDICT's Han words."""
    definitions = read_definitions(data / "dictionary" / "cedict-glosses.tsv.xz")
    return {word: text for word, text in definitions.items() if HAN_WORD.fullmatch(word)}


def terms_that_jieba_lacks(data: Path, work: Path) -> Path:
    """The dictionary's words that the wide corpus uses, such as Taiwan's own."""
    known, path = general_dictionary(), work / "terms.txt"
    terms = [
        word for word in dictionary(data) if len(word) > 1 and to_simplified(word) not in known
    ]
    source = FileReader().source([data / "corpus", data / "general"])
    corpus = encode_corpus(source, Segmenter(text_rules(user_words=terms)), 5, usable_cores())
    used = set(map(to_simplified, corpus.words))
    path.write_text("\n".join(t for t in terms if to_simplified(t) in used), encoding="utf-8")
    return path


def wide_model(data: Path, work: Path) -> Path:
    if not (work / "wide").exists():
        corpus, terms = [data / "corpus", data / "general"], terms_that_jieba_lacks(data, work)
        glyph_hf.train(
            corpus=corpus,
            user_dict=terms,
            subsample=3e-5,
            epochs=7,
            char_blend=0.1,  # the teachers know rare words better than their characters do
            output_dir=work / "wide",
            resume=True,
        )
    return work / "wide"


def bundled_definitions(data: Path, work: Path) -> Path:
    """Those of the words that are common in jieba's dictionary or in the wide corpus."""
    general = set(islice(general_dictionary(), 60_000))
    used = set(
        map(
            to_simplified, open_model(wide_model(data, work)).lexicon.vocabulary.words[:MODEL_WORDS]
        )
    )
    rows = (
        f"{word}\t{text}\n"
        for word, text in dictionary(data).items()
        if to_simplified(word) in general or to_simplified(word) in used
    )
    path = work / "definitions.tsv"
    path.write_text("".join(rows), encoding="utf-8")
    return path


def build_words(data: Path, work: Path) -> None:
    if not (work / "distilled").exists():
        glyph_hf.distill(
            teacher=TEACHER,
            model=wide_model(data, work),
            definitions=bundled_definitions(data, work),
            definition_teacher=DEFINITION_TEACHER,
            teacher_weight=0.4,
            definition_weight=0.5,
            model_words=MODEL_WORDS,
            dictionary_words=40_000,
            output_dir=work / "distilled",
        )
    # DRCD's passages are a test set for retrieval.
    files = sorted([*(data / "corpus").iterdir(), *(data / "general").glob("*.xz")])
    glyph_hf.adapt(
        model=work / "distilled",
        corpus=[file for file in files if not file.name.startswith("drcd")],
        pairs=sorted((data / "pairs").iterdir()),
        teacher=TEACHER,
        learning_rate=0.002,
        offsets=40_000,
        no_new_words=True,
        output_dir=work / "adapted",
        overwrite=True,
    )
    open_model(work / "adapted").write(Path(glyph_hf.bundled_model()), "int8")


def build_shapes(work: Path, fonts: list[Path]) -> None:
    folder = train_glyphs(
        font=fonts, recipe="appearance", epochs=12, output_dir=work / "shapes", overwrite=True
    )
    features = glyph_features(FontChain(), folder)
    write_shapes(features.characters, features.values)


def build_glyphs(data: Path, work: Path, fonts: list[Path]) -> None:
    # Held out, so that benchmarks/glyphs.py can measure the encoder that ships.
    members = read_categories(data / "eval" / "wordnet-character-categories.tsv")
    held_out = [m.character for m in members] + [c for c in radicals() if ord(c) % 20 == 0]
    (work / "held-out.txt").write_text("\n".join(held_out), encoding="utf-8")
    folder = train_glyphs(
        font=fonts,
        model=corpus_model(data, work),
        exclude=work / "held-out.txt",
        epochs=6,
        output_dir=work / "glyphs",
        overwrite=True,
    )
    load_encoder(folder).half().save_pretrained(bundled_glyph_model())
    build_features()


def build_features() -> None:
    write_shipped_features(glyph_features(FontChain(), locate_encoder(None)))


def refresh_copies() -> None:
    """The bundled folders' cards, and their copies of the code in `models/`."""
    for name, module in (("words", "modeling_glyph"), ("glyphs", "modeling_autoencoder")):
        folder = Path(glyph_hf.bundled_model()).with_name(name)
        shutil.copyfile(ROOT / "model_cards" / f"bundled-{name}.md", folder / "README.md")
        for stale in folder.glob("*.py"):
            stale.unlink()
        copy_code([module, *["tokenization_glyph"] * (name == "words")], folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=("words", "glyphs", "shapes", "features", "copies"))
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--work", type=Path, default=ROOT / "runs")
    parser.add_argument("--font", type=Path, nargs="+", default=[])
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("glyph_hf").setLevel(logging.INFO)
    os.environ.setdefault("GLYPH_HF_DATA_DIR", str(arguments.data / "upstream"))
    arguments.work.mkdir(exist_ok=True)
    if arguments.model == "words":
        build_words(arguments.data, arguments.work)
    elif arguments.model == "glyphs":
        build_glyphs(arguments.data, arguments.work, arguments.font)
    elif arguments.model == "shapes":
        build_shapes(arguments.work, arguments.font)
    elif arguments.model == "features":
        build_features()
    refresh_copies()
