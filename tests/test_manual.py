"""Every example of the README and the manual runs, on small files of the names that it uses."""

import doctest
import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, TOPICS, make_teacher, python

import glyph_hf
from glyph_hf.cli import main
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.training.distill.teacher import PROBE_WORDS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
# Added to these commands, so that they take seconds.
SMALLER = {
    "train": "--overwrite --no-evaluation --epochs 2",
    "adapt": "--epochs 2 --model my-model",
    "distill": "--dictionary-words 0 --dim 8",
    "train-glyphs": "--epochs 1",
    "train-segmenter": "--epochs 1",
    "reproduce su-lee": "--models cbow+cwe+ctxg --seeds 1 --dim 8 --epochs 1 --subsample 0",
    "reproduce sun": "--models cw+radical-0.4 --seeds 1 --epochs 1",
}


def blocks(page):
    """Each fenced block's language and content, in order."""
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def examples(page, kind):
    return [content for language, content in blocks(page) if language == kind]


def run_python(page):
    """The blocks share their names. A `pycon` block's output must be what the page shows."""
    names = {}
    for language, content in blocks(page):
        if language == "python":
            exec(content, names)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(content, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(session, clear_globs=False).failed
            names = session.globs


def commands(page):
    """The README's set-up commands are run by CI, and the launcher by `test_ranks`."""
    for line in "".join(examples(page, "sh")).replace("\\\n", "").splitlines():
        line = re.sub(r".*accelerate launch .*train\.py", "glyph-hf train", line.partition("#")[0])
        if "glyph-hf" in line and ".venv" not in line:
            extra = next((v for k, v in SMALLER.items() if f"glyph-hf {k} " in line), "")
            yield re.sub(r"sentence-transformers/\S+", "teacher", f"{line} {extra}")


@pytest.fixture
def files(corpus, font, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    cut = corpus.read_text(encoding="utf-8")
    raw = cut.replace(" ", "，")
    conllu = "\n".join(
        "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(line.split(), 1))
        for line in cut.splitlines()
    )
    contents = {
        **dict.fromkeys(["texts/a.txt", "new-text/a.txt", "raw.txt"], raw),
        **dict.fromkeys(["train.conllu", "dev.conllu"], conllu),
        **dict.fromkeys(["terms.txt", "my-terms.txt"], "醫生\n鯉魚\n"),
        "LDC2003T09/cna1": f'<DOC id="1" type="story" >\n<TEXT>\n<P>\n{raw}</P>\n</TEXT>\n</DOC>\n',
        "handbook/leave.md": "# 請假\n\n結婚給假八日。\n",
        "faq.csv": "id,question,answer,agency\na,如何補發身分證,照片,民政局\nb,如何补发身份证,,\n",
        "more.csv": "id,question\na,醫生在醫院工作\n",
        "drugs.txt": "阿莫西林膠囊\n",
        "firms.csv": "代號,公司名稱\n1,中華電信股份有限公司\n",
        "customers.csv": "編號,客戶\n007,中華電信\n",
        "names.txt": "中華電信\n",
        "stock.csv": "編號,藥品\n1,阿莫西林膠囊\n",
        "questions.tsv": "誰治病\t醫生治病\n什麼魚\t鯉魚在池塘\n",
        "typos.tsv": "糖尿并\t糖尿病\n",
        "glossary.tsv": "錦鯉\t池塘的鯉魚\n",
        "cedict_ts.u8": "藥 药 [yao4] /drug/\n蝦 虾 [xia1] /prawn/\n筆 笔 [bi3] /pen/\n",
        "my-pairs.csv": "醫生,護士,9\n醫生,蝦,1\n藥,病人,7\n錫,筆,2\n",
    }
    for name, content in contents.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content, encoding="utf-8")
    Path("more").mkdir()
    Path("more/a.jsonl.gz").write_bytes(gzip.compress('{"text": "醫生"}'.encode()))
    for name in ("kai.ttf", "sung.ttf"):
        shutil.copy(font, name)


def prepare(page, model, bundled):
    if page.stem in ("README", "adapting", "distilling", "integrations"):
        shutil.copytree(model, "my-model")
    if page.stem in ("distilling", "searching"):
        groups = [dictionary_key("".join(topic)) for topic in TOPICS]
        make_teacher("teacher", [*groups, "".join(PROBE_WORDS), *"doctrugpawn"])
    if page.stem == "evaluation":
        bundled.save_pretrained("my-model", max_words=3000)
        glyph_hf.WordVectors.from_pretrained("my-model").save_word2vec_format("vectors.txt")
        pairs = (
            f"{a},{b},{n}" for n, (a, b) in enumerate(zip("的是在我", "了有和他", strict=True))
        )
        Path("my-pairs.csv").write_text("\n".join(pairs), encoding="utf-8")


QUICK_PAGES = ("README", "duplicates", "files", "first-steps", "matching")
RUNNABLE = [
    pytest.param(page, id=page.stem, marks=[] if page.stem in QUICK_PAGES else [pytest.mark.slow])
    for page in PAGES
    if page.stem != "hub" and blocks(page)
]


@pytest.mark.parametrize("page", RUNNABLE)
def test_a_pages_examples_run(page, files, model, bundled, request, monkeypatch):
    if page.stem in ("README", "evaluation"):
        request.getfixturevalue("upstream")
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", Path("datasets-cache").resolve())
    prepare(page, model, bundled)
    for line in commands(page):
        if re.search("[|<>]|--help", line):
            subprocess.run(line, shell=True, check=True, capture_output=True)
        else:
            assert main(shlex.split(line)[1:]) == 0, line
    run_python(page)


@pytest.mark.slow
def test_the_hubs_examples_run(files, hub):
    page = ROOT / "docs" / "hub.md"
    for line in commands(page):
        python("-m", "glyph_hf", *shlex.split(line)[1:], env=hub.env)
    there_and_back, without_package = examples(page, "python")
    assert python("-c", there_and_back, env=hub.env).stdout.endswith("True\n" * 3)
    check = """
expected = model(**tokenizer(["醫生在醫院工作"], return_tensors="pt")).pooler_output.detach()
print(type(model).__name__, abs(encoder.encode(["醫生在醫院工作"]) - expected.numpy()).max() < 1e-5)
try:
    SentenceTransformer("NAME/my-model")
except ValueError as error:
    print("trust_remote_code=True" in str(error))
"""
    code = "import sys; sys.modules['glyph_hf'] = None\n" + without_package + check
    assert python("-c", code, env=hub.env).stdout == "GlyphModel True\nTrue\n"


def help_of(capsys, *command):
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    return capsys.readouterr().out


def test_every_command_and_flag_is_in_the_manual(capsys):
    names = re.findall(r"^    ([a-z-]+)", help_of(capsys), re.MULTILINE)
    assert {"train", "search", "train-corrector"} <= set(names)
    flags = {flag for name in names for flag in re.findall("--[a-z-]+[a-z]", help_of(capsys, name))}
    assert flags - set(re.findall("--[a-z-]+[a-z]", MANUAL)) == set()
    assert [name for name in names if not re.search(f"(glyph-hf |`){name}[ `]", MANUAL)] == []


def test_every_public_name_is_in_the_manual():
    classes = [glyph_hf.WordVectors, glyph_hf.SearchIndex, glyph_hf.Corrector, glyph_hf.NameMatcher]
    methods = {name for kind in classes for name in dir(kind) if not name.startswith("_")}
    in_code = " ".join(re.findall("```.*?```|`[^`]+`", MANUAL, re.DOTALL))
    assert {*glyph_hf.__all__, *methods} - set(re.findall(r"\w+", in_code)) == set()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            titles = re.findall("^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
