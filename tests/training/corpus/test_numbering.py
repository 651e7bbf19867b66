"""Words as numbers, which is how a corpus is read."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from models.sample_texts import SEGMENTERS, WHITESPACE, texts

from glyph_hf.compiled.segmenter import CompiledSegmenter
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.training.corpus.numbering import CutTexts, WordIds

CUTTERS = list(map(CompiledSegmenter, SEGMENTERS))


def ids_of(word_ids, cutter, text):
    normalized = cutter.normalize(text)
    tokens = cutter.cut(normalized)
    return word_ids.of(normalized, tokens, tokens.keys())


def words_of(segmenter, text):
    return list(filter(segmenter.keeps, Segmenter.tokens(segmenter, segmenter.normalize(text))))


@given(st.lists(texts, max_size=3), st.sampled_from(CUTTERS))
def test_the_corpus_reader_cuts_as_everything_else_does(chunks, cutter):
    word_ids = WordIds(cutter)
    expected = []
    for text in chunks * 2:
        found = [word_ids.words[i] for i in ids_of(word_ids, cutter, text) if i >= 0]
        assert found == words_of(cutter, text)
        expected += found
    assert word_ids.words == list(dict.fromkeys(expected))


@given(st.lists(texts, max_size=4), st.sampled_from(CUTTERS))
def test_texts_keep_their_own_words(lines, cutter):
    words, numbers, starts = CutTexts.of(cutter, lines)
    found = [[words[n] for n in numbers[a:b]] for a, b in pairwise(starts)]
    assert found == [words_of(cutter, line) for line in lines]


def test_many_different_tokens_keep_their_numbers_apart():
    words = [f"w{n * 7919 % 50_000:x}" for n in range(100_000)]
    word_ids = WordIds(WHITESPACE)
    cutter = CompiledSegmenter(WHITESPACE)
    for start in range(0, len(words), 5000):  # so that the table grows several times
        part = words[start : start + 5000]
        assert [word_ids.words[i] for i in ids_of(word_ids, cutter, " ".join(part))[::2]] == part
    assert len(word_ids.words) == 50_000
