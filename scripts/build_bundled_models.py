"""Rebuilds the models that ship in the package.

    python scripts/build_bundled_models.py words --data ../shared/data
    python scripts/build_bundled_models.py glyphs --data ../shared/data --font FONT...
    python scripts/build_bundled_models.py shapes --font FONT...    # of look-alike characters
    python scripts/build_bundled_models.py features    # of the default font and encoder
    python scripts/build_bundled_models.py copies      # after a change to a card or a spelling

The corrector has scripts of its own, which build_bundled_corrector.py lists.
Both encoders' fonts are listed in model_cards/bundled-glyphs.md.
"""

import argparse
import logging
import os
import re
import shutil
from dataclasses import replace
from itertools import islice
from pathlib import Path

from huggingface_hub import metadata_load

import glyph_hf
from glyph_hf.evaluation.lists import read_categories
from glyph_hf.hanzi.characters import radicals, text_rules
from glyph_hf.hanzi.confusions import SHAPES_FILE
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.glyph_features import (
    SHIPPED_FEATURES,
    features_of_fonts,
    load_encoder,
    locate_encoder,
)
from glyph_hf.hanzi.jieba_dictionary import dictionary_key, general_dictionary
from glyph_hf.hanzi.scripts import SCRIPTS, TRADITIONAL, written_in
from glyph_hf.hanzi.spellings import with_spellings
from glyph_hf.io.definitions import read_definitions
from glyph_hf.io.sources import FileReader
from glyph_hf.jobs.train_glyphs import train_glyphs
from glyph_hf.models.image_processing_glyph import GlyphImageProcessor
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.models.storage import CONFIG_FILE, FORMAT_VERSION, read_json, write_json
from glyph_hf.support.files import bundled_glyph_model
from glyph_hf.support.machine import usable_cores
from glyph_hf.training.corpus.encoding import encode_corpus
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.provenance import Credit, Provenance
from glyph_hf.vectors.stored import AUTO_MAP

ROOT = Path(__file__).parent.parent
TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFINITION_TEACHER = "sentence-transformers/all-mpnet-base-v2"
MODEL_WORDS = 62_000  # of the wide model's words, the commonest so many are kept
JIEBA_WORDS = 60_000  # of jieba's words, the commonest so many may have a definition
HELD_OUT_EVERY = 20  # the glyph encoder sees no code point that this divides
# Model-labelled. Words that the training text or the dictionary had converted wrongly, or left
# half converted, each with its right traditional spelling.
MISSPELT = """
着眼于 著眼於 着重于 著重於 靠着 靠著 着色器 著色器 附着物 附著物 扮演着 扮演著 天後 天后
防製法 防制法 易制毒 易製毒 音像制品 音像製品 生物制品 生物製品 制假 製假 鞣制 鞣製 炒制 炒製
烤制 烤製 押后 押後 后勤保障 後勤保障 富余 富餘 余興 餘興 余弦 餘弦 隻有 只有 數千只 數千隻
得誌 得志 韻緻 韻致 干辣椒 乾辣椒 包干 包乾 云提供商 雲提供商 關云長 關雲長 石家庄市 石家莊市
采石 採石 采砂 採砂 超采 超採 長江采砂 長江採砂 征管法 徵管法 台風 颱風 法製 法制 機製 機制
穀歌 谷歌 麵子 面子 麵板 面板 冷面 冷麵 意大利面 意大利麵 髮包 發包 髮卡行 發卡行 歷法 曆法
復姓 複姓 復習 複習 複刻 復刻 姦雄 奸雄 巖床 岩床 迴車 回車 陽谷 陽穀 十幾分鍾 十幾分鐘
"""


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
    known = general_dictionary()
    terms = [
        word for word in dictionary(data) if len(word) > 1 and dictionary_key(word) not in known
    ]
    source = FileReader().source([data / "corpus", data / "general"])
    min_count = 5
    corpus = encode_corpus(
        source, Segmenter(text_rules(user_words=terms)), min_count, usable_cores()
    )
    used = set(map(dictionary_key, corpus.words))
    used_terms = [term for term in terms if dictionary_key(term) in used]
    path = work / "terms.txt"
    path.write_text("\n".join(used_terms), encoding="utf-8")
    return path


