import io
import json
from itertools import product

import numpy as np
import pytest
import torch
from helpers import topic_gap
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from glyph_hf import WordVectors
from glyph_hf.models import crf
from glyph_hf.vectors.segmenters import open_cutter


def is_legal(tags):
    inside = False
    for tag in tags:
        if inside != (tag in (crf.I, crf.E)):
            return False
        inside = tag in (crf.B, crf.I)
    return not inside


@pytest.mark.parametrize("seed", range(4))
def test_forward_and_viterbi_equal_enumeration(segmenter, seed):
    model = AutoModelForTokenClassification.from_pretrained(segmenter).requires_grad_(False)
    torch.manual_seed(seed)
    lengths, emissions = torch.arange(1, 7), 3 * torch.randn(6, 6, 4)
    transitions, mask = model.transitions.normal_(), torch.arange(6) < lengths[:, None]
    best = crf.viterbi(emissions.numpy(), transitions.numpy(), lengths.numpy())
    also_best = model.best_paths(emissions, mask).argmax(-1)
    losses = model.negative_log_likelihood(emissions, also_best, mask)
    for row, length in enumerate(lengths.tolist()):
        paths = torch.tensor(list(filter(is_legal, product(range(4), repeat=length))))
        scores = emissions[row, range(length), paths].sum(1)
        scores += transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        assert (
            best[row, :length].tolist()
            == also_best[row, :length].tolist()
            == paths[scores.argmax()].tolist()
        )
        assert losses[row].item() == pytest.approx(
            (scores.logsumexp(0) - scores.max()).item(), abs=1e-4
        )


def test_it_learns_and_numpy_torch_and_the_pipeline_agree(segmenter):
    record = json.loads((segmenter / "training.json").read_text(encoding="utf-8"))
    assert record["results"]["dev"]["score"] > 0.98
    text, cutter = "醫生圖書館藥鋁合金𩸙鯉魚", open_cutter(segmenter)
    model = AutoModelForTokenClassification.from_pretrained(segmenter)
    ids = AutoTokenizer.from_pretrained(segmenter)(
        [text, "藥"], padding=True, return_tensors="pt"
    ).input_ids
    np.testing.assert_allclose(
        model.emissions(ids).detach(), cutter.emissions(ids.numpy()), atol=1e-4
    )
    found = pipeline("token-classification", str(segmenter), aggregation_strategy="simple")(text)
    assert [text[word["start"] : word["end"]] for word in found] == cutter.cut(text)
    assert cutter.cut(text)[:3] == ["醫生", "圖書館", "藥"]


@settings(max_examples=50)
@given(text=st.text(st.sampled_from("醫生院魚。 \n") | st.characters()))
def test_no_character_is_lost(segmenter, text):
    assert "".join(open_cutter(segmenter).cut(text)) == text


@pytest.mark.parametrize("kind", ["default", "segmenter", "model"])
def test_segment_gives_a_line_for_each_line(cli, request, monkeypatch, kind):
    lines = ["醫生醫院", "", "iPhone 15，ＡＢＣ😀𩸙\u200b", " ", "魚" * 2000]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\r\n".join(lines).encode())))
    options = [] if kind == "default" else ["--model", request.getfixturevalue(kind)]
    output = cli("segment", *options)[1].removesuffix("\n").split("\n")
    assert output[0] == "醫生 醫院"
    assert [line.replace(" ", "") for line in output] == [line.replace(" ", "") for line in lines]


def test_a_corpus_is_cut_with_it_and_the_model_keeps_it(train, segmenter, corpus, tmp_path):
    (tmp_path / "raw.txt").write_bytes(corpus.read_bytes().replace(b" ", b""))
    folder = train("skipgram", corpus=tmp_path / "raw.txt", segmenter=str(segmenter))
    assert topic_gap(WordVectors.from_pretrained(folder)) > 0.2
    assert AutoTokenizer.from_pretrained(folder).tokenize("藥藥鋁合金") == ["藥", "藥", "鋁合金"]


def test_the_papers_network_from_conllu_and_trained_vectors(cli, refused, train, corpus, tmp_path):
    rows = [
        f"{i}\t{word}" + "\t_" * 8
        for line in corpus.read_text(encoding="utf-8").splitlines()
        for i, word in enumerate(line.split(), 1)
    ]
    gold, out = tmp_path / "gold.conllu", tmp_path / "out"
    gold.write_text("\n".join(rows), encoding="utf-8")
    command = [
        "train-segmenter --preset paper --epochs 3 --overwrite --train",
        gold,
        "--output-dir",
        out,
    ]
    assert cli(*command, "--init-from", train("cw+radical"))[0] == 0
    config = json.loads((out / "config.json").read_text(encoding="utf-8"))
    assert (config["window"], config["hidden_size"], config["lexicon_count"]) == (3, 300, 0)
    assert open_cutter(out).cut("醫生圖書館藥") == ["醫生", "圖書館", "藥"]
    gold.write_text("\n".join([*rows[:2], "3\t壞"]), encoding="utf-8")
    assert "gold.conllu, line 3" in refused(*command)


