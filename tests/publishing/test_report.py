import base64
import shutil
from dataclasses import replace

import numpy as np
import pytest

from glyph_hf import WordVectors
from glyph_hf.evaluation.tasks import Selection
from glyph_hf.publishing import report
from glyph_hf.publishing.report_figures import map_layout, search_data
from glyph_hf.vectors.loading import open_model

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def test_the_pages_small_vectors_keep_their_cosines(small):
    data = search_data(open_model(small))
    codes = np.frombuffer(base64.b64decode(data["vectors"]), np.int8)
    rows = codes.reshape(len(data["words"]), -1).astype(float)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    expected = [small.similarity(data["words"][0], word) for word in data["words"]]
    assert rows @ rows[0] == pytest.approx(expected, abs=0.02)


@pytest.mark.slow
def test_the_map_keeps_clusters_and_hides_no_glyph():
    vectors = np.eye(8)[np.arange(60) % 2] + np.random.default_rng(0).normal(0, 1e-3, (60, 8))
    points = np.array(map_layout(vectors))
    assert len(np.unique(points, axis=0)) == 60
    assert np.linalg.norm(points[::2].mean(0) - points[1::2].mean(0)) > 4 * points[::2].std(0).max()


@pytest.mark.slow
def test_the_report_works_offline_and_words_stay_text(cli, refused, model, font, tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    markup, other = "</script><script>alert(1)</script>", tmp_path / "<img src=x>.txt"
    other.write_text(f"醫生 1 0\n{markup} 1 0.1\n魚 0 1\n", encoding="utf-8")
    command = ["report --model", model, other, "--font", font, "--output"]
    assert "not an earlier report" in refused(*command, other)
    assert cli(*command, tmp_path / "report.html")[0] == 0

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page, events = browser.new_context(offline=True).new_page(), []
        for event in ("pageerror", "dialog", "requestfailed"):
            page.on(event, lambda details: events.append(details))
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("canvas[data-drawn='glyph features']")
        page.select_option("#map select", index=1)
        ink = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(v => v)"
        assert page.eval_on_selector("canvas", ink)
        assert page.locator("#curves polyline").count() == 1
        assert markup in page.inner_text("#neighbours")
        assert other.name in page.inner_text("#neighbours")
        page.fill("#query", "鯉魚")
        nearest = dict(WordVectors.from_pretrained(model).most_similar("鯉魚", topn=6))
        assert page.locator("#neighbours td").first.inner_text() in nearest
        assert not events


@pytest.mark.parametrize(("arch", "is_shown"), [("skipgram", True), ("glove", False)])
def test_su_and_lee_are_named_only_beside_their_rows(
    bundled, upstream, tmp_path, monkeypatch, arch, is_shown
):
    monkeypatch.setattr(report, "glyph_figures", lambda *_: {})
    model = replace(open_model(bundled).pruned(8000), arch=arch)
    monkeypatch.setattr(report, "open_model", lambda *_, **__: model)
    page = tmp_path / "report.html"
    options = {"fonts": [], "glyph_model": None, "oov": "drop"}
    report.write_report(["a"], page, selection=Selection(tasks=["wordsim240"]), **options)
    text = page.read_text(encoding="utf-8")
    assert "wordsim240" in text
    assert ("Su and Lee's skipgram" in text, "Su and Lee" in text) == (is_shown, is_shown)
