"""What launchers, Accelerate, Windows and scikit-learn expect of us."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import python
from sklearn.base import clone
from sklearn.utils import estimator_checks

from glyph_hf import GlyphError, SearchIndex, WordVectors
from glyph_hf.models import storage
from glyph_hf.sklearn import GlyphVectorizer

TEXTS = ["醫生手術", "鯉魚", "池塘的蝦"]


@pytest.mark.parametrize("rank", ["0", "1"])
@pytest.mark.parametrize(
    ("size", "number"),
    [
        ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
        ("PMI_SIZE", "PMI_RANK"),
        ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
    ],
)
def test_mpirun_and_srun_do_not_train_alone(
    cli, refused, corpus, tmp_path, monkeypatch, caplog, size, number, rank
):
    caplog.set_level("INFO", "glyph_hf")  # so that a later rank's silence ends with this test
    monkeypatch.setenv(size, "2")
    monkeypatch.setenv(number, rank)
    command = "train --arch cbow --dim 8 --no-evaluation --corpus", corpus, "--output-dir"
    assert "MASTER_ADDR" in refused(*command, tmp_path / "out")
    assert not list(tmp_path.iterdir())
    monkeypatch.setenv("WORLD_SIZE", "1")
    assert cli(*command, tmp_path / "out")[0] == 0
    assert (tmp_path / "out" / "config.json").exists()


def test_a_trainers_state_is_neither_taken_nor_spoilt(corpus, tmp_path):
    code = f"""
import glyph_hf, torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState

def weights(name):
    out = {str(tmp_path)!r} + "/" + name
    glyph_hf.train(corpus={str(corpus)!r}, arch="cw", threads=1, output_dir=out, no_evaluation=True)
    return open(out + "/model.safetensors", "rb").read()

clean = weights("clean")
assert not AcceleratorState._shared_state
theirs = Accelerator(mixed_precision="bf16", gradient_accumulation_steps=4)
assert weights("after") == clean
assert (theirs.mixed_precision, theirs.gradient_accumulation_steps) == ("bf16", 4)
"""
    assert python("-c", code).returncode == 0


def test_frozen_tables_are_not_sent_at_every_step(tmp_path):
    from glyph_hf.training.options import RunOptions
    from glyph_hf.training.run.ranks import Ranks, own_accelerate_state

    with own_accelerate_state():
        handler = Ranks(RunOptions(output_dir=tmp_path)).accelerator.ddp_handler
    assert handler.to_kwargs()["broadcast_buffers"] is False


def test_output_is_utf_8_whatever_the_system_prefers(model):
    command = ["-m", "glyph_hf", "similar", "醫生", "--format", "tsv", "--model", model]
    assert python(*command, env={"PYTHONIOENCODING": "cp1252"}).stdout.startswith("醫生\t")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no ASCII locale")
def test_arguments_that_the_locale_garbles_are_refused():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = python("-m", "glyph_hf", "similar", "醫生", env=ascii_only, check=False)
    assert (done.returncode, "PYTHONUTF8=1" in done.stderr) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("on_windows", [False, True])
def test_on_windows_no_file_stays_mapped(model, tmp_path, monkeypatch, on_windows):
    monkeypatch.setattr(storage, "MAPS_FILES", not on_windows)
    vectors = WordVectors.from_pretrained(shutil.copytree(model, tmp_path / "model"))
    SearchIndex.from_texts(TEXTS, vectors).save(tmp_path / "index")
    index = SearchIndex.load(tmp_path / "index")
    assert index.search("鯉魚")[0].text == "鯉魚"
    assert (str(tmp_path) in Path("/proc/self/maps").read_text()) != on_windows


def test_parameters_take_effect_whenever_they_are_set(model, train):
    other = train("cbow+cwe")
    for vectorizer in GlyphVectorizer(model), GlyphVectorizer(model).fit(TEXTS):
        before = dict(vars(vectorizer))
        vectorizer.transform(TEXTS)
        assert vars(vectorizer) == before
        found = vectorizer.set_params(model=other, normalize=False).transform(TEXTS)
        np.testing.assert_array_equal(found, WordVectors.from_pretrained(other).encode(TEXTS))


def test_a_table_is_one_column_or_is_refused(model):
    vectorizer, table = GlyphVectorizer(model), pd.DataFrame({"a": TEXTS, "b": TEXTS})
    for column in table["a"], table[["a"]], np.array(TEXTS), np.array(TEXTS)[:, None]:
        np.testing.assert_array_equal(vectorizer.transform(column), vectorizer.transform(TEXTS))
    for wrong in table, table.to_numpy(), np.ones((3, 1)), [1, 2], "醫生":
        with pytest.raises(GlyphError, match="`X`"):
            vectorizer.transform(wrong)
    with pytest.raises(GlyphError, match="shape"):
        WordVectors.from_pretrained(model).encode(table.to_numpy())


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_mixin_order",
        "check_estimators_fit_returns_self",
        "check_estimators_overwrite_params",
    ],
)
def test_scikit_learns_own_checks(model, check):
    """Those that do not transform a matrix of numbers."""
    vectorizer = GlyphVectorizer(str(model))
    getattr(estimator_checks, check)("GlyphVectorizer", vectorizer)
    assert clone(vectorizer).get_params() == {"model": str(model), "normalize": True}
