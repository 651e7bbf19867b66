"""The search index, and near-copies."""

import copy
import json
import pickle
import random
import re
import shutil
import sys
import tracemalloc
from datetime import date
from functools import partialmethod
from itertools import pairwise
from pathlib import Path

import bm25s
import numpy as np
import pytest
from helpers import ROOT, TOPICS, make_teacher, python
from hypothesis import given, settings
from hypothesis import strategies as st

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.text_scoring import query_scores
from glyph_hf.hanzi.readings import readings
from glyph_hf.hanzi.text_terms import terms
from glyph_hf.io.passages import passage_spans
from glyph_hf.models.normalization import HAN, HAN_WORD
from glyph_hf.search import bm25, ranking, segments, storage
from glyph_hf.vectors.sentence_encoder import _UNRELATED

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
    monkeypatch.setattr(ranking, "_CANDIDATES", 3)  # so that they are few beside the shortlist
    scanned = index.search(queries, topn=3)
    monkeypatch.setattr(ranking, "_SHORTLIST", 200)
    monkeypatch.setattr(ranking, "_SHORTLIST_PER_HIT", 1)
    for shortlisted, exact in zip(index.search(queries, topn=3), scanned, strict=True):
        assert [hit.score for hit in shortlisted] == pytest.approx(
            [h.score for h in exact], abs=1e-5
        )
    assert "signs" in vars(index._ranking().segments[0])
    monkeypatch.setattr(ranking.PassageRanker, "lexical", lambda *_: np.zeros(len(index)))
    index.add(["走失的小狗"], ["dog"])  # its signs alone must bring it into the shortlist
    assert index.search("迷路的寵物犬", topn=1)[0].id == "dog"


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
            patch.setattr(segments, "_SMALL", 50)
            patch.setattr(segments, "_LARGEST", 130)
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
        (lambda: index.add(["藥"], metadata=[{}, {}]), "1 texts and 2 `metadata`"),
        (lambda: index.add(["藥"], metadata=[{"a": object()}]), "`metadata` holds"),
        (lambda: index.add(["藥"], replace=True), "needs `ids`"),
        (lambda: index.search("藥", threshold=50), "`threshold`"),
        (lambda: index.sync(), "follows no files"),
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


def test_word_by_word_and_windows_equal_brute_force(bundled):
    chance, words = random.Random(1), bundled.index_to_key[300:900]
    words = [
        w for w in words if HAN_WORD.fullmatch(w) and bundled._lexicon.segmenter.words(w) == [w]
    ]
    lists = [chance.choices(words, k=chance.randint(0, 60)) for _ in range(40)]
    index, fold = SearchIndex.from_texts(map("，".join, lists), bundled), bundled._lexicon.fold
    ranker = index._ranking()
    for asked in (chance.sample(words, 4) for _ in range(5)):
        (rows, evidence, _), query = (
            *ranker.evidence("，".join(asked), 99, None),
            ranker._query("，".join(asked)),
        )
        written = fold("".join(asked))

        def terms_of(text):
            sounds = [readings().rough_sound(c) for c in text]
            return [*text, *map("".join, pairwise(text)), *pairwise(sounds)]

        def held_or_heard(word, text, credit):
            sounds = {term for term in terms_of(word) if isinstance(term, tuple)}
            return 1 if word in text else credit * (bool(sounds) and sounds <= set(terms_of(text)))

        weights = [*query.weights, *(1.5 * query.weights[len(written) :])]
        for row, by_word, window in zip(rows, evidence.by_word, evidence.window, strict=True):
            text = fold("".join(lists[row]))
            best = [
                max(
                    [
                        held_or_heard(fold(a), text, credit),
                        *(bundled.similarity(a, b) for b in lists[row]),
                    ]
                )
                for a, credit in zip(asked, query.words.sound_credits, strict=True)
            ]
            luck = 0.06 * np.log1p(len(set(lists[row])))
            assert luck + by_word * (1 - luck) == pytest.approx(
                query.words.weights @ best, abs=1e-5
            )
            held = [
                {*text[at : at + 64], *terms_of(text[at : at + 65])[len(text[at : at + 65]) :]}
                for at in range(0, len(text) + 1, 32)
            ]
            covered = max(np.dot(weights, [t in h for t in terms_of(written)]) for h in held)
            assert window == pytest.approx(covered / sum(weights), abs=1e-5)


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
    ("query", "found"),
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
def test_pinyin_and_numbers(bundled, query, found):
    best, second = SearchIndex.from_texts(SIGNS, bundled).search(query, 2)
    assert (best.id, best.score > second.score + 0.05) == (found, True)


