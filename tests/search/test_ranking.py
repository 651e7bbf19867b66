"""What a search finds, and in which order."""

import random
import re
import shutil
from itertools import pairwise
from unittest import mock

import bm25s
import numpy as np
import pytest
from helpers import make_teacher
from hypothesis import given, settings
from hypothesis import strategies as st

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.text_scoring import query_scores
from glyph_hf.models.normalization import HAN
from glyph_hf.search import candidates
from glyph_hf.search.open_index import OpenIndex
from glyph_hf.search.query_expansion import Expansion, QueryExpander
from glyph_hf.search.sign_bits import SignBits
from glyph_hf.vectors.sentence_encoder import _UNRELATED

FAQ = {
    "id": "如何申請補發國民身分證？",
    "bus": "307 公車的路線和時刻表",
    "other bus": "262 公車的路線和時刻表",
    "cold": "感冒發燒要去哪一家醫院看病",
    "python": "在 Windows 安裝 Python 的步驟",
    "dog": "走失的小狗可以到哪裡認領",
}


@pytest.fixture
def faq(bundled):
    """A new one for each test, since a search builds shards and fills caches."""
    return SearchIndex.from_texts(FAQ.values(), bundled, FAQ)


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("补发身份证", "id"),
        ("262", "other bus"),
        ("ＰＹＴＨＯＮ", "python"),
        ("寵物", "dog"),
        ("敢帽法燒", "cold"),
    ],
)
def test_by_characters_meaning_script_and_sound(faq, query, id):
    best, *rest = faq.search(query, topn=3)
    assert (best.id, best.text, len(rest)) == (id, FAQ[id], 2)
    assert 1 >= best.score > rest[0].score
    again, nothing = faq.search([query, "?!"], topn=3)
    # A batch's vectors are multiplied together, which rounds differently.
    assert again == [
        hit._replace(score=pytest.approx(hit.score, abs=1e-5)) for hit in (best, *rest)
    ]
    assert nothing == []


def test_one_threshold_tells_answers_from_none(faq):
    answerable = ["身分證", "補發身分證", "請問我的小狗走失了要到哪裡認領", "python 安裝"]
    others = ["火鍋", "股票怎麼買", "請問明天下午到高雄的高鐵還有沒有座位"]
    found = faq.search(answerable + others, 1, threshold=0.5)
    assert [len(hits) for hits in found] == [1, 1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("感冒 医院", ["感冒", "醫院"]),
        ("yiyuan", ["醫院"]),
        ("python", ["Python"]),
    ],
)
def test_spans_pick_out_the_words_that_matched(faq, query, words):
    hit = faq.search(query)[0]
    spans = faq.spans(query, hit)
    picked = [hit.passage[start:end] for start, end in spans]
    assert spans == sorted(spans)
    assert set(words) <= set(picked)
    assert not {"要", "去", "在", "的", "步驟"} & set(picked)
    assert faq.spans("?!", hit) == []


def test_a_long_document_is_found_once_by_its_passage(small, made_up):
    long = "。".join([*made_up(400), "鱧鉻的秘密", *made_up(400, seed=1)])
    hits = SearchIndex.from_texts(["鯉魚", long, "鋼鐵"], small).search("鱧鉻的秘密")
    assert sorted(hit.id for hit in hits) == [0, 1, 2]
    assert hits[0].text == long
    assert "鱧鉻的秘密" in hits[0].passage
    assert len(hits[0].passage) <= 1000


def test_a_shortlist_finds_what_a_full_scan_finds(bundled, monkeypatch):
    chance = random.Random(0)
    words = bundled.index_to_key[500:5000]
    texts = ["".join(chance.choices(words, k=3)) for _ in range(3000)]
    index = SearchIndex.from_texts(texts, bundled)
    queries = [*chance.sample(words, 20), "寵物", "?!"]
    monkeypatch.setattr(candidates, "LEAST_DOCUMENTS", 3)  # few beside the shortlist
    scanned = index.search(queries, topn=3)

    monkeypatch.setattr(candidates, "LEAST_SHORTLIST", 200)
    monkeypatch.setattr(candidates, "SHORTLIST_PER_DOCUMENT", 1)
    with mock.patch.object(SignBits, "cosines", autospec=True, side_effect=SignBits.cosines) as spy:
        shortlisted = index.search(queries, topn=3)
    assert spy.called
    for hits, exact_hits in zip(shortlisted, scanned, strict=True):
        exact_scores = [hit.score for hit in exact_hits]
        assert [hit.score for hit in hits] == pytest.approx(exact_scores, abs=1e-5)

    monkeypatch.setattr(candidates.CandidateFinder, "bm25", lambda *_: np.zeros(len(index)))
    index.add(["走失的小狗"], ["dog"], [{"kind": "pet"}])  # its signs alone must shortlist it
    assert index.search("迷路的寵物犬", topn=1)[0].id == "dog"
    assert [hit.id for hit in index.search("醫生", topn=3, where={"kind": "pet"})] == ["dog"]


