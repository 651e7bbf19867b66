"""Finding new words: how many hidden words come back, what it does to GSD's F1, and its cost."""

import os
import random
import tempfile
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


def read(rules: WordRules, threads: int) -> Corpus:
    segmenter = Segmenter(text_rules(open_vocabulary=True))
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, GLYPH_HF_CACHE=empty):
        return encode_corpus(FileReader().source(CORPUS), segmenter, 5, threads, rules)


def hidden() -> None:
    """200 of the corpus's 5,000 commonest dictionary words are taken out of the dictionary."""
    dictionary = general_dictionary()
    common = [dictionary_key(word) for word in read(WordRules(), usable_cores()).words]
    common = [w for w in dict.fromkeys(common) if len(w) > 1 and w in dictionary][:5000]
    words, jieba = set(random.Random(0).sample(common, 200)), rjieba.Jieba.empty()
    for word, count in dictionary.items():
        if word not in words:
            jieba.add_word(word, count, None)
    with mock.patch.multiple(rjieba, cut=jieba.cut, has_word=jieba.has_word):
        missed = words - set(
            map(dictionary_key, read(WordRules(True, 5, doubtful=True), threads=1).new_words)
        )
    print(f"{1 - len(missed) / len(words):.3f} came back. Missed:", *sorted(missed))


def gsd() -> None:
    corpus, sentences = (
        read(WordRules(True, 5), usable_cores()),
        SETS["ud_gsd"].items("traditional"),
    )
    rows = []
    for name, words in (("rjieba", {}), ("and the new words", dictionary_counts(corpus))):
        result = score_segmenter(Segmenter(text_rules(user_words=words)).cut_as_given, sentences)
        rows.append([name, f"{result['score']:.4f}"])
    print_table(["", "F1 on UD GSD"], rows)
    print("The best 500:", *list(corpus.new_words)[:500])


def cost() -> None:
    turns = [
        [seconds(partial(read, WordRules(True, least), usable_cores())) for least in (0, 5)]
        for _ in range(3)
    ]
    plain, finding = np.median(turns, axis=0)
    print_table(
        ["Reading, s", "With new words, s", "Added"], [[plain, finding, finding / plain - 1]]
    )


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (hidden, gsd, cost)})