@settings(max_examples=20)
@given(st.randoms(use_true_random=False))
def test_spaces_from_ocr_change_nothing(bundled, chance):
    def spaced(text):
        return re.sub(f"(?<=[{HAN}])(?=[{HAN}])", lambda _: chance.choice(["", " ", "　 "]), text)

    texts = list(FAQ.values())
    scanned = list(map(spaced, texts))
    np.testing.assert_allclose(bundled.encode(scanned), bundled.encode(texts), atol=1e-6)
    clean = SearchIndex.from_texts(texts, bundled).search("補發身分證")
    found = SearchIndex.from_texts(scanned, bundled).search(spaced("補發身分證"))
    assert [hit[:2] for hit in found] == [hit[:2] for hit in clean]
    for text in scanned:
        for word, (start, end) in bundled._lexicon.segmenter.words_with_offsets(text):
            assert "".join(text[start:end].split()) == word


def test_one_threshold_tells_answers_from_none(faq):
    answerable = ["身分證", "補發身分證", "請問我的小狗走失了要到哪裡認領", "python 安裝"]
    others = ["火鍋", "股票怎麼買", "請問明天下午到高雄的高鐵還有沒有座位"]
    found = faq.search(answerable + others, 1, threshold=0.5)
    assert [len(hits) for hits in found] == [1, 1, 1, 1, 0, 0, 0]


def test_where_filters_before_the_best_are_chosen(small, tmp_path):
    texts = ["醫生"] * 300 + ["鋼鐵", "鯉魚"]
    about = [{"agency": "甲局", "year": 2023}] * 300 + [
        {"agency": "乙局", "year": np.int64(2024), "tags": ("a", "b"), "on": date(2024, 1, 2)},
        None,
    ]
    SearchIndex.from_texts(texts, small, metadata=about).save(tmp_path / "index")
    index = SearchIndex.load(tmp_path / "index")
    for where in ({"agency": "乙局"}, {"year": "2024"}, {"tags": "b", "year": [2024.0, 1]}):
        (hit,) = index.search("醫生", where=where)
        id, _, text, _ = hit
        assert (id, text, hit.metadata["on"]) == (300, "鋼鐵", "2024-01-02")
        assert pickle.loads(pickle.dumps(hit)).metadata == hit._replace(id=1).metadata
        hit.metadata["tags"].clear()
    assert index.search("醫生", where={"agency": "乙局", "year": 2023}) == []
    assert index.search("鯉魚")[0].metadata == {}
    with pytest.raises(GlyphError, match="'agent', which no document has; choose from agency"):
        index.search("醫生", where={"agent": "乙局"})


def test_replacing_and_ids_that_look_alike(small):
    index = SearchIndex.from_texts(["醫生", "鯉魚"], small, [1, "02"], [{"old": True}, None])
    for ids in (["1"], [7, "7"]):
        with pytest.raises(GlyphError, match="used twice"):
            index.add(["鋼鐵"] * len(ids), ids)
    index.add(["鋼鐵", "老師"], ["1", 2], replace=True)
    hits = {hit.id: (hit.text, hit.metadata) for hit in index.search("醫生")}
    assert hits == {"1": ("鋼鐵", {}), "02": ("鯉魚", {}), 2: ("老師", {})}
    index.remove(1)
    assert (len(index), "1" in index, "2" in index) == (2, False, True)


