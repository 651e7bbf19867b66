"""The search index, and near-copies."""

import copy
import json
import random
import shutil
import tracemalloc
from functools import partialmethod
from itertools import pairwise

import bm25s
import numpy as np
import pytest
from helpers import ROOT, TOPICS, python
from hypothesis import given, settings
from hypothesis import strategies as st

from glyph_hf import GlyphError, SearchIndex, WordVectors
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.text_scoring import query_scores
from glyph_hf.search import bm25, duplicates, ranking, storage
from glyph_hf.search import index as indexing
from glyph_hf.search.passages import passage_spans
from glyph_hf.search.terms import terms

FAQ = {
    "id": "如何申請補發國民身分證？",
    "bus": "307 公車的路線和時刻表",
    "other bus": "262 公車的路線和時刻表",
    "cold": "感冒發燒要去哪一家醫院看病",
    "python": "在 Windows 安裝 Python 的步驟",
    "dog": "走失的小狗可以到哪裡認領",
}


def made_up(count, seed=0):
    chance = random.Random(seed)
    return [
        "".join(chance.choices(chance.choice(TOPICS), k=chance.randint(1, 9))) for _ in range(count)
    ]


@pytest.fixture
def faq(bundled):
    """A new one for each test, since a search builds shards and fills caches."""
    return SearchIndex.from_texts(FAQ.values(), bundled, FAQ)


@pytest.fixture(scope="module")
def small(model):
    return WordVectors.from_pretrained(model)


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


def test_a_shortlist_finds_what_a_full_scan_finds(bundled, monkeypatch):
    chance, words = random.Random(0), bundled.index_to_key[500:5000]
    index = SearchIndex.from_texts(
        ["".join(chance.choices(words, k=3)) for _ in range(3000)], bundled
    )
    queries = [*chance.sample(words, 20), "寵物", "?!"]
    scanned = index.search(queries, topn=3)
    monkeypatch.setattr(ranking, "_SHORTLIST", 200)
    monkeypatch.setattr(ranking, "_SHORTLIST_PER_HIT", 1)
    for shortlisted, exact in zip(index.search(queries, topn=3), scanned, strict=True):
        assert [hit.score for hit in shortlisted] == pytest.approx(
            [h.score for h in exact], abs=1e-5
        )
    assert index._signs._columns.shape[1] == 3000
    monkeypatch.setattr(ranking.PassageRanker, "lexical", lambda *_: np.zeros(len(index)))
    index.add(["走失的小狗"], ["dog"])  # its signs alone must bring it into the shortlist
    assert index.search("寵物犬", topn=1)[0].id == "dog"


def test_adding_a_document_copies_nothing_of_a_large_index(small):
    index = SearchIndex.from_texts(made_up(20_000), small)
    peaks = []
    for _ in range(5):
        tracemalloc.start()
        index.add(["醫生"])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # The median, since a Python list moves now and then. A copy of one would take 8 bytes an id.
    assert np.median(peaks) < len(index)
    other = copy.copy(index)
    other.add(["鯉魚鯉魚"], ["other"])
    index.add(["鋼鐵鋼鐵"], ["own"])
    assert [("own" in i, "other" in i, len(i)) for i in (index, other)] == [
        (1, 0, 20_006),
        (0, 1, 20_006),
    ]


def test_the_lexical_score_equals_bm25s():
    texts = made_up(50)

    def tokens(text):
        return [*text, *map("".join, pairwise(text))]

    peer = bm25s.BM25(k1=bm25.K1, b=bm25.B)
    peer.index(list(map(tokens, texts)), show_progress=False)
    shards, asked = [bm25.Shard.of(terms(texts, str))], terms(["醫院的鯉魚魚"], str).values
    weights = bm25.idf(bm25.document_frequencies(shards, asked), len(texts))
    found = bm25.lexical_scores(shards, asked, weights)
    np.testing.assert_allclose(found, peer.get_scores(tokens("醫院的鯉魚魚")), rtol=1e-4)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 6)), max_size=5), st.booleans())
