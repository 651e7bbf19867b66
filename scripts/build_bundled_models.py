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
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from huggingface_hub import metadata_load

import glyph_hf
from glyph_hf.evaluation.lists import read_categories
from glyph_hf.hanzi.characters import default_segmenter, radicals, text_rules
from glyph_hf.hanzi.confusions import SHAPES_FILE
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.glyph_features import (
    SHIPPED_FEATURES,
    features_of_fonts,
    load_encoder,
    locate_encoder,
)
from glyph_hf.hanzi.jieba_dictionary import dictionary_key, general_dictionary
from glyph_hf.hanzi.look_alikes import look_alikes_for
from glyph_hf.hanzi.scripts import SCRIPTS, SIMPLIFIED, TRADITIONAL, convert, opencc, written_in
from glyph_hf.hanzi.spellings import with_spellings
from glyph_hf.io.definitions import read_definitions
from glyph_hf.io.sources import FileReader
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.jobs.train_glyphs import train_glyphs
from glyph_hf.models.image_processing_glyph import GlyphImageProcessor
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.models.storage import CONFIG_FILE, FORMAT_VERSION, read_json, write_json
from glyph_hf.spelling.language.language_model import CORRECTOR_VERSION
from glyph_hf.support.files import bundled_glyph_model
from glyph_hf.support.linear_algebra import unit
from glyph_hf.support.machine import usable_cores
from glyph_hf.training.corpus.discovery import FEWEST_USES, known_words
from glyph_hf.training.corpus.encoding import WordRules, encode_corpus
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.provenance import Credit, Provenance
from glyph_hf.vectors.stored import AUTO_MAP, StoredModel, word_table

ROOT = Path(__file__).parent.parent
TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFINITION_TEACHER = "sentence-transformers/all-mpnet-base-v2"
MODEL_WORDS = 62_000  # of the wide model's words, the commonest so many are kept
TERM_USES = 20  # a word that the technical text uses so often is kept too
BLUR = 0.45  # the length of the rarest words' random part
BLURRED_BELOW_COUNT = 50
DICTIONARY = "dictionary/cedict-glosses.tsv.xz"
HELD_OUT_EVERY = 20  # the glyph encoder sees no code point that this divides
# Model-labelled. Words that the training text or the dictionary had converted wrongly, or left
# half converted, each with its right traditional spelling.
MISSPELT = """
着眼于 著眼於 着重于 著重於 着色器 著色器 附着物 附著物 扮演着 扮演著 天後 天后
防製法 防制法 易制毒 易製毒 音像制品 音像製品 生物制品 生物製品 制假 製假 鞣制 鞣製 炒制 炒製
烤制 烤製 押后 押後 后勤保障 後勤保障 富余 富餘 余弦 餘弦 隻有 只有 數千只 數千隻
得誌 得志 韻緻 韻致 干辣椒 乾辣椒 關云長 關雲長 石家庄市 石家莊市
采石 採石 采砂 採砂 超采 超採 征管法 徵管法 台風 颱風 法製 法制 機製 機制
穀歌 谷歌 麵子 面子 麵板 面板 冷面 冷麵 意大利面 意大利麵 髮包 發包 髮卡行 發卡行 歷法 曆法
復姓 複姓 復習 複習 複刻 復刻 姦雄 奸雄 巖床 岩床 迴車 回車 陽谷 陽穀 十幾分鍾 十幾分鐘
"""


def corpus_model(data: Path, work: Path) -> str:
    if not (work / "default").exists():
        glyph_hf.train(corpus=data / "corpus", output_dir=work / "default", resume=True)
    return str(work / "default")


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


@cache
def headwords(data: Path) -> dict[str, list[str]]:
    """CC-CEDICT's words of Han characters, each with the spellings that need a row.

    Those are its spelling in Taiwan's forms, and any other that would not find it: 坐标 for 座標.
    """
    segmenter = default_segmenter()
    spellings: dict[str, list[str]] = {}
    for _, line in numbered_lines(data / DICTIONARY):
        simplified, word = map(segmenter.normalize, line.split("\t")[:2])
        if HAN_WORD.fullmatch(word):
            forms = [in_taiwans_forms(word), word, convert(simplified, TRADITIONAL), simplified]
            by_folded = {segmenter.fold(form): form for form in reversed(forms)}
            spellings.setdefault(word, []).extend(reversed(by_folded.values()))
    return spellings


def in_taiwans_forms(word: str) -> str:
    return opencc("t2tw").convert(word)


def definitions(data: Path) -> dict[str, str]:
    """Of 裡面 and 裏面, the entry in Taiwan's forms counts."""
    entries = read_definitions(data / DICTIONARY)
    defined: dict[str, str] = {}
    for word, spellings in headwords(data).items():
        for spelling in spellings if word in entries else ():
            if spelling == word or spelling not in defined:
                defined[spelling] = entries[word]
    return defined


