"""`glyph-hf proofread` and `Corrector.proofread`. The texts are model-written."""

import codecs
import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from helpers import ROOT
from spelling.sentences import RIGHT, WRONG

from glyph_hf import Corrector, GlyphError
from glyph_hf.cli import main

pytestmark = pytest.mark.usefixtures("corrector_opened_once")

PAGE = "# 說明\r\n\r\n😀 {0}\r\n\r\n```\r\n" + WRONG + "\r\n```\r\n{1}"
FAULTY = PAGE.format(WRONG, "這個問題的的答案很簡單。")
MENDED = PAGE.format(RIGHT, "這個問題的答案很簡單。")


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text=FAULTY):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def paths_found(*paths, **options):
    return sorted({found.path for found in Corrector.from_pretrained().proofread(paths, **options)})


def test_it_reports_and_changes_nothing(cli):
    page = write("docs/a.md")
    write("docs/b.md", MENDED)
    status, printed, _ = cli("proofread docs")
    assert status == 1
    first, second = printed.splitlines()
    assert first.startswith("docs/a.md:3:4: 😀 我[因→應]該早點睡。 (")
    assert second.startswith("docs/a.md:8:6: 這個問題的[的→]答案")
    assert page.read_bytes() == FAULTY.encode()
    assert cli("proofread docs/b.md")[:2] == (0, "")


def test_json_has_the_fields_of_a_finding(cli):
    write("a.md", "\ufeff" + WRONG)
    (record,) = map(json.loads, cli("proofread . --json")[1].splitlines())
    (finding,) = Corrector.from_pretrained().proofread(".")
    assert record == finding._asdict()
    assert list(record) == ["path", "line", "column", "original", "replacement", "confidence"]
    assert finding[:5] == ("a.md", 1, 2, "因", "應")


@pytest.mark.parametrize(
    ("encoding", "mark", "codec"),
    [
        ("utf-8", b"", "utf-8"),
        ("utf-8", codecs.BOM_UTF8, "utf-8"),
        ("utf-16", codecs.BOM_UTF16_BE, "utf-16-be"),
        ("big5", b"", "cp950"),
    ],
)
def test_write_keeps_every_other_byte_and_the_mode(cli, encoding, mark, codec):
    page = write("a.md", mark + FAULTY.encode(codec, "ignore"))
    page.chmod(0o640)
    assert cli("proofread a.md --write --encoding", encoding)[0] == 1
    assert page.read_bytes() == mark + MENDED.encode(codec, "ignore")
    assert page.stat().st_mode & 0o777 == 0o640
    assert cli("proofread a.md --encoding", encoding)[0] == 0


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_applies_the_diff(capsysbinary):
    pages = [write(name) for name in ["a.md", "文件/b c.md", 'say "d".txt']]
    assert main(["proofread", ".", "--diff"]) == 1
    subprocess.run(["git", "apply"], input=capsysbinary.readouterr().out, check=True)
    assert [page.read_bytes() for page in pages] == [MENDED.encode()] * 3


def test_a_folder_gives_its_prose_files_less_the_excluded():
    for name in [
        "a.md",
        "b.TXT",
        "c.py",
        "old/d.md",
        "x/old/e.md",
        "node_modules/f.md",
        ".git/g.md",
    ]:
        write(name)
    assert paths_found(".") == ["a.md", "b.TXT", "old/d.md", "x/old/e.md"]
    assert paths_found(".", "a.md", exclude=["old", "*.TXT"]) == ["a.md"]
    assert paths_found("c.py") == ["c.py"]


def test_the_projects_file_is_found_from_any_folder(monkeypatch):
    write(".proofread.toml", '\ufeffaccept = ["因该"]\r\nexclude = ["docs/old/"]\r\n')
    write("docs/a.md")
    write("docs/old/b.md")
    monkeypatch.chdir("docs")
    assert [found[:3] for found in Corrector.from_pretrained().proofread(".")] == [("a.md", 8, 6)]
    assert paths_found("old/b.md") == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("accept = [因該]", "not TOML"),
        ('words = ["a"]', "its keys are"),
        ("accept = 1", "in quotes"),
    ],
)
def test_a_faulty_projects_file_is_named(settings, message):
    write(".proofread.toml", settings)
    write("a.md")
    with pytest.raises(GlyphError, match=rf"\.proofread\.toml.*{message}"):
        paths_found(".")


def test_a_file_in_another_encoding_is_named(cli, refused):
    write("a.md")
    write("b.md", WRONG.encode("cp950"))
    assert "--encoding" in refused("proofread b.md")
    status, printed, messages = cli("proofread .")
    assert (status, len(printed.splitlines())) == (1, 2)
    assert "b.md" in messages


def test_it_refuses_what_cannot_work(refused):
    assert "no Markdown or text file" in refused("proofread .")
    assert "use correct" in refused("proofread", WRONG)
    assert "choose one" in refused("proofread . --json --write")


def test_what_the_other_files_write_again_and_again_is_a_term():
    write("a.md", "今天我們去公圓散步。")
    assert paths_found("a.md") == ["a.md"]
    uses = ["公圓是新開的咖啡館", "他在公圓工作", "公圓的蛋糕很好吃", "歡迎來公圓", "公圓十點開門"]
    for number in range(20):
        write(f"b{number}.md", f"{'一二三四'[number % 4]}月，{uses[number % 5]}。")
    assert paths_found(".") == []


def test_the_pre_commit_hook_is_a_command_that_works(cli):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    write("a.md")
    assert cli(hook["entry"].removeprefix("glyph-hf "), *hook["args"])[0] == 1


def test_a_lone_character_may_be_a_term_too():
    def doubted():
        findings = Corrector.from_pretrained().proofread(".")
        return {found.original for found in findings}

    write("a.md", "这个变量的秩是多少？")
    assert "秩" in doubted()
    write("b.md", "\n\n".join(f"{kind}矩阵，秩为三。" for kind in "甲乙丙丁戊己庚辛壬癸"))
    assert "秩" not in doubted()
