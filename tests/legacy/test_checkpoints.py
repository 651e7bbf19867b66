"""A run that an earlier release began goes on as it was begun."""

import json
import shutil

import numpy as np
import pytest
import xxhash
from helpers import FIXTURES, TOPICS, topic_gap, weights
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from stopping import stopping_at
from stored_runs import FORMAT_FOLDERS, default_command, resumable_command, run_commands

from glyph_hf import WordVectors
from glyph_hf.legacy.checkpoints import conventions_of
from glyph_hf.training.options import AdaptOptions
from glyph_hf.training.run.checkpoints import Checkpoint
from glyph_hf.vectors.loading import open_model

every_format = pytest.mark.parametrize("folder", FORMAT_FOLDERS, ids=lambda path: path.name)


def resume(cli, command, output, expected_status=0):
    status, _, errors = cli(*command, "--resume --output-dir", output)
    assert (status, "resuming at" in errors) == (expected_status, True), errors


def copy_as_format(version, source, target, without=(), identity=None):
    """The checkpoint under another format's number, without some arrays of its state."""
    header = json.loads(safe_open(source, "np").metadata()["run"])
    header["format_version"] = version
    header["identity"] |= identity or {}
    state = {name: array for name, array in load_file(source).items() if name not in without}
    digest = xxhash.xxh3_128(b"".join(state[name].tobytes() for name in sorted(state)))
    header["checksum"] = digest.hexdigest()
    save_file(state, target, {"run": json.dumps(header)})


@every_format
def test_a_stored_checkpoint_resumes(folder, cli, tmp_path):
    shutil.copy(folder / "stopped.checkpoint", tmp_path / "out.checkpoint")
    resume(cli, resumable_command(folder), tmp_path / "out")
    assert topic_gap(WordVectors.from_pretrained(tmp_path / "out")) > 0.2


@every_format
def test_a_run_with_the_defaults_of_its_release_resumes(folder, cli, tmp_path):
    shutil.copy(folder / "default.checkpoint", tmp_path / "out.checkpoint")
    resume(cli, default_command(), tmp_path / "out")
    assert topic_gap(WordVectors.from_pretrained(tmp_path / "out"), TOPICS[:2]) > 0.2


@pytest.mark.slow
@every_format
def test_it_can_be_stopped_a_second_time(folder, cli, tmp_path):
    command = [*default_command(), "--threads 1"]
    for name in ("once", "twice"):
        shutil.copy(folder / "default.checkpoint", tmp_path / f"{name}.checkpoint")
    resume(cli, command, tmp_path / "once")
    with stopping_at(2):
        resume(cli, command, tmp_path / "twice", expected_status=130)
    shutil.copy(tmp_path / "twice.checkpoint", tmp_path / "copied.checkpoint")
    for name in ("twice", "copied"):
        resume(cli, command, tmp_path / name)
        assert weights(tmp_path / name) == weights(tmp_path / "once")


def test_format_2_gets_the_bundled_words_as_they_were_spelt_then():
    """Today's bundled model stays as it is. Without its look-alikes, it stands for that of 0.3."""
    today = open_model(None)
    assert conventions_of(2).starting_model(today) is today
    then = conventions_of(2).starting_model(today.with_vocabulary({}, look_alikes={}))
    assert then.lexicon.vocabulary.words[today.lexicon.index["著眼於"]] == "着眼于"


def test_a_run_on_an_earlier_bundled_model_goes_on_with_a_copy(cli, refused, tmp_path):
    folder = FIXTURES / "format-3"
    stored = folder / "adapt.checkpoint"
    copy_as_format(3, stored, tmp_path / "out.checkpoint", identity={"--model": None})
    *command, _, copy = run_commands(folder)["adapt"]
    command += ["--epochs 3 --resume --output-dir", tmp_path / "out"]
    assert "earlier bundled model as --model" in refused(*command)
    status, _, errors = cli(*command, "--model", copy)
    assert (status, "resuming at" in errors) == (0, True)


def test_format_2_held_no_pairs_out(tmp_path):
    stored = FIXTURES / "format-3" / "adapt.checkpoint"
    copy_as_format(2, stored, tmp_path / "out.checkpoint", without=["held_out_pairs"])
    identity = json.loads(safe_open(stored, "np").metadata()["run"])["identity"]
    saved = Checkpoint(AdaptOptions(output_dir=tmp_path / "out", resume=True)).load(identity)
    np.testing.assert_array_equal(saved.state["held_out_pairs"], [-1, -1])


def test_a_checkpoint_of_a_later_release_is_refused(refused, tmp_path):
    copy_as_format(99, FIXTURES / "format-3" / "default.checkpoint", tmp_path / "out.checkpoint")
    assert "upgrade" in refused(*default_command(), "--resume --output-dir", tmp_path / "out")