def technical_terms(data: Path) -> list[str]:
    """The common words of the technical text, with those that the segmenter lacks."""
    source = FileReader().source([data / "technical"])
    rules = WordRules(merge_scripts=True, discover_from=FEWEST_USES, drop_fragments=True)
    segmenter = Segmenter(text_rules(user_words=words_that_jieba_lacks(headwords(data))))
    corpus = encode_corpus(source, segmenter, TERM_USES, usable_cores(), rules)
    is_known = known_words([*corpus.new_words, *segmenter.rules.user_words])
    terms = [word for word in corpus.words if is_known(word) or not HAN_WORD.fullmatch(word)]
    return written_in(TRADITIONAL, [term for term in terms if not term[0].isdigit()], SIMPLIFIED)


def words_that_jieba_lacks(words: Iterable[str]) -> list[str]:
    known = general_dictionary()
    longer = (word for word in words if len(word) > 1 and HAN_WORD.fullmatch(word))
    return [word for word in longer if dictionary_key(word) not in known]


def wide_model(data: Path, work: Path) -> Path:
    if not (work / "wide").exists():
        terms = words_that_jieba_lacks([*definitions(data), *technical_terms(data)])
        glyph_hf.train(
            corpus=[data / "corpus", data / "general", data / "technical"],
            user_dict=write_lines(work / "terms.txt", terms),
            subsample=3e-5,
            epochs=7,
            char_blend=0.3,  # the teachers know rare words better than their characters do
            output_dir=work / "wide",
            resume=True,
        )
    return work / "wide"


def with_rare_words_blurred(model: StoredModel) -> StoredModel:
    """A rare word gets a random part, so that it is a little less near to every other word.

    Otherwise a dictionary's many obscure synonyms would push the usual ones out of each list.
    """
    counts = np.array(model.lexicon.vocabulary.counts, np.float32)
    lengths = BLUR * np.sqrt(BLURRED_BELOW_COUNT / (BLURRED_BELOW_COUNT + counts))
    noise = unit(np.random.default_rng(0).standard_normal(model.words.shape, np.float32))
    table = word_table(unit(model.words + lengths[:, None] * noise))
    return replace(model, tensors=model.tensors | {"words.weight": table})


def distilled_model(data: Path, work: Path) -> Path:
    if not (work / "distilled").exists():
        defined = definitions(data)
        words = [*defined, *chain(*headwords(data).values()), *technical_terms(data)]
        glyph_hf.distill(
            teacher=TEACHER,
            model=wide_model(data, work),
            words=write_lines(work / "words.txt", words),
            definitions=write_lines(work / "definitions.tsv", map("\t".join, defined.items())),
            definition_teacher=DEFINITION_TEACHER,
            teacher_weight=0.4,
            definition_weight=0.48,
            model_words=MODEL_WORDS,
            dictionary_words=40_000,
            output_dir=work / "distilled",
        )
        with_rare_words_blurred(open_model(work / "distilled").detached()).write(work / "distilled")
    return work / "distilled"


def build_words(data: Path, work: Path) -> None:
    # DRCD's passages are a test set for retrieval.
    files = sorted([*(data / "corpus").iterdir(), *(data / "general").glob("*.xz")])
    glyph_hf.adapt(
        model=distilled_model(data, work),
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


def respell(folder: Path, data: Path) -> None:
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
    vocabulary.look_alikes = look_alikes_for(words, vocabulary.counts, old.fold)
    lexicon = with_spellings(Lexicon(vocabulary, old.rules))
    # 船夫 shares the row of 船伕, and folding would not find it there.
    for spellings in headwords(data).values():
        rows = [row for row in map(lexicon.find, spellings) if row is not None]
        for spelling in spellings:
            if lexicon.find(spelling) is None:
                lexicon.vocabulary.aliases[spelling] = rows[0]
    lexicon.save(folder)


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


def refresh_copies(data: Path) -> None:
    """All of the bundled folders but their weights: spellings, terms and cards."""
    respell(Path(glyph_hf.bundled_model()), data)
    GlyphImageProcessor().save_pretrained(bundled_glyph_model())
    for name in ("words", "glyphs", "corrector"):
        folder = Path(glyph_hf.bundled_model()).with_name(name)
        shutil.copyfile(ROOT / "model_cards" / f"bundled-{name}.md", folder / "README.md")
        version = CORRECTOR_VERSION if name == "corrector" else FORMAT_VERSION
        config = read_json(folder / CONFIG_FILE) | {"format_version": version}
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
    refresh_copies(arguments.data)
