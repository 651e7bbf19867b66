"""Training a corrector on a user's text."""

import pytest
from helpers import python, weights
from spelling.sentences import LINES

import glyph_hf
from glyph_hf import Corrector


@pytest.fixture(scope="module")
def own_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "correct.txt"
    path.write_text("\n".join(LINES * 10), encoding="utf-8")
    return path


def test_a_corrector_of_its_own_mends_a_users_name(tmp_path):
    folder = glyph_hf.train_corrector(texts=LINES * 10, alone=True, output_dir=tmp_path)
    result = Corrector.from_pretrained(folder).correct("這帖苓浦湯的味道很苦。")
    assert result.text == "這帖苓蒲湯的味道很苦。"


@pytest.mark.slow
def test_a_corrector_learns_a_users_names_and_keeps_what_it_knew(own_text, cli, tmp_path):
    wrong = ["我們明天到藍汐閣開會。", "這帖苓浦湯的味道很苦。"]
    right = ["我們明天到瀾汐閣開會。", "這帖苓蒲湯的味道很苦。"]
    assert cli("correct", *wrong)[1].split() == wrong
    for name, flags in ("mixed", ""), ("alone", "--alone"):
        status, _, log = cli(
            "train-corrector --corpus", own_text, flags, "--output-dir", tmp_path / name
        )
        assert (status, "too few" in log) == (0, name == "alone")
        assert cli("correct", *wrong, *right, "--model", tmp_path / name)[1].split() == right * 2
        card = (tmp_path / name / "README.md").read_text(encoding="utf-8")
        for credit in ("cc-by-sa-4.0", "CC-CEDICT"):
            assert (credit in card) == (name == "mixed")
    mixed = Corrector.from_pretrained(tmp_path / "mixed")
    assert mixed.correct("我因該早點睡。她的頭發很長。").text == "我應該早點睡。她的頭髮很長。"
    assert mixed.correct("天汽很好").text == "天氣很好"  # in the script of its text
    glyph_hf.train_corrector(texts=LINES * 10, alone=True, output_dir=tmp_path / "again")
    assert weights(tmp_path / "again") == weights(tmp_path / "alone")


@pytest.mark.parametrize(
    ("content", "message"), [("\n", "empty"), ("only English words here\n", "like Chinese")]
)
def test_training_refuses_text_that_it_cannot_learn_from(refused, tmp_path, content, message):
    (tmp_path / "a.txt").write_text(content)
    command = "train-corrector --alone --corpus", tmp_path / "a.txt", "--output-dir", tmp_path / "o"
    assert message in refused(*command)
    assert "no Chinese" in refused(*command, "--any-text") or message == "empty"
    assert not (tmp_path / "o").exists()


@pytest.mark.slow
def test_a_corrector_goes_to_the_hub_and_back(own_text, hub, tmp_path):
    code = f"""
import glyph_hf
options = dict(corpus={str(own_text)!r}, output_dir={str(tmp_path / "out")!r}, alone=True)
glyph_hf.train_corrector(**options, push_to_hub="me/corrector")
print(glyph_hf.Corrector.from_pretrained("me/corrector").correct("這帖苓浦湯的味道很苦。").text)
"""
    assert python("-c", code, env=hub.env).stdout.strip() == "這帖苓蒲湯的味道很苦。"
