"""`adapt`, and the one rule for a text's vector that it trains."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import DATA, ROOT, TOPICS, real_lines
from scipy import sparse
from transformers import AutoModel, AutoTokenizer

import glyph_hf
from glyph_hf import WordVectors
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.text_scoring import by_cosine, query_scores
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.support.linear_algebra import unit
from glyph_hf.training.objectives.sparse_sums import weighted_sums

TEXTS = ["醫生，在醫院用 Wi-Fi 查 307 次。", "鱧鉻魚的池塘", "钢铁和铝合金 COVID", "?"]


def folder_size(folder):
    return sum(path.stat().st_size for path in folder.iterdir() if path.is_file())


@pytest.fixture(scope="module")
def adapted(model, tmp_path_factory):
    chance, folder = random.Random(0), tmp_path_factory.mktemp("adapted")
    words = [word for topic in TOPICS for word in topic] + ["COVID"]
    texts = [" ".join(chance.choices(chance.sample(words, 5), k=30)) for _ in range(80)]
    (folder / "pairs.tsv").write_text("question\tanswer\n藥\t錫\n蝦\t筆\n", encoding="utf-8")
    options = {"pairs": folder / "pairs.tsv", "epochs": 40, "threads": 1}
    glyph_hf.adapt(texts=texts, model=model, output_dir=folder / "out", **options)
    return folder / "out"


def test_it_learns_texts_and_leaves_words(adapted, model):
    old, new = (WordVectors.from_pretrained(folder) for folder in (model, adapted))
    held_out = json.loads((adapted / "training.json").read_text(encoding="utf-8"))["held_out"]
    assert held_out["after"] > held_out["before"] + 0.05
    np.testing.assert_array_equal(new[old.index_to_key], old.vectors)
    assert set(new) - set(old) == {"COVID"}
    query, answer, other = new.encode(["藥", "錫", "筆"], normalize=True)
    assert query @ answer > query @ other


@pytest.mark.filterwarnings("ignore:.*text")
def test_every_route_gives_one_vector(adapted, tmp_path):
    WordVectors.from_pretrained(adapted).save_pretrained(tmp_path / "pruned", max_words=9)
    for folder in (adapted, tmp_path / "pruned", glyph_hf.bundled_model()):
        inputs = AutoTokenizer.from_pretrained(folder)(TEXTS, padding=True, return_tensors="pt")
        pooled = AutoModel.from_pretrained(folder)(**inputs).pooler_output.detach()
        vectors = WordVectors.from_pretrained(folder)
        np.testing.assert_allclose(pooled, vectors.encode(TEXTS), atol=1e-5)
        np.testing.assert_allclose(pooled, [vectors.encode(text) for text in TEXTS], atol=1e-5)


def test_the_stock_export_agrees_on_raw_text(bundled, tmp_path):
    from sentence_transformers import SentenceTransformer

    texts = real_lines("taiwan-md", 300) + real_lines("drcd", 100)
    texts += [dictionary_key(text) for text in texts]
    bundled.export(tmp_path, "sentence-transformers")
    found = SentenceTransformer(str(tmp_path)).encode(texts).astype(np.float32)
    assert (unit(found) * bundled.encode(texts, normalize=True)).sum(1).mean() > 0.98
    assert folder_size(tmp_path) <= 2 * folder_size(Path(glyph_hf.bundled_model()))


def test_too_little_text_gets_a_plain_message(refused, model, tmp_path):
    (tmp_path / "a.txt").write_text("醫生在醫院\n" * 99, encoding="utf-8")
    command = [
        "adapt --model",
        model,
        "--corpus",
        tmp_path / "a.txt",
        "--output-dir",
        tmp_path / "out",
    ]
    assert "too few or too short" in refused(*command)


def test_a_format_1_model_is_adapted_and_continued(cli, corpus, tmp_path):
    old = ROOT / "tests" / "fixtures" / "format-1" / "words"
    output = cli(
        "adapt --epochs 2 --model", old, "--corpus", corpus, "--output-dir", tmp_path / "a"
    )[1]
    assert re.fullmatch(r"nDCG@10 on 60 held-out paragraphs: before 0\.\d+, after 0\.\d+\n", output)
    first = WordVectors.from_pretrained(tmp_path / "a")
    second = glyph_hf.train(corpus=corpus, init_from=first, epochs=1, output_dir=tmp_path / "b")
    assert second.encode(TEXTS[0], normalize=True) @ first.encode(TEXTS[0], normalize=True) > 0.9


def test_real_questions_find_their_passages(bundled, upstream, tmp_path):
    items = SETS["drcd"].items()[:1000]
    texts = list(dict.fromkeys(item.passage for item in items))
    adapted = glyph_hf.adapt(texts=texts, output_dir=tmp_path)
    before, after = (query_scores(by_cosine(v.encode), items).mean() for v in (bundled, adapted))
    assert after > max(before + 0.05, 0.9)


def test_the_manuals_classifier_matches_a_linear_svm(bundled, upstream, tmp_path, monkeypatch):
    from sklearn.svm import LinearSVC

    (path,) = (DATA / "upstream" / "p208p2002").rglob("*.txt")
    rows = [line.split(" ", 1) for line in path.read_text("utf-8").splitlines() if " " in line]
    agencies = [name for name, _ in Counter(row[0] for row in rows).most_common(8)]
    rows = list({text: agencies.index(name) for name, text in rows if name in agencies}.items())
    random.Random(0).shuffle(rows)
    (texts, labels), (asked, right) = (
        map(list, zip(*part, strict=True)) for part in (rows[:1200], rows[1200:])
    )
    svm = LinearSVC().fit(bundled.encode(texts, normalize=True), labels)
    page = (ROOT / "docs" / "integrations.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(
        re.search(r"Trainer\n.*?```python(.*?)```", page, re.S)[1],
        names := {"texts": texts, "labels": labels},
    )
    inputs = names["tokenizer"](asked, padding=True, return_tensors="pt").to(
        names["classifier"].device
    )
    found = names["classifier"].eval()(**inputs).logits.argmax(1).tolist()
    assert (
        np.mean(np.equal(found, right))
        > svm.score(bundled.encode(asked, normalize=True), right) - 0.02
    )


def test_sparse_sums_and_their_gradients_equal_the_dense_product():
    counts = sparse.random_array((7, 9), density=0.3, format="csr", dtype=np.float32, rng=0)
    torch.manual_seed(0)
    inputs = torch.randn(9, requires_grad=True), torch.randn(9, 4, requires_grad=True)
    ours = weighted_sums(counts, *inputs)
    dense = torch.from_numpy(counts.toarray()) @ (inputs[0][:, None] * inputs[1])
    torch.testing.assert_close(ours, dense)
    torch.testing.assert_close(*(torch.autograd.grad(s.sin().sum(), inputs) for s in (ours, dense)))
