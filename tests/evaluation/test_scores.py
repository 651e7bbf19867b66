"""The scores of `evaluate` and `compare` equal other programs' and brute force."""

import json
from itertools import combinations, permutations

import numpy as np
import pytest
from helpers import TOPICS
from scipy import stats

from glyph_hf import WordVectors
from glyph_hf.evaluation.scoring import Scorer
from glyph_hf.evaluation.sets import JobQuestion
from glyph_hf.vectors.loading import open_model

WORDS = [chr(0x4E00 + 7 * i) for i in range(60)]


def write(path, rows):
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def table(tmp_path, random):
    rows = [[word, *random.normal(size=5)] for word in WORDS]
    return write(tmp_path / "vectors.txt", [[len(WORDS), 5], *rows])


@pytest.fixture
def peer(table):
    return pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(str(table))


@pytest.fixture
def scored(cli, table, tmp_path):
    def run(kind, rows, options=""):
        path = write(tmp_path / "list.txt", rows)
        output = cli(f"evaluate --json {options} --{kind}", path, "--model", table)[1]
        return json.loads(output)[kind]

    return run


def test_similarity_equals_scipys(scored, peer, random):
    rows = [[*random.choice(WORDS, 2, replace=False), random.integers(5)] for _ in range(80)]
    cosines, human = [peer.similarity(a, b) for a, b, _ in rows], [row[2] for row in rows]
    dropped, composed = (
        scored("pairs", [*rows, ["無", "有", 3]], f"--oov {rule}") for rule in ("drop", "compose")
    )
    assert dropped["score"] == pytest.approx(stats.spearmanr(cosines, human).statistic, abs=1e-4)
    assert composed["score"] == pytest.approx(
        stats.spearmanr([*cosines, 0], [*human, 3]).statistic, abs=1e-4
    )
    assert (dropped["used"], composed["used"], dropped["total"]) == (80, 81, 81)
    interval = stats.bootstrap(
        (cosines, human),
        lambda a, b: stats.spearmanr(a, b).statistic,
        paired=True,
        n_resamples=1000,
        method="percentile",
        rng=0,
    ).confidence_interval
    assert dropped["interval"] == pytest.approx(list(interval), abs=0.03)


def test_analogy_equals_gensims(scored, peer, random, tmp_path):
    rows = [[":", "made-up"], ["無", *WORDS[:3]]]
    for _ in range(200):
        a, b, c = random.choice(WORDS, 3, replace=False)
        rows.append([a, b, c, peer.most_similar([b, c], [a])[random.integers(3)][0]])
    result = scored("analogies", rows)
    expected = peer.evaluate_word_analogies(str(tmp_path / "list.txt"))[0]
    assert 0.2 < result["score"] == pytest.approx(expected)
    assert result["sections"]["made-up"]["used"] == 200
    assert scored("analogies", rows, "--oov compose")["score"] == pytest.approx(
        result["score"] * 200 / 201
    )


def test_job_and_place_equals_brute_force(table, peer):
    jobs = [WORDS[i : i + 6] for i in range(0, 60, 6)]
    questions = [JobQuestion(a[0], a[1:], b[0], b[1:]) for a, b in permutations(jobs, 2)]
    unit = {word: peer.get_vector(word, norm=True) for word in WORDS}
    expected = []
    for job1, places1, job2, places2 in questions:
        query = np.mean([unit[place] for place in places1], 0) - unit[job1] + unit[job2]
        expected.append(max(set(WORDS) - {job1, job2}, key=lambda w: unit[w] @ query) in places2)
    assert any(expected)
    assert Scorer(open_model(table)).correct(questions).tolist() == expected


def test_category_precision_equals_brute_force(scored, peer):
    category = {word: f"kind{i % 3}" for i, word in enumerate(WORDS[:40])}
    hits = [
        category[other] == category[word]
        for word in category
        for other in sorted(category.keys() - {word}, key=lambda w: -peer.similarity(word, w))[:10]
    ]
    assert scored("categories", category.items())["score"] == pytest.approx(np.mean(hits))


def test_compare_tells_a_trained_model_from_noise(cli, model, tmp_path, random):
    topic = {word: i for i, words in enumerate(TOPICS) for word in words}
    pairs = write(
        tmp_path / "pairs.txt",
        [[a, b, int(topic[a] == topic[b])] for a, b in combinations(topic, 2)],
    )
    noise = write(tmp_path / "noise.txt", [[w, *random.normal(size=9)] for w in list(topic)[1:]])
    result = json.loads(cli("compare", noise, model, "--json --pairs", pairs)[1])["pairs"]
    assert (result["used"], result["total"]) == (27 * 26 // 2, 28 * 27 // 2)
    assert result["p"] < 1e-6 < result["interval"][0] < result["difference"]
    moved = result["moved"][0]
    assert moved["cosines"][1] == pytest.approx(
        WordVectors.from_pretrained(model).similarity(*moved["words"]), abs=1e-5
    )
    assert "moved most" in cli("compare", model, model, "--pairs", pairs)[1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[*WORDS[:2], 1], [*WORDS[1:3], "high"]], "list.txt, line 2"),
        ([[*WORDS[:2], "nan"], [*WORDS[1:3], 1]], "list.txt, line 1"),
        ([[*WORDS[:2], 1], [*WORDS[1:3], 2]], "only 2"),
        ([[*WORDS[i : i + 2], 1] for i in range(5)], "constant"),
        ([["無", "有", i] for i in range(5)], "none of its items"),
    ],
)
def test_a_list_that_cannot_be_scored(refused, table, tmp_path, rows, message):
    assert message in refused(
        "evaluate --model", table, "--pairs", write(tmp_path / "list.txt", rows)
    )


def test_an_unknown_task_lists_the_names(refused, table):
    assert "wordsim240" in refused("evaluate --tasks men --model", table)
