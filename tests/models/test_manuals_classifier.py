"""The manual's recipe for fine-tuning a classifier, on real text."""

import random
import re
from collections import Counter

import numpy as np
import pytest
from helpers import (
    DATA,
    ROOT,
)


def labelled_questions():
    """The questions that were put to the eight busiest agencies, each with its agency's number."""
    (path,) = (DATA / "upstream" / "p208p2002").rglob("*.txt")
    rows = [line.split(" ", 1) for line in path.read_text("utf-8").splitlines() if " " in line]
    agencies = [name for name, _ in Counter(name for name, _ in rows).most_common(8)]
    rows = list({text: agencies.index(name) for name, text in rows if name in agencies}.items())
    random.Random(0).shuffle(rows)
    return [text for text, _ in rows], [label for _, label in rows]


@pytest.mark.slow
def test_the_manuals_classifier_matches_a_linear_svm(bundled, upstream, tmp_path, monkeypatch):
    from sklearn.svm import LinearSVC

    texts, labels = labelled_questions()
    trained_on = {"texts": texts[:1200], "labels": labels[:1200]}
    test_texts = texts[1200:]
    test_labels = labels[1200:]
    svm = LinearSVC().fit(bundled.encode(trained_on["texts"], normalize=True), trained_on["labels"])
    svm_accuracy = svm.score(bundled.encode(test_texts, normalize=True), test_labels)

    page = (ROOT / "docs" / "transformers.md").read_text(encoding="utf-8")
    recipe = re.search(r"this recipe to within.*?```python(.*?)```", page, re.S)[1]
    monkeypatch.chdir(tmp_path)
    variables = dict(trained_on)
    exec(recipe, variables)
    classifier = variables["classifier"].eval()
    inputs = variables["tokenizer"](test_texts, padding=True, return_tensors="pt")
    predicted = classifier(**inputs.to(classifier.device)).logits.argmax(1).tolist()
    assert np.mean(np.equal(predicted, test_labels)) > svm_accuracy - 0.02
