"""Miswritten words that find their row, and the real ones that are misread."""

import random
from collections.abc import Sequence

import numpy as np
from common import DATA, WIDE, print_table, trained
from opencc import OpenCC

from glyph_hf.hanzi.characters import default_segmenter, is_everyday
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.loading import open_model

COMMONEST = 30_000
SAMPLE = 1000
KANA = str.maketrans("口力夕卜二八工一千才", "ロカタトニハエーチオ")


def nearest_rare_characters(characters: str) -> dict[str, str]:
    """By pixels, which the table of look-alikes was not made from."""
    fonts = FontChain()
    rare = [character for character in fonts.han_characters if not is_everyday(character)]

    def pictures(some: Sequence[str]) -> np.ndarray:
        return unit(fonts.draw(some).reshape(len(some), -1).astype(np.float32))

    nearest = (pictures(characters) @ pictures(rare).T).argmax(axis=1)
    return {character: rare[row] for character, row in zip(characters, nearest, strict=True)}


def share_found(lexicon: Lexicon, written_for: dict[str, str]) -> float:
    """Among the miswritten words that have no row of their own."""
    cases = [
        (word, written) for word, written in written_for.items() if written not in lexicon.index
    ]
    return float(np.mean([lexicon.read(written) == lexicon.index[word] for word, written in cases]))


def row(name: str, lexicon: Lexicon, dictionary: list[str]) -> list[object]:
    common = lexicon.vocabulary.words[:COMMONEST]
    words = [word for word in common if len(word) > 1 and HAN_WORD.fullmatch(word)]
    japanese = dict(zip(words, OpenCC("t2jp").convert("\n".join(words)).split("\n"), strict=True))
    # A form that is also a Chinese spelling of the word would be found in any case.
    fold = default_segmenter().fold
    japanese = {word: form for word, form in japanese.items() if fold(form) != fold(word)}
    kana = {word: word[0].translate(KANA) + word[1:] for word in words}
    sample = random.Random(0).sample(words, SAMPLE)
    rare = nearest_rare_characters("".join({word[0] for word in sample}))
    by_pixels = {word: rare[word[0]] + word[1:] for word in sample}

    outside = [word for word in dictionary if lexicon.find(word) is None]
    misread = sum(lexicon.read(word) is not None for word in outside)
    found = [share_found(lexicon, cases) for cases in (japanese, kana, by_pixels)]
    return [name, *found, f"{misread} of {len(outside):,}"]


def main() -> None:
    lines = numbered_lines(DATA / "dictionary" / "cedict-glosses.tsv.xz")
    dictionary = list(filter(HAN_WORD.fullmatch, {line.split("\t")[1] for _, line in lines}))
    models = {
        "Bundled": open_model(None),
        "Wide": trained("default-wide-0", corpus=WIDE, seed=0)[0],
    }
    rows = [row(name, model.lexicon, dictionary) for name, model in models.items()]
    print_table(["", "Japanese forms", "Kana", "A rare character", "Real words misread"], rows)


if __name__ == "__main__":
    main()
