"""Each kind of evidence for a passage, against a peer or against plain Python."""

import random
from itertools import pairwise
from types import SimpleNamespace

import bm25s
import numpy as np
import pytest

from glyph_hf.compiled.terms import terms
from glyph_hf.hanzi.readings import readings
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.search import bm25
from glyph_hf.search.open_index import OpenIndex


def written_pairs(text):
    return list(map("".join, pairwise(text)))


def sound_pairs(text):
    return list(pairwise(map(readings().rough_sound, text)))


def test_bm25_equals_that_of_bm25s(made_up):
    texts = made_up(50)
    query = "醫院的鯉魚魚"
    peer = bm25s.BM25(k1=bm25.K1, b=bm25.B)
    peer.index([[*text, *written_pairs(text)] for text in texts], show_progress=False)
    expected = peer.get_scores([*query, *written_pairs(query)])

    shards = [bm25.Shard.of(terms(texts, str))]
    query_terms = terms([query], str).values
    weights = bm25.idf(bm25.document_frequencies(shards, query_terms), len(texts))
    np.testing.assert_allclose(bm25.bm25_scores(shards, query_terms, weights), expected, rtol=1e-4)


@pytest.fixture(scope="module")
def searches(bundled):
    """Five queries of four common words, each with the evidence for forty passages of such."""
    index = OpenIndex.empty(bundled, encoder=None)
    segmenter = index.encoders.model.lexicon.segmenter
    vocabulary = [
        word
        for word in bundled.index_to_key[300:900]
        if HAN_WORD.fullmatch(word) and segmenter.words(word) == [word]
    ]
    chance = random.Random(1)
    passages = [chance.choices(vocabulary, k=chance.randint(0, 60)) for _ in range(40)]
    index.add(map("，".join, passages), ids=None, metadata=None, replace=False)

    searches = []
    for _ in range(5):
        words = chance.sample(vocabulary, 4)
        query = index.ranker().query("，".join(words))
        (read,) = index.ranker().read_candidates(query, topn=99, allowed_rows=None)
        assert read.rows.tolist() == list(range(len(passages)))
        searches.append(
            SimpleNamespace(
                words=words,
                query=query,
                passages=passages,
                evidence=read.evidence,
                fold=index.encoders.fold,
            )
        )
    return searches


def literal_credit(word, text, sound_credit):
    if word in text:
        return 1
    if len(word) > 1 and set(sound_pairs(word)) <= set(sound_pairs(text)):
        return sound_credit
    return 0


def test_word_by_word_equals_brute_force(searches, bundled):
    for search in searches:
        for passage, by_word in zip(search.passages, search.evidence.by_word, strict=True):
            text = search.fold("".join(passage))
            credits = []
            for word, credit in zip(search.words, search.query.words.sound_credits, strict=True):
                cosines = [bundled.similarity(word, other) for other in passage]
                credits.append(max([literal_credit(search.fold(word), text, credit), *cosines]))
            by_chance = 0.06 * np.log1p(len(set(passage)))
            expected = search.query.words.weights @ credits
            assert by_chance + by_word * (1 - by_chance) == pytest.approx(expected, abs=1e-5)


def windows(text):
    """The terms that start within each 64 characters."""
    for start in range(0, len(text) + 1, 32):
        one_more = text[start : start + 65]
        yield {*one_more[:64], *written_pairs(one_more), *sound_pairs(one_more)}


def test_the_best_window_equals_brute_force(searches):
    for search in searches:
        typed = search.fold("".join(search.words))
        query_terms = [*typed, *written_pairs(typed), *sound_pairs(typed)]
        pair_weights = search.query.weights[len(typed) :]
        weights = np.append(search.query.weights, 1.5 * pair_weights)
        for passage, share in zip(search.passages, search.evidence.window, strict=True):
            covered = [
                weights @ [term in window for term in query_terms]
                for window in windows(search.fold("".join(passage)))
            ]
            assert share == pytest.approx(max(covered) / weights.sum(), abs=1e-5)
