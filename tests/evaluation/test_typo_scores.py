"""Scoring `suggest` on pairs of a misspelt and a right text."""

import json

import pytest

import glyph_hf


def test_evaluate_takes_a_users_own_pairs(cli, tmp_path):
    (tmp_path / "t.txt").write_text(
        "糖尿并\t糖尿病\n他有高血厭。\t他有高血壓。\n鱧鉻\t醫生\n", "utf-8"
    )
    result = json.loads(cli("evaluate --json --typos", tmp_path / "t.txt")[1])["typos"]
    assert (result["score"], result["used"]) == (pytest.approx(2 / 3), 3)


@pytest.mark.slow
def test_real_errors(bundled, upstream):
    assert glyph_hf.evaluate(bundled, "faspell_ocr", errors="ocr")["faspell_ocr"]["score"] > 0.55
