"""What a trained model's card says, and that its command runs."""

import re
import shutil

from helpers import weights
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt


def test_a_card_holds_no_path_or_licence_and_its_command_runs(
    cli, model, corpus, font, tmp_path, monkeypatch
):
    card = ModelCard.load(model / "README.md")
    assert (card.data.language, card.data.license) == ("zh", None)
    for name in ("README.md", "config.json", "training.json"):
        content = (model / name).read_text(encoding="utf-8")
        assert str(corpus.parent.parent) not in content
        assert corpus.stem not in content
    monkeypatch.chdir(tmp_path)
    shutil.copy(corpus, "TEXTS")
    shutil.copy(font, tmp_path)
    assert cli(re.search(r"    glyph-hf (.*)", card.text)[1], "--threads 1")[0] == 0
    assert weights(tmp_path / "out") == weights(model)


def test_a_users_words_stay_text_in_a_card(train, corpus, tmp_path):
    name = "<b>a: [x](y) `z` {{7*7}} #*c*"
    folder = train(
        "cbow",
        corpus=shutil.copy(corpus, tmp_path / name),
        output_dir=tmp_path / f"{name}!",
        license="MIT",
    )
    card = ModelCard.load(folder / "README.md")
    assert (card.data.license, card.data.model_name) == ("mit", f"{name}!")
    page = MarkdownIt().render(card.text)
    assert "<h1>&lt;b&gt;a: [x](y) `z` {{7*7}} #*c*!</h1>" in page
    assert not re.search("<b>|<a |<em>", page)


def test_a_continued_models_card_credits_its_base_and_runs(
    cli, train, corpus, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(train(license="cc-by-4.0"), "base")
    shutil.copy(corpus, "TEXTS")
    assert cli("train --init-from base --threads 1 --corpus", corpus, "--output-dir more")[0] == 0
    card = ModelCard.load("more/README.md")
    assert (card.data.base_model, card.data.license) == (None, "cc-by-4.0")
    assert "| base | The starting point | cc-by-4.0 |" in card.text
    assert cli(re.search(r"    glyph-hf (.*)", card.text)[1], "--threads 1")[0] == 0
    assert weights(tmp_path / "out") == weights(tmp_path / "more")
