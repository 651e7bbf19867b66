"""`Trainer` on two GPUs runs `DataParallel` replicas, which have no `parameters()`."""

import importlib

import pytest
import torch
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
)

from glyph_hf.support.files import bundled_glyph_model


@pytest.fixture
def replica_of(monkeypatch):
    """torch's own `replicate`, with a plain copy in place of the broadcast to the GPUs."""
    module = importlib.import_module("torch.nn.parallel.replicate")
    monkeypatch.setattr(
        module,
        "_broadcast_coalesced_reshape",
        lambda tensors, devices, detach=False: [[tensor.clone() for tensor in tensors]],
    )

    def replicate(network):
        (replica,) = module.replicate(network, [0])
        assert not list(replica.parameters())
        return replica

    return replicate


def assert_trains_alike(network, replica, inputs, output):
    found = replica(**inputs)[output]
    torch.testing.assert_close(found, network(**inputs)[output])
    found.sum().backward()
    assert any(weights.grad is not None and weights.grad.any() for weights in network.parameters())


def test_the_segmenter(replica_of, segmenter):
    network = AutoModel.from_pretrained(segmenter)
    inputs = AutoTokenizer.from_pretrained(segmenter)("醫生鯉魚", return_tensors="pt")
    inputs["labels"] = torch.tensor([[3, 3, 0, 2]])
    assert_trains_alike(network, replica_of(network), inputs, "loss")


def test_the_glyph_encoder(replica_of):
    network = AutoModel.from_pretrained(bundled_glyph_model(), dtype=torch.float32)
    inputs = {"pixel_values": torch.eye(60)[None]}
    assert_trains_alike(network, replica_of(network), inputs, "pooler_output")


@pytest.mark.parametrize(
    "auto", [AutoModelForSequenceClassification, AutoModelForTokenClassification]
)
def test_a_word_model(replica_of, model, auto):
    network = auto.from_pretrained(model, train_characters=True)
    inputs = AutoTokenizer.from_pretrained(model)("醫生鱧", return_tensors="pt")
    assert_trains_alike(network, replica_of(network), inputs, "logits")