SIGNS = [
    "中國銀行的營業時間",
    "路邊的銀杏黃了",
    "重慶火鍋很辣",
    "中青年的重要通知",
    "西安的兵馬俑",
    "綠色的旅行箱",
    "How to change a tyre",
    "嫦娥奔月的故事",
    "規則 12.200.4",
    "規則 12.300.4 的說明與例外",
    "規則 300",
    "罰款 15,000 元",
]


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("yinhang", 0),
        ("Yín háng 時間", 0),
        ("yin2xing4", 1),
        ("chongqing huoguo", 2),
        ("chongqinghuoguo", 2),
        ("chongqing kaoya", 2),
        ("zhongqing", 3),
        ("xi'an", 4),
        ("lüse lvxing", 5),
        ("change", 6),
        ("chang'e", 7),
        ("12.300", 9),
        ("300", 10),
        ("15000", 11),
    ],
)
def test_pinyin_and_numbers(bundled, query, id):
    best, second = SearchIndex.from_texts(SIGNS, bundled).search(query, 2)
    assert best.id == id
    assert best.score > second.score + 0.05


@pytest.mark.slow
@settings(max_examples=20)
@given(st.randoms(use_true_random=False))
def test_spaces_from_ocr_change_nothing(bundled, chance):
    def spaced(text):
        return re.sub(f"(?<=[{HAN}])(?=[{HAN}])", lambda _: chance.choice(["", " ", "　 "]), text)

    texts = list(FAQ.values())
    scanned = list(map(spaced, texts))
    np.testing.assert_allclose(bundled.encode(scanned), bundled.encode(texts), atol=1e-6)
    clean_hits = SearchIndex.from_texts(texts, bundled).search("補發身分證")
    index = SearchIndex.from_texts(scanned, bundled)
    hits = index.search(spaced("補發身分證"))
    assert [(hit.id, hit.score) for hit in hits] == [(hit.id, hit.score) for hit in clean_hits]
    for text in scanned:
        for word, (start, end) in index.model.lexicon.segmenter.words_with_offsets(text):
            assert "".join(text[start:end].split()) == word


def test_a_query_with_spaces_between_its_characters(faq):
    assert faq.search("補 發　身 分 證") == faq.search("補發身分證")


@pytest.mark.slow
def test_a_sentence_encoder_gives_the_dense_side(small, tmp_path):
    """This one thinks that doctors are fish, which the word model does not."""
    encoder = make_teacher(tmp_path / "encoder", ["醫生鯉魚", "鋼鐵", *_UNRELATED], 64)
    texts = ["鋼鐵", "鯉魚"]
    SearchIndex.from_texts(texts, small, encoder=encoder).save(tmp_path / "index")
    shutil.rmtree(encoder)
    open_index = OpenIndex.load(tmp_path / "index")
    index = SearchIndex(open_index)
    index.add(["鐵鋼"])
    ranker = open_index.ranker()
    (read,) = ranker.read_candidates(ranker.query("醫生"), topn=3, allowed_rows=None)
    assert (read.evidence.cosine > 0.5).tolist() == [False, True, False]
    assert index.search("醫生")[0].text == "鯉魚"
    with pytest.raises(GlyphError, match="cannot load the encoder"):
        SearchIndex.from_texts(texts, small, encoder=tmp_path)


@pytest.mark.slow
def test_real_speech_errors_are_found_better_than_by_bm25(bundled, upstream, monkeypatch):
    """Sound-alikes must be worth something, over a peer and over the index without them."""
    fold = SearchIndex.from_texts([], bundled).model.lexicon.segmenter.plain

    def by_index(passages, queries):
        hit_lists = SearchIndex.from_texts(passages, bundled).search(queries)
        return [[hit.id for hit in hits] for hits in hit_lists]

    def tokens(text):
        characters = list(filter(str.isalnum, fold(text)))
        return [*characters, *map("".join, pairwise(characters))]

    def by_bm25s(passages, queries):
        retriever = bm25s.BM25()
        retriever.index(list(map(tokens, passages)), show_progress=False)
        return retriever.retrieve(list(map(tokens, queries)), show_progress=False)[0].tolist()

    items = SETS["odsqa"].items()
    with_sound_alikes = query_scores(by_index, items).mean()
    peer = query_scores(by_bm25s, items).mean()
    nothing = Expansion(pairs=np.empty(0, int), frequencies=np.empty(0), weights=np.empty(0))
    monkeypatch.setattr(QueryExpander, "expand", lambda *_: nothing)
    without_sound_alikes = query_scores(by_index, items).mean()
    assert with_sound_alikes > max(peer, without_sound_alikes) + 0.002
