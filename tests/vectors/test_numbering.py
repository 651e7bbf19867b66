"""Tokens as numbers, which is how a corpus and `encode` read text."""

from hypothesis import given
from hypothesis import strategies as st
from models.sample_texts import SEGMENTERS, WHITESPACE, texts

from glyph_hf.training.corpus.cutting import WordIds
from glyph_hf.vectors.numbering import cut_text, numbered_tokens


@given(st.lists(texts, max_size=3), st.sampled_from(SEGMENTERS))
def test_the_corpus_reader_cuts_as_everything_else_does(chunks, segmenter):
    ids = WordIds(segmenter)
    for text in chunks * 2:
        cut = cut_text(segmenter, text)
        assert [ids.words[i] for i in ids.of(cut)[cut.numbers] if i >= 0] == segmenter.words(text)
    assert len(set(ids.words)) == len(ids.words)


@given(st.lists(st.tuples(texts, st.integers(1, 150)), max_size=4), st.sampled_from(SEGMENTERS))
def test_tokens_are_numbered_as_a_dictionary_numbers_them(repeated, segmenter):
    text = "".join(part[:9] * times for part, times in repeated)
    tokens, peer = segmenter.tokens(segmenter.normalize(text)), {}
    expected = [peer.setdefault(token, len(peer)) for token in tokens]
    distinct, numbers = numbered_tokens(segmenter, text)
    assert (distinct, numbers.tolist()) == (list(peer), expected)


def test_many_different_tokens_keep_their_numbers_apart():
    words = [f"{n * 7919 % 50_000:x}" for n in range(100_000)]
    distinct, numbers = numbered_tokens(WHITESPACE, " ".join(words))
    assert [distinct[number] for number in numbers[::2]] == words
