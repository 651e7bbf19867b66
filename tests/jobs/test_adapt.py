"""`adapt`, and the one rule for a text's vector that it trains."""

import json
import random
import re

import numpy as np
import pytest
from helpers import (
    FIXTURES,
    TOPICS,
    make_teacher,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from transformers import AutoModel, AutoTokenizer

import glyph_hf
from glyph_hf import WordVectors
from glyph_hf.evaluation.sets import SETS, TUNING_SPLITS
from glyph_hf.evaluation.text_scoring import by_cosine, query_scores
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.support.linear_algebra import unit
from glyph_hf.training.distill.teacher import PROBE_WORDS
from glyph_hf.training.objectives.sentences import TextRule, feature_counts
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.text_encoder import TextEncoder

TEXTS = ["醫生，在醫院用 Wi-Fi 查 307 次。", "鱧鉻魚的池塘", "钢铁和铝合金 COVID", "?"]
WORDS = [word for topic in TOPICS for word in topic]


def record_of(folder):
    return json.loads((folder / "training.json").read_text(encoding="utf-8"))


def margin(folder, query, answer, other):
    """How much nearer the query is to its answer than to the other text."""
    vectors = WordVectors.from_pretrained(folder)
    asked, right, wrong = vectors.encode([query, answer, other], normalize=True)
    return asked @ right - asked @ wrong


@pytest.fixture(scope="module")
def adapted(model, tmp_path_factory):
    chance = random.Random(0)
    folder = tmp_path_factory.mktemp("adapted")
    words = [*WORDS, "COVID"]
    texts = [" ".join(chance.choices(chance.sample(words, 5), k=30)) for _ in range(80)]
    (folder / "pairs.tsv").write_text("question\tanswer\n藥\t錫\n蝦\t筆\n", encoding="utf-8")
    options = {"pairs": folder / "pairs.tsv", "epochs": 40, "threads": 1}
    glyph_hf.adapt(texts=texts, model=model, output_dir=folder / "out", **options)
    return folder / "out"


@pytest.fixture(scope="module")
def three_routes(adapted):
    return (
        open_model(adapted),
        AutoTokenizer.from_pretrained(adapted),
        AutoModel.from_pretrained(adapted),
    )


def test_it_learns_texts_and_leaves_words(adapted, model):
    old = WordVectors.from_pretrained(model)
    new = WordVectors.from_pretrained(adapted)
    held_out = record_of(adapted)["held_out"]
    assert held_out["after"] > held_out["before"] + 0.05
    np.testing.assert_array_equal(new[old.index_to_key], old.vectors)
    assert set(new) - set(old) == {"COVID"}
    query, answer, other = new.encode(["藥", "錫", "筆"], normalize=True)
    assert query @ answer > query @ other


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*text")
def test_every_route_gives_one_vector(adapted, tmp_path):
    WordVectors.from_pretrained(adapted).save_pretrained(tmp_path / "pruned", max_words=9)
    for folder in (adapted, tmp_path / "pruned", glyph_hf.bundled_model()):
        inputs = AutoTokenizer.from_pretrained(folder)(TEXTS, padding=True, return_tensors="pt")
        pooled = AutoModel.from_pretrained(folder)(**inputs).pooler_output.detach()
        vectors = WordVectors.from_pretrained(folder)
        np.testing.assert_allclose(pooled, vectors.encode(TEXTS), atol=1e-5)
        np.testing.assert_allclose(pooled, [vectors.encode(text) for text in TEXTS], atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*text")
@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([*TOPICS[0], *"鱧鉻醫鐵，𠮷 ", "Wi-Fi", "COVID", "307"]), max_size=8)
)
def test_numpy_transformers_and_training_apply_one_rule(three_routes, parts):
    stored, tokenizer, model = three_routes
    text = "".join(["醫生", *parts])
    pooled = model(**tokenizer([text], return_tensors="pt")).pooler_output.detach()
    np.testing.assert_allclose(pooled, TextEncoder(stored).encode([text]), atol=1e-5)
    features = feature_counts(stored, tokenizer.tokenize(text))
    mobility = np.linspace(0.1, 2, len(stored.tensors["text_offsets"]), dtype=np.float32)
    rule = TextRule(stored, np.unique(features.indices), mobility)
    counts = sparse.csr_array([features.sum(0)])
    trained = rule(counts[:, rule.offset_ids], counts[:, rule.subword_ids]).detach().numpy()
    np.testing.assert_allclose(unit(trained), unit(pooled.numpy()), atol=1e-4)