@pytest.mark.parametrize(("gap", "cause"), [("", "hardly any spaces"), (" ", "every character")])
def test_text_that_shows_no_words_is_not_gold(refused, tmp_path, gap, cause):
    (tmp_path / "a.txt").write_text(f"{gap.join('醫生在醫院工作')} iPhone 16 。\n" * 9, "utf-8")
    command = "train-segmenter --train", tmp_path / "a.txt", "--output-dir", tmp_path / "out"
    assert cause in refused(*command)


def test_a_label_of_minus_100_may_be_any(segmenter):
    model = AutoModelForTokenClassification.from_pretrained(segmenter).requires_grad_(False)
    ids = AutoTokenizer.from_pretrained(segmenter)("鱧鉻醫生", return_tensors="pt")["input_ids"]
    np.testing.assert_array_equal(model.transitions, open_cutter(segmenter).tensors["transitions"])
    fillings = [[*first, crf.B, crf.E] for first in product(range(4), repeat=2)]
    losses = torch.stack([model(ids, labels=torch.tensor([tags])).loss for tags in fillings])
    found = model(ids, labels=torch.tensor([[-100, -100, crf.B, crf.E]])).loss
    assert float(found) == pytest.approx(-float((-losses).logsumexp(0)), abs=1e-3)


@pytest.mark.parametrize("strategy", ["first", "max", "average"])
def test_every_strategy_of_the_pipeline_cuts_alike(segmenter, strategy):
    cut = pipeline("token-classification", str(segmenter), aggregation_strategy=strategy)
    text, config = "醫生圖書館藥鯉魚", cut.model.config
    assert [text[word["start"] : word["end"]] for word in cut(text)] == open_cutter(segmenter).cut(
        text
    )
    assert {id: label for label, id in config.label2id.items()} == config.id2label


def test_full_width_marks_stand_alone_whatever_the_network_says(segmenter, tmp_path):
    model = AutoModelForTokenClassification.from_pretrained(segmenter).requires_grad_(False)
    model.output.bias[crf.I] += 1000  # it would make one word of any text
    model.save_pretrained(tmp_path)
    words = ["圖書館", "：", "“", "鯉魚12：30", "，", "藥55", "（", "1，000", "）", "”", "。"]
    assert open_cutter(tmp_path).cut("".join(words)) == words
    cut = pipeline("token-classification", model, tokenizer=str(segmenter))
    assert [word["word"] for word in cut("".join(words), aggregation_strategy="simple")] == words


def test_the_crf_takes_other_labels(segmenter, refused, tmp_path):
    labels = dict(enumerate(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]))
    model = AutoModelForTokenClassification.from_pretrained(
        segmenter, id2label=labels, ignore_mismatched_sizes=True
    ).requires_grad_(False)
    assert not model.transitions.any()
    ids, paths = torch.tensor([[5, 6, 7]]), list(product(range(5), repeat=3))
    legal = [
        all(b not in (2, 4) or a in (b, b - 1) for a, b in zip((0, *path), path, strict=False))
        for path in paths
    ]
    allowed = [path for path, ok in zip(paths, legal, strict=True) if ok]
    chances = [float((-model(ids, labels=torch.tensor([path])).loss).exp()) for path in allowed]
    assert sum(chances) == pytest.approx(1, abs=1e-4)
    assert tuple(model(ids).logits[0].argmax(1).tolist()) == allowed[np.argmax(chances)]
    model.save_pretrained(tmp_path)
    assert "other labels" in refused("segment --model", tmp_path)


def test_the_pipeline_joins_no_words_across_a_space(segmenter):
    model = AutoModelForTokenClassification.from_pretrained(segmenter).requires_grad_(False)
    model.output.bias[crf.I] += 1000  # it would make one word of any text
    cut = pipeline("token-classification", model, tokenizer=str(segmenter))
    words = cut(" New \tYork 圖書館\n", aggregation_strategy="simple")
    assert [word["word"] for word in words] == ["New", " ", "York", " ", "圖書館"]
