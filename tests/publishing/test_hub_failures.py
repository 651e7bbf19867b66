"""A Hub that fails, limits or is out of reach, and revisions that are pinned."""

import json

import numpy as np
import pytest
from helpers import python, weights

from glyph_hf import GlyphError, WordVectors
from glyph_hf.publishing import hub as pushing


@pytest.fixture
def client(hub, monkeypatch):
    """Points this process's client at the loopback Hub. Returns the waits, which are not slept."""
    from huggingface_hub import constants

    for name, value in hub.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    waits = []
    monkeypatch.setattr(pushing.time, "sleep", waits.append)
    return waits


def files_of(hub, name="me/words"):
    return hub.repositories["model", name].at("main")[1]


@pytest.mark.parametrize(
    ("where", "status", "headers", "wait"),
    [
        ("/commit/", 429, {"Retry-After": 40}, 40),
        ("/commit/", 429, {"RateLimit": '"api";r=0;t=55'}, 56),
        ("/commit/", 503, {}, 2),
        ("/repos/create", 429, {}, 2),
        ("/validate-yaml", 502, {}, 2),
        ("/blobs/", 500, {}, 1),
    ],
)
def test_a_passing_failure_is_waited_out(hub, client, model, where, status, headers, wait):
    hub.failures[where] = [(status, headers)]
    pushing.push_folder(model, "me/words", None)
    assert client == [wait]
    assert files_of(hub)["model.safetensors"] == weights(model)


@pytest.mark.parametrize(
    ("failure", "waits"),
    [((503, {}), [2, 4, 8]), ((429, {"Retry-After": 3600}), []), ((401, {}), [])],
)
def test_a_lasting_failure_commits_nothing(hub, client, refused, model, failure, waits):
    hub.failures["/commit/"] = [failure] * 9
    message = refused("push", model, "me/words")
    assert str(failure[0]) in message
    assert message.endswith(f"glyph-hf push {model} me/words")
    assert client == waits
    assert files_of(hub) == {}


def test_an_earlier_models_files_do_not_stay_beside_a_later_one(
    hub, client, model, small, tmp_path
):
    small.export(tmp_path, "sentence-transformers")
    pushing.push_folder(model, "me/words", None)
    files_of(hub)["notes.txt"] = b"mine"
    pushing.push_folder(tmp_path, "me/words", None)
    assert "config.json" not in files_of(hub)
    pushing.push_folder(model, "me/words", None)
    assert set(files_of(hub)) == {"notes.txt", *(path.name for path in model.iterdir())}


def test_offline_a_push_is_refused_before_training(client, monkeypatch, refused, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in refused("train --push-to-hub me/words --output-dir", tmp_path / "a")
    assert not list(tmp_path.glob("a*"))


def test_two_revisions_are_refused():
    with pytest.raises(GlyphError, match="name one"):
        WordVectors.from_pretrained("me/words@v1", revision="v2")


@pytest.mark.parametrize(
    ("flags", "made"),
    [
        ("--push_to_hub --hub_model_id me/words", ["me/words"]),
        ("--hub_model_id=me/words --push_to_hub True", ["me/words"]),
        ("--push_to_hub False --hub_model_id me/words", []),
    ],
)
def test_the_flags_of_transformers_scripts(hub, client, cli, corpus, tmp_path, flags, made):
    training = "train --arch cbow --dim 8 --no-evaluation --num_train_epochs 2.0"
    assert cli(training, flags, "--corpus", corpus, "--output_dir", tmp_path / "a")[0] == 0
    assert [name for _, name in hub.repositories] == made
    assert json.loads((tmp_path / "a/training.json").read_bytes())["settings"]["epochs"] == 2


def test_what_those_flags_stand_for(refused):
    from glyph_hf.cli.parsing import parse

    flags = "train --dataset_name a --dataset_config_name b --push_to_hub --output_dir runs/words"
    command, values = parse(flags.split())
    options = command.options_class(**values)
    assert (options.dataset, options.dataset_config, options.repository) == ("a", "b", "words")
    assert "--push-to-hub" in refused("train --hub_model_id me/a --output_dir a")
    assert "name one" in refused("train --push_to_hub me/b --hub_model_id me/a --output_dir a")
    assert "whole_number" in refused("train --num_train_epochs 2.5 --output_dir a")


_EVERY_WAY_IN = """
import json, sys
import glyph_hf
from sentence_transformers import SentenceTransformer
from transformers import AutoModel, AutoTokenizer

texts, found = ["醫生在醫院"], []
for revision in sys.argv[1:]:
    found.append(glyph_hf.WordVectors.from_pretrained("me/words@" + revision).encode(texts))
    tokenizer = AutoTokenizer.from_pretrained("me/words", revision=revision)
    network = AutoModel.from_pretrained("me/words", revision=revision)
    found.append(network(**tokenizer(texts, return_tensors="pt")).pooler_output)
    found.append(SentenceTransformer("me/words", revision=revision).encode(texts))
for name in ("me/words@v9", "me/other"):
    try:
        glyph_hf.WordVectors.from_pretrained(name)
    except glyph_hf.GlyphError as error:
        print(error)
print(json.dumps([rows[0].tolist() for rows in found]))
"""


@pytest.mark.slow
def test_pinned_revisions_online_and_then_offline(hub, client, model, train):
    later = train(char_mode="position", seed=1)
    for folder in (model, later):
        pushing.push_folder(folder, "me/words", None)
    repository = hub.repositories["model", "me/words"]
    repository.tags["v1"] = first = list(repository.commits)[1]
    expected = [WordVectors.from_pretrained(f).encode("醫生在醫院") for f in (model, model, later)]

    for offline, advice in (("0", "has no revision v9"), ("1", "unset HF_HUB_OFFLINE")):
        hub.requests.clear()
        env = hub.env | {"HF_HUB_OFFLINE": offline}
        lines = python("-c", _EVERY_WAY_IN, first, "v1", "main", env=env).stdout.splitlines()
        np.testing.assert_allclose(json.loads(lines[2]), np.repeat(expected, 3, axis=0), atol=1e-5)
        assert advice in lines[0]
        assert "me/other" in lines[1]
        assert bool(hub.requests) == (offline == "0")


@pytest.mark.slow
def test_a_cached_model_opens_while_the_hub_is_down(hub, client, model):
    pushing.push_folder(model, "me/words", None)
    command = ["-m", "glyph_hf", "similar", "醫生", "--model", "me/words"]
    answer = python(*command, env=hub.env).stdout
    hub.failures["/"] = [(503, {})] * 99
    assert python(*command, env=hub.env).stdout == answer