@pytest.mark.slow
def test_a_hard_negative_is_pushed_away(model, corpus, tmp_path):
    """No other row has 診所, so nothing but `neg` says that it is no answer."""
    rows = [{"query": "醫生", "pos": ["護士", "病人"]}, {"query": "鯉魚", "pos": ["鯊魚"]}]
    for name, negatives in ("plain", []), ("hard", ["診所"]):
        (tmp_path / "p.json").write_text(json.dumps([rows[0] | {"neg": negatives}, rows[1]]))
        options = {"pairs": tmp_path / "p.json", "epochs": 20, "threads": 1}
        glyph_hf.adapt(corpus=corpus, model=model, output_dir=tmp_path / name, **options)
    for answer in rows[0]["pos"]:
        plain, hard = (margin(tmp_path / n, "醫生", answer, "診所") for n in ("plain", "hard"))
        assert hard > max(plain, 0) + 0.1


@pytest.mark.slow
def test_a_teacher_says_which_sentences_are_alike(model, tmp_path):
    """This teacher takes two of the topics for one, which nothing in the text suggests."""
    chance = random.Random(0)
    sentences = [
        ["，".join(chance.choices(topic, k=4)) + "。" for _ in range(90)] for topic in TOPICS
    ]
    texts = ["".join(topic[start : start + 3]) for topic in sentences for start in range(0, 90, 3)]
    groups = [dictionary_key("".join(words)) for words in (TOPICS[0] + TOPICS[1], *TOPICS[2:])]
    teacher = make_teacher(tmp_path / "teacher", ["".join(PROBE_WORDS), *groups][::-1])
    options = {"texts": texts, "model": model, "epochs": 60, "threads": 1, "learning_rate": 0.02}
    glyph_hf.adapt(**options, output_dir=tmp_path / "alone")
    glyph_hf.adapt(**options, teacher=teacher, output_dir=tmp_path / "taught")
    probes = ["，".join(TOPICS[number]) for number in (0, 1, 2)]
    alone, taught = (margin(tmp_path / name, *probes) for name in ("alone", "taught"))
    assert taught > max(alone, 0) + 0.3
    assert "| teacher | The teacher |" in (tmp_path / "taught" / "README.md").read_text("utf-8")


def test_too_little_text_gets_a_plain_message(refused, model, tmp_path):
    (tmp_path / "a.txt").write_text("醫生在醫院\n" * 99, encoding="utf-8")
    command = ["adapt --model", model, "--corpus", tmp_path / "a.txt"]
    assert "too few or too short" in refused(*command, "--output-dir", tmp_path / "out")


@pytest.mark.slow
def test_a_format_1_model_is_adapted_and_continued(cli, corpus, tmp_path):
    old = FIXTURES / "format-1" / "words"
    command = ["adapt --epochs 2 --model", old, "--corpus", corpus]
    _, output, _ = cli(*command, "--output-dir", tmp_path / "a")
    assert re.fullmatch(r"nDCG@10 on 300 reworded questions: before 0\.\d+, after 0\.\d+\n", output)
    first = WordVectors.from_pretrained(tmp_path / "a")
    second = glyph_hf.train(corpus=corpus, init_from=first, epochs=1, output_dir=tmp_path / "b")
    assert second.encode(TEXTS[0], normalize=True) @ first.encode(TEXTS[0], normalize=True) > 0.9


@pytest.mark.slow
def test_real_questions_find_their_passages(bundled, upstream, tmp_path):
    items = SETS["drcd"].items()[:1000]
    texts = list(dict.fromkeys(item.passage for item in items))
    adapted = glyph_hf.adapt(texts=texts, epochs=40, output_dir=tmp_path)
    before, after = (query_scores(by_cosine(v.encode), items).mean() for v in (bundled, adapted))
    assert after > max(before + 0.05, 0.9)


