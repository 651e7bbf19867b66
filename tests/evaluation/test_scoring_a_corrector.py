"""How a corrector's sentences are scored."""

import json

import pytest
from spelling.sentences import RIGHT, WRONG

import glyph_hf
from glyph_hf.evaluation.correction_scoring import score_corrections
from glyph_hf.evaluation.lists import Typo
from glyph_hf.spelling.correction.edits import Correction


def test_a_sentence_counts_only_if_it_is_exactly_right():
    rows = ["aAA", "bBB", "cCx", "dDd", "EEE", "FFx", "GGG"]  # as written, as meant, as output
    outputs = [Correction(row[2], []) for row in rows]
    result = score_corrections(lambda _: outputs, [Typo(*row[:2]) for row in rows])
    names = "sentence_precision", "sentence_recall", "score", "left_alone", "lenient_f1"
    assert [result[name] for name in names] == pytest.approx([2 / 4, 2 / 4, 2 / 4, 2 / 3, 4 / 7])


@pytest.mark.slow
def test_evaluate_scores_a_users_sentences(cli, refused, tmp_path):
    path = tmp_path / "typos.tsv"
    path.write_text(f"{WRONG}\t{RIGHT}\n請聯絡張志強。\t請聯絡張智強。\n", encoding="utf-8")
    result = json.loads(cli("evaluate --correct --json --typos", path)[1])["typos"]
    assert (result["sentence_recall"], result["left_alone"]) == (0.5, 1)
    assert "left alone" in cli("evaluate --threshold 0.6 --typos", path)[1]
    assert glyph_hf.evaluate(typos=path, words=["張智強"])["typos"]["score"] == 1
    assert "a corrector's tasks" in refused("evaluate --correct --tasks character_categories")
