"""Small model-made inputs with known structure, and a way to run other processes."""

import gzip
import os
import random
import subprocess
import sys
from itertools import combinations, islice, product
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
CASES = ROOT / "tests" / "cases"
FIXTURES = ROOT / "tests" / "fixtures"
TOPICS = [
    ["醫生", "護士", "醫院", "病人", "診所", "手術", "藥"],
    ["鯉魚", "鯊魚", "鮭魚", "海洋", "漁船", "池塘", "蝦"],
    ["鋼鐵", "銅礦", "白銀", "金屬", "工廠", "鋁合金", "錫"],
    ["老師", "學校", "課本", "考試", "教室", "圖書館", "筆"],
]
UNSEEN = "鱧鯖鰻鱈鉻鈦鎳癬疹"


def plant_corpus(path, topics=TOPICS, lines=600, seed=0, strays=0):
    """Each line draws its words from one topic, and then `strays` more from any."""
    chance = random.Random(seed)
    every = [word for topic in topics for word in topic]
    rows = (
        " ".join(chance.choices(chance.choice(topics), k=10) + chance.choices(every, k=strays))
        for _ in range(lines)
    )
    path.write_text("\n".join(rows) + "\n", encoding="utf-8")
    return path


def real_lines(name, count=None):
    """The start of a file of the benchmark corpus."""
    if not (path := DATA / "corpus" / f"{name}.txt.gz").is_file():
        pytest.skip("the benchmark corpus is not in ../shared/data")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [line.strip() for line in islice(lines, count)]


def topic_gap(vectors, topics=TOPICS):
    """The mean cosine within topics, less that across them."""
    within = [vectors.similarity(*pair) for topic in topics for pair in combinations(topic, 2)]
    across = [
        vectors.similarity(*pair) for a, b in combinations(topics, 2) for pair in product(a, b)
    ]
    return np.mean(within) - np.mean(across)


def write_font(path, characters=None):
    """A few of the default font's outlines, so that glyph features take no time."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.cu2quPen import Cu2QuPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen
    from fontTools.ttLib import TTFont

    from glyph_hf.hanzi.fonts import default_font

    characters = characters or "".join(map("".join, TOPICS)) + UNSEEN + "在作山"
    with TTFont(default_font(), fontNumber=3) as source:
        names = {ord(c): source.getBestCmap()[ord(c)] for c in characters}
        outlines, glyphs = source.getGlyphSet(), {}
        for name in [".notdef", *names.values()]:
            pen = TTGlyphPen(None)
            outlines[name].draw(Cu2QuPen(pen, 1))
            glyphs[name] = pen.glyph()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=880, descent=-120)
    builder.setupNameTable({"familyName": "Test", "styleName": "Regular"})
    builder.save(path)
    return path


def make_teacher(folder, groups, dim=16):
    """Each group's characters get nearly one vector. Its unknown token looks like the first's."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Regex, Tokenizer, models, pre_tokenizers

    chance, rows = np.random.default_rng(0), {}
    for group in groups:
        centre = chance.normal(size=dim)
        rows = {c: centre + chance.normal(0, 0.3, dim) for c in group} | rows
    rows["[UNK]"] = rows[groups[0][0]]
    tokenizer = Tokenizer(models.WordLevel({c: i for i, c in enumerate(rows)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    table = StaticEmbedding(tokenizer, np.array(list(rows.values()), np.float32))
    SentenceTransformer(modules=[table]).save(str(folder), create_model_card=False)
    return folder


def words_of(arguments):
    """A command line: strings are split at spaces, and paths and numbers stay whole."""
    return [word for a in arguments for word in (a.split() if isinstance(a, str) else [str(a)])]


def python(*arguments, env=None, check=True, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=500,
        **options,
    )
    assert not check or done.returncode == 0, done.stderr[-3000:]
    return done


def weights(folder):
    return (folder / "model.safetensors").read_bytes()