def test_a_tables_columns(cli, refused, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("faq.csv").write_text(
        "常見問題\nid,title,body,答案,source\n\na,醫生,,看\x1b[2J病,網站\nb,,鯉魚,釣魚,\nc,鋼鐵,老師,上課,書\n",
        "utf-8",
    )
    Path("logo.png").write_bytes(b"\x89PNG\xff")
    command = "index --output-dir out --id-column id --text-column title --text-column body"
    status, _, said = cli(command, "--append --corpus faq.csv logo.png --model", model)
    assert (status, "is not an index" in said, "media files: 1" in said) == (0, True, True)
    found = [
        json.loads(line)["hits"][0]
        for line in cli("search 鯉魚 鋼鐵 老師 --json --index out")[1].splitlines()
    ]
    assert [hit["id"] for hit in found] == ["b", "c", "c"]
    assert found[1]["metadata"] == {"答案": "上課", "source": "書", "_source": "faq.csv", "line": 6}
    piped = cli("search 醫生 --index out --where 答案=釣魚 --where 答案=上課")[1].splitlines()
    assert sorted((row[0], len(row)) for row in (line.split("\t") for line in piped)) == [
        ("b", 3),
        ("c", 3),
    ]
    assert cli("search 醫生 --index out --threshold 0.7")[1].count("\n") == 1
    assert "KEY=VALUE" in refused("search 醫生 --index out --where 答案")
    assert "'none'" in refused(command, "--overwrite --corpus faq.csv --text-column none")
    assert "--replace" in refused(command, "--append --corpus faq.csv")
    assert "with 3 documents" in cli(command, "--replace --corpus faq.csv")[2]
    assert "is not an index" in refused("index --append --corpus faq.csv --output-dir", model)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = cli("search 醫生 --top 1 --index out")[1]
    assert all(part in shown for part in ("faq.csv:4", "\x1b[1;31m醫生\x1b[0m", "看 [2J病"))


def test_a_sentence_encoder_gives_the_dense_side(small, tmp_path):
    """This one thinks that doctors are fish, which the word model does not."""
    encoder = make_teacher(tmp_path / "encoder", ["醫生鯉魚", "鋼鐵", *_UNRELATED], 64)
    texts = ["鋼鐵", "鯉魚"]
    SearchIndex.from_texts(texts, small, encoder=encoder).save(tmp_path / "index")
    shutil.rmtree(encoder)
    index = SearchIndex.load(tmp_path / "index")
    index.add(["鐵鋼"])
    ((_, evidence, _),) = index._ranking().evidence("醫生", 3, None)
    assert (evidence.cosine > 0.5).tolist() == [False, True, False]
    assert index.search("醫生")[0].text == "鯉魚"
    with pytest.raises(GlyphError, match="cannot load the encoder"):
        SearchIndex.from_texts(texts, small, encoder=tmp_path)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_index_opens_searches_and_takes_additions(version, cli, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / f"index-{version}", tmp_path / "index")
    if version == 1:
        assert "indexed again" in cli("search 醫生 --index", folder)[2]
        assert cli("index --sync --output-dir", shutil.copytree(folder, tmp_path / "new"))[0] == 0
        assert cli("search 醫生 --index", tmp_path / "new")[1:] == (
            cli("search 醫生 --index", folder)[1],
            "",
        )
    index = SearchIndex.load(folder)
    queries = "医生在医院工作", "池塘里的鯉魚", "如何连上wifi"
    assert len(index) == (3 if version == 1 else 4)
    assert [index.search(query)[0].id for query in queries] == ["doctor", 7, "net"]
    if version > 1:
        place = {"source": "school.md", "heading": "學校", "line": 3}
        assert index.search("老師", where={"heading": "學校"})[0].metadata == place
    index.add(["哪裡有賣鋼鐵和錫的工廠"], ["metal"])
    index.remove(7)
    index.save(folder)
    index = SearchIndex.load(folder)
    assert index.search("哪里有卖钢铁和锡的工厂")[0].id == "metal"
    assert index.search(queries[0])[0].text == "醫生在醫院工作"
