"""Rebuilds the corrector that ships in the package.

    python scripts/train_cloze_network.py --data ../shared/data --output runs/cloze.npz
    python scripts/build_bundled_corrector.py --data ../shared/data --network runs/cloze.npz
    python scripts/fit_corrector.py --data ../shared/data
    python scripts/build_bundled_models.py copies

The first takes an hour and a half on one core that has bfloat16, and the others ten minutes each.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import numpy as np
from corrector_text import READINGS, blocks, ngram_lines, training_lines

from glyph_hf.hanzi.jieba_dictionary import general_dictionary, tagged_as_idioms
from glyph_hf.hanzi.scripts import (
    COUNT_OF_SLIPS,
    SIMPLIFIED,
    TRADITIONAL,
    marks_of,
    variant_spellings,
)
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.spelling.correction.conversion_slips import training_text
from glyph_hf.spelling.language.cloze import ClozeNetwork, quantized
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.spelling.language.ngrams import NgramModel
from glyph_hf.spelling.language.symbols import read_symbols, symbol_by_symbol
from glyph_hf.support.files import bundled_corrector
from glyph_hf.training.kneser_ney import learn_ngrams

NGRAMS, FORM_NGRAMS = 5_400_000, 450_000
DICTIONARY_READINGS = 3
FEWEST_USES = 3  # of an idiom's variant, if it is to be accepted
# Model-written. Idioms that the text misspells so often that the n-grams would learn the error.
MISSPELT = {
    "再接再励": "再接再厉", "自立更生": "自力更生", "集思广义": "集思广益", "展露头角": "崭露头角",
    "美仑美奂": "美轮美奂", "名列前矛": "名列前茅", "消声匿迹": "销声匿迹", "各行其事": "各行其是",
    "离乡背景": "离乡背井", "不负重望": "不负众望", "全神关注": "全神贯注", "渊远流长": "源远流长",
}  # fmt: skip


def is_traditional(line: str) -> bool:
    return marks_of(TRADITIONAL, line) > 1 and not marks_of(SIMPLIFIED, line)


def dictionary(data: Path) -> list[list[str]]:
    """CC-CEDICT's simplified and traditional headwords, and glosses."""
    rows = numbered_lines(data / "dictionary" / "cedict-glosses.tsv.xz")
    return [row.split("\t") for _, row in rows]


def idioms(data: Path) -> tuple[list[str], list[str]]:
    """CC-CEDICT's idioms, and the other accepted words that differ from one by a character."""
    rows = [row for row in dictionary(data) if len(row[0]) >= 4 and HAN_WORD.fullmatch(row[0])]
    tagged = tagged_as_idioms()
    usual = dict.fromkeys(
        word
        for word, _, gloss in rows
        if (word in tagged or "idiom" in gloss) and not gloss.startswith(("variant", "erhua"))
    )
    frames = {frame for word in usual for frame in framed(word)}
    known = general_dictionary()
    listed = dict.fromkeys(row[0] for row in rows)
    near = [w for w in {**listed, **known} if w not in usual and not frames.isdisjoint(framed(w))]
    # jieba has Taiwan's own, such as 多采多姿, with the count of a slip. The text tells them apart.
    doubtful = [word for word in near if word not in listed and known[word] <= COUNT_OF_SLIPS]
    pattern = re.compile("|".join(map(symbol_by_symbol, doubtful)))
    texts = map(symbol_by_symbol, blocks(ngram_lines(data)))
    uses = Counter(word for text in texts for word in pattern.findall(text))
    slips = {word for word in doubtful if uses[symbol_by_symbol(word)] < FEWEST_USES}
    others = [word for word in near if word not in slips and word not in MISSPELT]
    others += [variant for word in usual for variant in variant_spellings(word)]
    return list(usual), list(dict.fromkeys(others))


def framed(word: str) -> list[str]:
    return [f"{word[:at]}_{word[at + 1 :]}" for at in range(len(word))]


def ngram_model(data: Path, lines: list[str]) -> NgramModel:
    wrong = re.compile("|".join(MISSPELT))
    texts = (
        wrong.sub(lambda found: MISSPELT[found[0]], read_symbols(b).text) for b in blocks(lines)
    )
    return learn_ngrams(texts, NGRAMS)


def forms_model(data: Path) -> NgramModel:
    lines = [
        line for name in READINGS for line in training_lines(data / name) if is_traditional(line)
    ]
    lines += [traditional for _, traditional, _ in dictionary(data)] * DICTIONARY_READINGS
    return learn_ngrams(map(training_text, blocks(lines)), FORM_NGRAMS)


def build(data: Path, network: Path, output: Path) -> None:
    ngrams = ngram_model(data, ngram_lines(data))
    with np.load(network) as weights:
        cloze = ClozeNetwork(quantized(weights))
    output.mkdir(exist_ok=True)
    LanguageModel([ngrams], [1.0], cloze, forms_model(data), *idioms(data)).write(output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--network", type=Path, required=True)
    parser.add_argument("--output", type=Path, default=bundled_corrector())
    build(**vars(parser.parse_args()))
