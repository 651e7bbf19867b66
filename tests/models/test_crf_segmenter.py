"""The trained CRF segmenter, in NumPy, in torch and in transformers' pipeline."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from glyph_hf.models import crf
from glyph_hf.vectors.segmenters import open_cutter


@pytest.fixture
def network(segmenter):
    """A copy of the trained segmenter, which a test may change."""
    return AutoModelForTokenClassification.from_pretrained(segmenter).requires_grad_(False)


@pytest.fixture(scope="module")
def cutter(segmenter):
    return open_cutter(segmenter)


def is_legal(tags):
    inside = False
    for tag in tags:
        if inside != (tag in (crf.I, crf.E)):
            return False
        inside = tag in (crf.B, crf.I)
    return not inside


@pytest.mark.parametrize("seed", range(4))
def test_forward_and_viterbi_equal_enumeration(network, seed):
    torch.manual_seed(seed)
    lengths = torch.arange(1, 7)
    emissions = 3 * torch.randn(6, 6, 4)
    transitions = network.transitions.normal_()
    mask = torch.arange(6) < lengths[:, None]
    numpy_paths = crf.viterbi(emissions.numpy(), transitions.numpy(), lengths.numpy())
    torch_paths = network.best_paths(emissions, mask).argmax(-1)
    losses = network.negative_log_likelihood(emissions, torch_paths, mask)
    for row, length in enumerate(lengths.tolist()):
        paths = torch.tensor(list(filter(is_legal, product(range(4), repeat=length))))
        scores = emissions[row, range(length), paths].sum(1)
        scores += transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        best_path = paths[scores.argmax()].tolist()
        assert numpy_paths[row, :length].tolist() == best_path
        assert torch_paths[row, :length].tolist() == best_path
        expected_loss = scores.logsumexp(0) - scores.max()
        assert losses[row].item() == pytest.approx(expected_loss.item(), abs=1e-4)


def test_numpy_torch_and_the_pipeline_agree(segmenter, network):
    text = "醫生圖書館藥鋁合金𩸙鯉魚"
    cutter = open_cutter(segmenter)
    tokenizer = AutoTokenizer.from_pretrained(segmenter)
    ids = tokenizer([text, "藥"], padding=True, return_tensors="pt").input_ids
    np.testing.assert_allclose(network.emissions(ids), cutter.emissions(ids.numpy()), atol=1e-4)
    cut = pipeline("token-classification", str(segmenter), aggregation_strategy="simple")
    assert [text[word["start"] : word["end"]] for word in cut(text)] == cutter.cut(text)


@settings(max_examples=50)
@given(text=st.text(st.sampled_from("醫生院魚。 \n") | st.characters()))
def test_no_character_is_lost(cutter, text):
    assert "".join(cutter.cut(text)) == text


def test_a_label_of_minus_100_may_be_any(segmenter, network):
    ids = AutoTokenizer.from_pretrained(segmenter)("鱧鉻醫生", return_tensors="pt")["input_ids"]
    np.testing.assert_array_equal(
        network.transitions, open_cutter(segmenter).tensors["transitions"]
    )

    def loss(first, second):
        return network(ids, labels=torch.tensor([[first, second, crf.B, crf.E]])).loss

    losses = torch.stack([loss(*tags) for tags in product(range(4), repeat=2)])
    assert float(loss(-100, -100)) == pytest.approx(-float((-losses).logsumexp(0)), abs=1e-3)


@pytest.mark.parametrize("strategy", ["first", "max", "average"])
def test_every_strategy_of_the_pipeline_cuts_alike(segmenter, cutter, strategy):
    cut = pipeline("token-classification", str(segmenter), aggregation_strategy=strategy)
    text = "醫生圖書館藥鯉魚"
    assert [text[word["start"] : word["end"]] for word in cut(text)] == cutter.cut(text)
    config = cut.model.config
    assert {number: label for label, number in config.label2id.items()} == config.id2label


def test_full_width_marks_stand_alone_whatever_the_network_says(segmenter, network, tmp_path):
    network.output.bias[crf.I] += 1000  # it would make one word of any text
    network.save_pretrained(tmp_path)
    words = ["圖書館", "：", "“", "鯉魚12：30", "，", "藥55", "（", "1，000", "）", "”", "。"]
    assert open_cutter(tmp_path).cut("".join(words)) == words
    cut = pipeline("token-classification", network, tokenizer=str(segmenter))
    assert [word["word"] for word in cut("".join(words), aggregation_strategy="simple")] == words


def test_the_crf_takes_other_labels(segmenter, refused, tmp_path):
    labels = dict(enumerate(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]))
    tagger = AutoModelForTokenClassification.from_pretrained(
        segmenter, id2label=labels, ignore_mismatched_sizes=True
    ).requires_grad_(False)
    assert not tagger.transitions.any()

    def is_legal_bio(path):
        for before, label in pairwise(["O", *map(labels.get, path)]):
            if label.startswith("I-") and before[2:] != label[2:]:
                return False
        return True

    ids = torch.tensor([[5, 6, 7]])
    paths = list(filter(is_legal_bio, product(labels, repeat=3)))
    chances = [float((-tagger(ids, labels=torch.tensor([path])).loss).exp()) for path in paths]
    assert sum(chances) == pytest.approx(1, abs=1e-4)
    assert tuple(tagger(ids).logits[0].argmax(1).tolist()) == paths[np.argmax(chances)]
    tagger.save_pretrained(tmp_path)
    assert "other labels" in refused("segment --model", tmp_path)


def test_the_pipeline_joins_no_words_across_a_space(segmenter, network):
    network.output.bias[crf.I] += 1000  # it would make one word of any text
    cut = pipeline("token-classification", network, tokenizer=str(segmenter))
    words = cut(" New \tYork 圖書館\n", aggregation_strategy="simple")
    assert [word["word"] for word in words] == ["New", " ", "York", " ", "圖書館"]
