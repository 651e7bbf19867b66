"""Finding new words: how many hidden words come back, what it does to GSD's F1, and its cost."""

import os
import random
import tempfile
from dataclasses import replace
from functools import partial
from unittest import mock

import numpy as np
import rjieba
from common import CORPUS, print_table, run_parts, seconds

from glyph_hf.evaluation.scoring import score_segmenter
from glyph_hf.evaluation.sets import SETS
from glyph_hf.hanzi.characters import text_rules
from glyph_hf.hanzi.jieba_dictionary import dictionary_key, general_dictionary
from glyph_hf.io.sources import FileReader
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.support.machine import usable_cores
from glyph_hf.training.corpus.encoding import Corpus, WordRules, dictionary_counts, encode_corpus

MIN_COUNT = 5
PLAIN = WordRules(merge_scripts=True)
DISCOVERING = WordRules(merge_scripts=True, discover_from=MIN_COUNT)


def read(rules: WordRules, threads: int) -> Corpus:
    """With an empty cache, so that the text is really read."""
    segmenter = Segmenter(text_rules(open_vocabulary=True))
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, GLYPH_HF_CACHE=empty):
        return encode_corpus(FileReader().source(CORPUS), segmenter, MIN_COUNT, threads, rules)


def hidden() -> None:
    """200 of the corpus's 5,000 commonest dictionary words are taken out of the dictionary."""
    dictionary = general_dictionary()
    keys = dict.fromkeys(map(dictionary_key, read(WordRules(), usable_cores()).words))
    commonest = [word for word in keys if len(word) > 1 and word in dictionary][:5000]
    hidden_words = set(random.Random(0).sample(commonest, 200))
    jieba = rjieba.Jieba.empty()
    for word, count in dictionary.items():
        if word not in hidden_words:
            jieba.add_word(word, count, None)
    with mock.patch.multiple(rjieba, cut=jieba.cut, has_word=jieba.has_word):
        corpus = read(replace(DISCOVERING, doubtful=True), threads=1)  # workers are not patched
    missed = hidden_words - set(map(dictionary_key, corpus.new_words))
    print(f"{1 - len(missed) / len(hidden_words):.3f} came back. Missed:", *sorted(missed))


def gsd() -> None:
    corpus = read(DISCOVERING, usable_cores())
    sentences = SETS["ud_gsd"].items("traditional")
    rows = []
    for name, words in (("rjieba", {}), ("and the new words", dictionary_counts(corpus))):
        segmenter = Segmenter(text_rules(user_words=words))
        result = score_segmenter(segmenter.cut_as_given, sentences)
        rows.append([name, f"{result['score']:.4f}"])
    print_table(["", "F1 on UD GSD"], rows)
    print("The best 500:", *list(corpus.new_words)[:500])


def cost() -> None:
    plain_times = []
    discovering_times = []
    for _ in range(3):  # in turns, so that a busy moment of the machine slows both
        plain_times.append(seconds(partial(read, PLAIN, usable_cores())))
        discovering_times.append(seconds(partial(read, DISCOVERING, usable_cores())))
    plain = np.median(plain_times)
    discovering = np.median(discovering_times)
    row = [plain, discovering, discovering / plain - 1]
    print_table(["Reading, s", "With new words, s", "Added"], [row])


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (hidden, gsd, cost)})
