"""Pushing to a Hub, which is a small server of the tests' own."""

import re

import pytest
from helpers import python, weights, words_of

from glyph_hf import WordVectors

WITHOUT_PACKAGE = "import sys; sys.modules['glyph_hf'] = None\n"


def command(hub, *arguments, **options):
    return python("-m", "glyph_hf", *words_of(arguments), env=hub.env, **options)


@pytest.mark.slow
def test_pushes_from_python_and_revisions(hub, model):
    code = f"""
import glyph_hf
from transformers import AutoModel, AutoTokenizer
vectors = glyph_hf.WordVectors.from_pretrained({str(model)!r})
vectors.push_to_hub("me/words", private=True, max_words=3)
vectors.push_to_hub("me/words")
for auto in (AutoModel, AutoTokenizer):
    auto.from_pretrained({str(model)!r}).push_to_hub("me/parts")
"""
    python("-c", code, env=hub.env)
    repository = hub.repositories["model", "me/words"]
    first = list(repository.commits)[1]
    assert repository.private
    for name, count in [
        ("me/words", 10),
        ("me/parts", 10),
        (f"me/words@{first}", 2),
        (f"me/words --revision {first}", 2),
    ]:
        asked = WordVectors.from_pretrained(model).index_to_key[0]
        assert len(command(hub, "similar", asked, "--model", name).stdout.splitlines()) == count
    assert "check the name" in command(hub, "similar 藥 --model me/nothing", check=False).stderr


@pytest.mark.slow
def test_a_failed_upload_keeps_the_model_and_prints_the_retry(hub, corpus, tmp_path):
    hub.refuses_commits = True
    training = [
        "train --arch cbow --push-to-hub me/words --corpus",
        corpus,
        "--output-dir",
        tmp_path / "out",
    ]
    failed = command(hub, *training, check=False)
    assert failed.returncode == 2
    hub.refuses_commits = False
    command(hub, failed.stderr.rpartition("glyph-hf ")[2])
    assert hub.repositories["model", "me/words"].at("main")[1]["model.safetensors"] == weights(
        tmp_path / "out"
    )


@pytest.mark.slow
def test_reproduce_pushes_each_model(hub, corpus, tmp_path):
    options = "--models cbow+cwe --seeds 2 --dim 8 --subsample 0 --epochs 1 --push-to-hub me/paper"
    command(hub, "reproduce su-lee", options, "--corpus", corpus, "--output-dir", tmp_path / "out")
    for seed in range(2):
        files = hub.repositories["model", f"me/paper-cbow-cwe-seed{seed}"].at("main")[1]
        folder = tmp_path / "out" / "models" / f"cbow+cwe-seed{seed}"
        assert files["model.safetensors"] == weights(folder)


def test_a_missing_token_is_found_before_training(hub, corpus, tmp_path):
    hub.env["HF_TOKEN"] = ""
    done = command(
        hub,
        "train --push-to-hub me/words --corpus",
        corpus,
        "--output-dir",
        tmp_path / "out",
        check=False,
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "HF_TOKEN" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("public", "target", "name"),
    [(False, "me", "me/character_categories"), (True, "me/set", "me/set")],
)
def test_datasets_round_trip(hub, tmp_path, public, target, name):
    command(
        hub,
        f"datasets character_categories --push-to-hub {target} --output-dir",
        tmp_path,
        "--public" if public else "",
    )
    assert hub.repositories["dataset", name].private != public
    code = f"""
import datasets
datasets.config.USE_PARQUET_EXPORT = False
print(len(datasets.load_dataset("{name}")["test"]))
"""
    assert python("-c", WITHOUT_PACKAGE + code, env=hub.env).stdout == "953\n"


@pytest.mark.slow
def test_a_new_repository_is_private_unless_asked(hub, model, corpus, tmp_path):
    code = f"""
import glyph_hf
from glyph_hf.cli import main
from transformers import AutoModel, AutoTokenizer
model, corpus, out = {list(map(str, (model, corpus, tmp_path / "out")))}
training = ["train", "--arch=cbow", "--overwrite", "--corpus", corpus, "--output-dir", out]
for name, flags, options in ("closed", [], {{}}), ("open", ["--public"], {{"private": False}}):
    assert not main(["push", model, f"push/{{name}}", *flags])
    assert not main([*training, "--push-to-hub", f"train/{{name}}", *flags])
    glyph_hf.train(corpus=corpus, output_dir=out + name, push_to_hub=f"job/{{name}}", **options)
    for kind in glyph_hf.WordVectors, AutoModel, AutoTokenizer:
        kind.from_pretrained(model).push_to_hub(f"{{kind.__name__}}/{{name}}", **options)
    saving = {{"push_to_hub": True, "repo_id": f"save/{{name}}", **options}}
    AutoModel.from_pretrained(model).save_pretrained(out + "-saved-" + name, **saving)
"""
    python("-c", code, env=hub.env)
    found = [(name.split("/")[1], bool(own.private)) for (_, name), own in hub.repositories.items()]
    assert found == [("closed", True)] * 7 + [("open", False)] * 7
    commits = list(hub.repositories["model", "push/open"].commits)
    assert "is public" in command(hub, "push", model, "push/open --private", check=False).stderr
    assert list(hub.repositories["model", "push/open"].commits) == commits
    assert "which is public" in command(hub, "push", model, "push/open").stderr


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["glyph-hf", "sentence-transformers", "dataset"])
def test_only_its_own_files_are_uploaded(hub, cli, refused, model, tmp_path, kind):
    folder = tmp_path / "character_categories"
    if kind == "dataset":
        cli("datasets character_categories --output-dir", tmp_path)
    else:
        cli("export --model", model, "--format", kind, "--output", folder)
    own = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    for name in ("patients.csv", "data/.env", "notes.py", "traditional/mine.parquet", "../secret"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("private")
    (folder / "link.json").symlink_to(tmp_path / "secret")
    listed = command(hub, "push", folder, "me/own").stderr
    (repository,) = hub.repositories.values()
    assert set(repository.at("main")[1]) == own
    assert set(re.search("^uploading (.*)", listed, re.M)[1].split(", ")) == own
    (folder / "README.md").unlink()
    (folder / "README.md").symlink_to(tmp_path / "secret")
    assert "is a link" in refused("push", folder, "me/own")


@pytest.mark.slow
def test_a_downloaded_model_can_be_pushed_again(hub, model):
    command(hub, "push", model, "me/first")
    code = "import huggingface_hub as hub; print(hub.snapshot_download('me/first'), end='')"
    command(hub, "push", python("-c", code, env=hub.env).stdout, "me/second")
    first, second = (repository.at("main")[1] for repository in hub.repositories.values())
    assert first == second
