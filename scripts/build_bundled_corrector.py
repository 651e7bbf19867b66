r"""Rebuilds the corrector that ships in the package.

    python scripts/train_cloze_network.py --data ../shared/data --output runs/cloze.npz \
        --init-from glyph_hf/bundled/corrector --limit 32000000
    python scripts/build_bundled_corrector.py --data ../shared/data --network runs/cloze.npz
    python scripts/fit_corrector.py --data ../shared/data
    python scripts/build_bundled_models.py copies

The first goes on from the bundled network. Without its last two options, it starts afresh. It takes
over an hour on one core that has bfloat16, the fit takes half an hour, and the others are quick.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from corrector_text import READINGS, blocks, is_traditional, ngram_lines, training_lines

from glyph_hf.hanzi.jieba_dictionary import general_dictionary, tagged_as_idioms
from glyph_hf.hanzi.scripts import COUNT_OF_SLIPS, variant_spellings
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.spelling.correction.conversion_slips import training_text
from glyph_hf.spelling.language.cloze import ClozeNetwork, quantized
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.spelling.language.ngrams import NgramModel
from glyph_hf.spelling.language.symbols import read_symbols, symbol_by_symbol
from glyph_hf.support.files import bundled_corrector
from glyph_hf.training.kneser_ney import learn_ngrams

MOST_NGRAMS = 8_000_000
MOST_FORM_NGRAMS = 450_000
DICTIONARY_READINGS = 3  # how many times the model of forms reads the dictionary's headwords
SHORTEST_IDIOM = 4  # characters
FEWEST_USES = 3  # of an idiom's variant, if it is to be accepted
# Model-written. Idioms that the text misspells so often that the n-grams would learn the error.
MISSPELT = {
    "再接再励": "再接再厉", "自立更生": "自力更生", "集思广义": "集思广益", "展露头角": "崭露头角",
    "美仑美奂": "美轮美奂", "名列前矛": "名列前茅", "消声匿迹": "销声匿迹", "各行其事": "各行其是",
    "离乡背景": "离乡背井", "不负重望": "不负众望", "全神关注": "全神贯注", "渊远流长": "源远流长",
}  # fmt: skip


class Headword(NamedTuple):
    simplified: str
    traditional: str
    gloss: str


def cedict(data: Path) -> list[Headword]:
    rows = numbered_lines(data / "dictionary" / "cedict-glosses.tsv.xz")
    return [Headword(*row.split("\t")) for _, row in rows]


def long_words(data: Path) -> list[Headword]:
    return [
        headword
        for headword in cedict(data)
        if len(headword.simplified) >= SHORTEST_IDIOM and HAN_WORD.fullmatch(headword.simplified)
    ]


def usual_idioms(data: Path) -> list[str]:
    """CC-CEDICT's idioms, each in its main spelling."""
    tagged = tagged_as_idioms()
    idioms = []
    for word, _, gloss in long_words(data):
        is_idiom = word in tagged or "idiom" in gloss
        if is_idiom and not gloss.startswith(("variant", "erhua")):
            idioms.append(word)
    return list(dict.fromkeys(idioms))


def idiom_variants(data: Path, idioms: list[str]) -> list[str]:
    """The other accepted words that differ from an idiom by a character."""
    in_cedict = dict.fromkeys(headword.simplified for headword in long_words(data))
    in_jieba = general_dictionary()
    near = one_character_from(idioms, list({**in_cedict, **in_jieba}))

    # jieba has Taiwan's own, such as 多采多姿, with the count of a slip. The text tells them apart.
    doubtful = [word for word in near if word not in in_cedict and in_jieba[word] <= COUNT_OF_SLIPS]
    slips = seldom_used(data, doubtful) | MISSPELT.keys()

    variants = [word for word in near if word not in slips]
    variants += [variant for idiom in idioms for variant in variant_spellings(idiom)]
    return list(dict.fromkeys(variants))


def one_character_from(idioms: list[str], words: list[str]) -> list[str]:
    frames = {frame for idiom in idioms for frame in with_a_blank(idiom)}
    exact = set(idioms)
    others = [word for word in words if word not in exact]
    return [word for word in others if not frames.isdisjoint(with_a_blank(word))]


def with_a_blank(word: str) -> list[str]:
    return [word[:blank] + "_" + word[blank + 1 :] for blank in range(len(word))]


def seldom_used(data: Path, words: list[str]) -> set[str]:
    any_word = re.compile("|".join(map(symbol_by_symbol, words)))
    uses = Counter[str]()
    for block in blocks(ngram_lines(data)):
        uses.update(any_word.findall(symbol_by_symbol(block)))
    return {word for word in words if uses[symbol_by_symbol(word)] < FEWEST_USES}


def ngram_model(lines: list[str]) -> NgramModel:
    misspelt = re.compile("|".join(MISSPELT))

    def mended_symbols(block: str) -> str:
        return misspelt.sub(lambda match: MISSPELT[match[0]], read_symbols(block).text)

    return learn_ngrams(map(mended_symbols, blocks(lines)), MOST_NGRAMS)


def forms_model(data: Path) -> NgramModel:
    lines: list[str] = []
    for name in READINGS:
        lines += filter(is_traditional, training_lines(data / name))
    lines += [headword.traditional for headword in cedict(data)] * DICTIONARY_READINGS
    return learn_ngrams(map(training_text, blocks(lines)), MOST_FORM_NGRAMS)


def build(data: Path, network: Path, output: Path) -> None:
    with np.load(network) as weights:
        cloze = ClozeNetwork(quantized(weights))
    idioms = usual_idioms(data)
    output.mkdir(exist_ok=True)
    model = LanguageModel(
        ngrams=[ngram_model(ngram_lines(data))],
        shares=[1.0],
        network=cloze,
        forms=forms_model(data),
        idioms=idioms,
        idiom_variants=idiom_variants(data, idioms),
    )
    model.write(output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--network", type=Path, required=True)
    parser.add_argument("--output", type=Path, default=bundled_corrector())
    build(**vars(parser.parse_args()))