def wide_model(data: Path, work: Path) -> Path:
    if not (work / "wide").exists():
        glyph_hf.train(
            corpus=[data / "corpus", data / "general"],
            user_dict=terms_that_jieba_lacks(data, work),
            subsample=3e-5,
            epochs=7,
            char_blend=0.1,  # the teachers know rare words better than their characters do
            output_dir=work / "wide",
            resume=True,
        )
    return work / "wide"


def bundled_definitions(data: Path, work: Path) -> Path:
    """Those of the words that are common in jieba's dictionary or in the wide corpus."""
    corpus_words = open_model(wide_model(data, work)).lexicon.vocabulary.words[:MODEL_WORDS]
    common = {*islice(general_dictionary(), JIEBA_WORDS), *map(dictionary_key, corpus_words)}
    rows = (
        f"{word}\t{definition}\n"
        for word, definition in dictionary(data).items()
        if dictionary_key(word) in common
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
    features_of_fonts(FontChain(), folder).save(SHAPES_FILE)


def build_glyphs(data: Path, work: Path, fonts: list[Path]) -> None:
    # Held out, so that benchmarks/glyphs.py can measure the encoder that ships.
    members = read_categories(data / "eval" / "wordnet-character-categories.tsv")
    held_out = [member.character for member in members]
    held_out += [character for character in radicals() if ord(character) % HELD_OUT_EVERY == 0]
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
    features_of_fonts(FontChain(), locate_encoder(None)).save(SHIPPED_FEATURES)


def respell(folder: Path) -> None:
    """Work out the words' written forms again. Rows keep their order, and so their vectors."""
    old = open_model(folder).lexicon
    spellings = MISSPELT.split()
    right_spelling = dict(zip(spellings[::2], spellings[1::2], strict=True))
    # Where the right spelling has a row too, the other keeps its key and is only shown as right.
    renamed = {wrong: right for wrong, right in right_spelling.items() if right not in old.index}
    words = [renamed.get(word, word) for word in old.vocabulary.words]
    offsets = [renamed.get(key, key) for key in old.vocabulary.offsets]
    shown = [right_spelling.get(word, word) for word in words]
    forms = {}
    for script in SCRIPTS:
        pairs = zip(words, written_in(script, shown, TRADITIONAL), strict=True)
        forms[script] = ["" if form == word else form for word, form in pairs]
    vocabulary = replace(old.vocabulary, words=words, offsets=offsets, written_forms=forms)
    with_spellings(Lexicon(vocabulary, old.rules)).save(folder)


def card_provenance(card: Path) -> Provenance:
    """The licence, the base model and the table of sources that a bundled card states."""
    front_matter = metadata_load(card) or {}
    text = card.read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.+) \| (.+) \| (.+) \|$", text.replace("`", ""), re.MULTILINE)
    footnote = " (the origin's terms as generally known; the copy used does not restate them)"
    credits = []
    for row in rows[1:]:  # after the header
        credits.append(Credit(*(cell.replace("*", footnote) for cell in row)))
    return Provenance(
        name=re.findall("^# (.+)", text, re.MULTILINE)[0],
        license=front_matter["license"],
        base_model=front_matter.get("base_model"),
        credits=tuple(credits),
    )


def refresh_copies() -> None:
    """All of the bundled folders but their weights: spellings, terms and cards."""
    respell(Path(glyph_hf.bundled_model()))
    GlyphImageProcessor().save_pretrained(bundled_glyph_model())
    for name in ("words", "glyphs", "corrector"):
        folder = Path(glyph_hf.bundled_model()).with_name(name)
        shutil.copyfile(ROOT / "model_cards" / f"bundled-{name}.md", folder / "README.md")
        config = read_json(folder / CONFIG_FILE) | {"format_version": FORMAT_VERSION}
        if name == "words":
            config["auto_map"] = AUTO_MAP
        write_json(folder / CONFIG_FILE, config)
        card_provenance(folder / "README.md").write(folder)
        # Saving a model copies code beside it. These folders get theirs as the wheel is built.
        for code in folder.glob("*.py"):
            code.unlink()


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