def test_any_history_finds_what_a_fresh_index_finds(small, tmp_path_factory, history, sharded):
    with pytest.MonkeyPatch.context() as patch:
        if sharded:  # where lengths do not count, the shards' mean lengths do not either
            patch.setattr(indexing, "_SMALL_SHARD", 2)
            patch.setattr(indexing, "_LARGEST_SHARD", 5)
            patch.setattr(bm25, "B", 0)
        index, held, chance = SearchIndex.from_texts([], small), {}, random.Random(0)
        for turn, (added, removed) in enumerate(history):
            new = {f"{turn}-{n}": text for n, text in enumerate([*made_up(added, turn), ""])}
            index.add(new.values(), new)
            index.search("醫生")
            gone = chance.sample(list(held := held | new), min(removed, len(held)))
            index.remove(gone)
            held = {id: text for id, text in held.items() if id not in gone}
        index.save(folder := tmp_path_factory.mktemp("index"))
        fresh, loaded = SearchIndex.from_texts(held.values(), small, held), SearchIndex.load(folder)
        found, expected = (
            {h.id: h.score for h in i.search("醫院鯉魚", 99)} for i in (loaded, fresh)
        )
    assert len(loaded) == len(held)
    assert found == pytest.approx(expected, abs=1e-5)


@given(
    st.lists(st.sampled_from(["醫生" * 40, "。", "a. ", "\n", "魚" * 700]), max_size=30).map(
        "".join
    )
)
def test_passages_cover_a_document_and_overlap(text):
    starts, ends = np.array(passage_spans(text)).T
    assert (starts[0], ends[-1]) == (0, len(text))
    assert (ends - starts).max() <= 1000
    assert (ends[:-1] - starts[1:] >= 100).all()


def test_a_long_document_is_found_once_by_its_passage(small):
    long = "。".join([*made_up(400), "鱧鉻的秘密", *made_up(400, 1)])
    hits = SearchIndex.from_texts(["鯉魚", long, "鋼鐵"], small).search("鱧鉻的秘密")
    assert sorted(hit.id for hit in hits) == [0, 1, 2]
    assert (hits[0].text, "鱧鉻的秘密" in hits[0].passage) == (long, True)
    assert len(hits[0].passage) <= 1000


def test_mistakes_change_nothing(small):
    index = SearchIndex.from_texts(["醫生", "鯉魚"], small, np.array([5, 9]))
    for call, message in [
        (lambda: index.add(["藥", "蝦"], [1, 9]), "id 9 is used twice"),
        (lambda: index.add(["藥"], [1, 2]), "1 texts and 2 `ids`"),
        (lambda: index.add(["藥", 5]), "position 1"),
        (lambda: index.add("藥"), "list of texts"),
        (lambda: index.remove([5, 6]), "id 6"),
        (lambda: index.search("藥" * 100_001), "at most 100,000"),
        (lambda: index.duplicates(0.1), "`threshold`"),
    ]:
        with pytest.raises(GlyphError, match=message):
            call()
    assert [hit.id for hit in index.search("鯉魚")] == [9, 5]


