"""The modules of `metrics/`, as the `evaluate` library loads them."""

import pytest
from helpers import python


@pytest.mark.slow
def test_metrics_load_in_evaluate(tmp_path):
    code = """
import evaluate, glyph_hf
def score(name, key, predictions, references, **options):
    metric = evaluate.load(glyph_hf.metric_path(name))
    print(round(metric.compute(predictions=predictions, references=references, **options)[key], 3))
score("word_similarity", "spearman", [0.1, 0.3, 0.2], [1, 2, 3])
score("analogy", "accuracy", list("甲乙丙丁"), list("甲一二三"))
score("job_place", "accuracy", ["醫院", "學校"], [["診所", "醫院"], ["法院"]])
score("category_precision", "precision", [[1, 0], [1, .1], [0, 1]], list("aab"), k=1)
score("segmentation_f1", "f1", [["a", "b", "cd"]], [["ab", "cd"]])
"""
    offline = {"HF_HOME": str(tmp_path), "HF_EVALUATE_OFFLINE": "1", "HF_HUB_OFFLINE": "1"}
    assert python("-c", code, env=offline).stdout.split() == ["0.5", "0.25", "0.5", "0.667", "0.4"]
