import os
import socket
from functools import cache
from pathlib import Path
from unittest import mock

import pytest
from helpers import DATA, plant_corpus, words_of, write_font
from hub_server import serve_hub
from hypothesis import settings

import glyph_hf

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    """Workers already fill the cores, and thread pools that compete for them mostly spin."""
    if config.getoption("numprocesses", None):
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """A cache of the run's own, shared by its workers, and nothing to download."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLYPH_HF_CACHE", str(shared / "cache"))
        patch.setenv("GLYPH_HF_DATA_DIR", str(shared / "no-data"))
        yield


@pytest.fixture
def upstream(monkeypatch):
    if not (DATA / "upstream").is_dir():
        pytest.skip("the published test sets are not in ../shared/data")
    monkeypatch.setenv("GLYPH_HF_DATA_DIR", str(DATA / "upstream"))
    return DATA / "upstream"


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return plant_corpus(tmp_path_factory.mktemp("corpus") / "planted.txt")


@pytest.fixture(scope="session")
def font(tmp_path_factory):
    return write_font(tmp_path_factory.mktemp("font") / "small.ttf")


@pytest.fixture(scope="session")
def train(corpus, font, tmp_path_factory):
    """Trains a small model, once for each set of options, and returns its folder."""
    folders = {}

    def trained(arch="skipgram+cwe+ctxg", **options):
        key = repr((arch, options))
        if key not in folders:
            defaults = {
                "corpus": corpus,
                "dim": 24,
                "threads": 1,
                "min_count": 1,
                "no_evaluation": True,
            }
            if "glove" not in str(arch):
                defaults["subsample"] = 0
            if not str(arch).startswith("cw"):
                defaults["segmenter"] = "whitespace"
            if arch not in ("cbow", "skipgram", "glove") and "init_from" not in options:
                defaults["font"] = font
            if str(arch).startswith("rnn"):
                defaults["epochs"] = 1
            folder = Path(
                options.pop("output_dir", None) or tmp_path_factory.mktemp("model") / "out"
            )
            glyph_hf.train(**defaults | options, arch=arch, output_dir=folder)
            folders[key] = folder
        return folders[key]

    return trained


@pytest.fixture(scope="session")
def model(train):
    return train(char_mode="position")


@pytest.fixture(scope="session")
def small(model):
    return glyph_hf.WordVectors.from_pretrained(model)


@pytest.fixture(scope="session")
def bundled():
    return glyph_hf.WordVectors.from_pretrained()


@pytest.fixture(scope="module")
def corrector_opened_once():
    """Opening the bundled corrector would be most of each test's time."""
    opened = cache(glyph_hf.Corrector.from_pretrained)
    with mock.patch.object(glyph_hf.Corrector, "from_pretrained", opened):
        yield


@pytest.fixture(scope="session")
def segmenter(corpus, tmp_path_factory):
    from glyph_hf.cli import main

    folder = tmp_path_factory.mktemp("segmenter") / "out"
    files = ["--train", corpus, "--dev", corpus, "--output-dir", folder]
    assert main(words_of(["train-segmenter --epochs 2 --threads 1", *files])) == 0
    return folder


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and returns its status, output and errors."""
    from glyph_hf.cli import main

    def run(*arguments):
        capsys.readouterr()
        return main(words_of(arguments)), *capsys.readouterr()

    return run


@pytest.fixture
def refused(cli):
    """Runs a command that must fail as a user's mistake does, and returns its message."""

    def run(*arguments):
        status, output, errors = cli(*arguments)
        assert (status, output) == (2, "")
        assert errors.count("glyph-hf: error: ") == 1
        return errors.splitlines()[-1]

    return run


@pytest.fixture
def hub(tmp_path):
    with serve_hub(tmp_path / "hub-home") as server:
        yield server


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