def test_an_index_holds_its_model_and_is_replaced_whole(model, tmp_path, monkeypatch):
    index = SearchIndex.from_texts(["醫生\ud800", "鯉魚"], shutil.copytree(model, tmp_path / "m"))
    index.save(tmp_path / "index")
    shutil.rmtree(tmp_path / "m")
    expected = index.search("蝦")
    index.add(["蝦"])

    def full(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(storage, "save_file", full)
    with pytest.raises(GlyphError, match="No space"):
        index.save(tmp_path / "index")
    assert SearchIndex.load(tmp_path / "index").search("蝦") == expected
    with pytest.raises(GlyphError, match="not part of an index"):
        index.save(tmp_path)
    facts = tmp_path / "index" / "index.json"
    for content, message in (
        ('{"format_version": 9}', "upgrade"),
        ('{"format_version": 1}', "damaged"),
    ):
        facts.write_text(content)
        with pytest.raises(GlyphError, match=message):
            SearchIndex.load(tmp_path / "index")


def test_the_commands(cli, refused, model, tmp_path):
    (tmp_path / "a.csv").write_text('Key,text\r\n007,"醫生\n手術"\r\nb,鯉魚\r\n', "utf-8-sig")
    (tmp_path / "b.jsonl").write_text(
        '{"key": 3, "text": "鋼鐵"}\n{"key": 4, "text": "钢铁!"}', "utf-8"
    )
    command = ["index --id-column key --output-dir", tmp_path / "index", "--corpus"]
    assert cli(*command, tmp_path / "a.csv", "--model", model)[0] == 0
    assert "--append" in refused(*command, tmp_path / "b.jsonl")
    assert "--id-column" in refused(*command, tmp_path / "b.jsonl", "--append --id-column name")
    assert cli(*command, tmp_path / "b.jsonl", "--append")[0] == 0
    id, _, text = cli("search 護士 --top 1 --index", tmp_path / "index")[1].split("\t")
    assert (id, text) == ("007", "醫生 手術\n")
    search = ["-m", "glyph_hf", "search", "--json", "--index", tmp_path / "index"]
    lines = python(*search, input="蝦\n\n鋼鐵").stdout.splitlines()
    assert [json.loads(line)["hits"][0]["id"] for line in lines] == ["b", 3]
    assert (
        cli("duplicates --json --id-column key --corpus", tmp_path / "b.jsonl")[1] == "[[3, 4]]\n"
    )
    assert cli("duplicates --corpus", tmp_path / "b.jsonl")[1] == "1\t0\t鋼鐵\n1\t1\t钢铁!\n"


def test_real_speech_errors_are_found_better_than_by_bm25(bundled, upstream, monkeypatch):
    """Sound-alikes must be worth something, over a peer and over the index without them."""

    def ours(passages, queries):
        hits = SearchIndex.from_texts(passages, bundled).search(queries)
        return [[hit.id for hit in found] for found in hits]

    def peer(passages, queries):
        def tokens(text):
            kept = list(filter(str.isalnum, bundled._lexicon.segmenter.plain(text)))
            return [*kept, *map("".join, pairwise(kept))]

        retriever = bm25s.BM25()
        retriever.index(list(map(tokens, passages)), show_progress=False)
        return retriever.retrieve(list(map(tokens, queries)), show_progress=False)[0].tolist()

    items = SETS["odsqa"].items()
    expanded, theirs = (query_scores(retrieve, items).mean() for retrieve in (ours, peer))
    unexpanded = partialmethod(ranking.PassageRanker.lexical, expand=False)
    monkeypatch.setattr(ranking.PassageRanker, "lexical", unexpanded)
    assert expanded > max(theirs, query_scores(ours, items).mean()) + 0.002


LONG = "請問民眾想要到{}的戶政事務所辦理{}的時候應該準備哪些證明文件以及費用"


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("如何申請補發身分證？", "如何申请补发身分证", True),
        ("如何申請補發身分證？", "如何伸請，補發身份證", True),
        ("未成年人可以開戶嗎", "末成年人可以開戶嗎", True),
        ("罰款1,000元", "罚款１０００元。", True),
        (LONG.format("台北", "結婚"), LONG.format("台北", "結婚").replace("想要", "想"), True),
        ("什麼是DEHP", "什麼是H5N2", False),
        ("利率是3.5", "利率是35", False),
        ("如何學C++", "如何學C#", False),
        ("如何申請低收入戶", "如何取消低收入戶", False),
        (LONG.format("台北", "結婚"), LONG.format("台南", "結婚"), False),
        (LONG.format("台北", "第1類"), LONG.format("台北", "第2類"), False),
        (LONG.format("台北", "第二類"), LONG.format("台北", "第三類"), False),
        (LONG.format("台北", "王小明"), LONG.format("台北", "陳小明"), False),
        ("😀", "😭", False),
    ],
)
def test_what_is_a_duplicate(small, first, second, same):
    index = SearchIndex.from_texts([first, "鯉魚", second], small, ["a", "b", "c"])
    assert index.duplicates() == [["a", "c"]] * same


def test_planted_copies_are_found_with_few_comparisons(monkeypatch):
    chance, pool = random.Random(0), [chr(point) for point in range(0x6C00, 0x6E00)]
    texts = ["關於本市" + "".join(chance.choices(pool, k=26)) for _ in range(3000)]
    texts += [text[:15] + text[16:] for text in texts[:300]]
    similarity, calls = duplicates._similarity, []
    monkeypatch.setattr(duplicates, "_similarity", lambda *a: calls.append(a) or similarity(*a))
    assert duplicates.near_copies(texts, str, 0.9) == [[n, 3000 + n] for n in range(300)]
    assert len(calls) < 20 * len(texts)


def test_an_index_of_format_1_gives_what_it_gave():
    folder = ROOT / "tests" / "fixtures" / "index-1"
    index = SearchIndex.load(folder)
    queries = "医生在医院工作", "池塘里的鯉魚", "如何连上wifi"
    assert len(index) == 3
    assert [index.search(query)[0].id for query in queries] == ["doctor", 7, "net"]
    index.add(["哪裡有賣鋼鐵和錫的工廠"], ["metal"])
    index.remove(7)
    assert index.search("哪里有卖钢铁和锡的工厂")[0].id == "metal"
    assert index.search(queries[0])[0].text == "醫生在醫院工作"