@pytest.mark.slow
def test_null_rows_are_counted_once_though_the_corpus_is_read_twice(cli, tmp_path):
    texts = [None, *["醫生今天在醫院為病人開了三天的藥，護士也在旁邊幫忙。"] * 30, None]
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    _, _, errors = cli(
        "adapt --epochs 1 --corpus", tmp_path / "a.jsonl", "--output-dir", tmp_path / "out"
    )
    assert re.findall(r"skipped rows.*: (\d+)", errors) == ["2"]


@pytest.mark.slow
def test_no_offsets_are_learned_with_zero(model, adapted, tmp_path):
    chance = random.Random(1)
    words = [*TOPICS[0], *TOPICS[1], "WiFi"]
    texts = [" ".join(chance.choices(chance.sample(words, 4), k=20)) for _ in range(40)]
    for start in (model, adapted):
        options = {"offsets": 0, "epochs": 5, "output_dir": tmp_path / "out", "overwrite": True}
        assert "WiFi" in glyph_hf.adapt(texts=texts, model=start, **options).key_to_index
        old = open_model(start).tensors
        new = open_model(tmp_path / "out").tensors
        np.testing.assert_array_equal(new["text_offsets"], old["text_offsets"])
        assert not np.allclose(new["text_projection"], old["text_projection"])

        more = {"texts": texts, "epochs": 1, "no_evaluation": True, "overwrite": True}
        glyph_hf.train(init_from=tmp_path / "out", output_dir=tmp_path / "continued", **more)
        continued = open_model(tmp_path / "continued").tensors
        np.testing.assert_array_equal(continued["text_projection"], new["text_projection"])


@pytest.mark.slow
def test_it_says_when_short_questions_gained_nothing(upstream, tmp_path, caplog):
    questions = list(dict.fromkeys(pair.sentence2 for pair in TUNING_SPLITS["stsb"].items()))
    glyph_hf.adapt(texts=questions, epochs=15, output_dir=tmp_path)
    check = record_of(tmp_path)["check"]
    assert check["after"] < check["before"]
    assert "adapting did not help" in caplog.text


@pytest.mark.slow
def test_with_enough_pairs_some_are_held_out(model, corpus, tmp_path):
    chance = random.Random(0)
    meant = dict(zip(WORDS, chance.sample(WORDS, len(WORDS)), strict=True))
    asked = {tuple(chance.sample(WORDS, 3)) for _ in range(400)}
    rows = (f"{'，'.join(query)}\t{'，'.join(map(meant.get, query))}\n" for query in sorted(asked))
    (tmp_path / "pairs.tsv").write_text("".join(rows), encoding="utf-8")
    options = {"pairs": tmp_path / "pairs.tsv", "learning_rate": 0.05, "output_dir": tmp_path / "a"}
    glyph_hf.adapt(corpus=corpus, model=model, **options)
    check = record_of(tmp_path / "a")["check"]
    assert (check["on"], check["count"]) == ("held-out pairs", len(asked) // 10)
    assert check["after"] > check["before"]


def test_with_no_labels_everyday_words_move_far_less_than_rare_ones(bundled, tmp_path):
    chance = random.Random(0)
    everyday = "我們 今天 可以 問題 什麼 喜歡".split()
    rare = "鶺鴒 枳殼 鱧魚 箜篌 犰狳 饕餮 蠑螈 氍毹".split()
    texts = [
        "，".join(chance.choices([*everyday, *chance.sample(rare, 2)], k=20)) for _ in range(40)
    ]
    start = WordVectors(bundled._stored.pruned(3000))
    adapted = glyph_hf.adapt(texts=texts, model=start, epochs=30, threads=1, output_dir=tmp_path)

    def cosines(words):
        return (adapted.encode(words, normalize=True) * start.encode(words, normalize=True)).sum(1)

    assert np.median(cosines(everyday)) > 0.999  # one with a rarer character moves with that
    assert cosines(rare).mean() < cosines(everyday).min()
