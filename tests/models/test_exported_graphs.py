"""`torch.export` and ONNX, on batches of other shapes than the one that they were shown."""

import numpy as np
import pytest
import torch
from helpers import TOPICS
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
)

import glyph_hf
from glyph_hf import WordVectors

pytestmark = pytest.mark.filterwarnings("ignore")
BATCHES = [
    ["藥"],
    ["你好", "國務院台灣事務辦公室", "", "鱧鯖 Wi-Fi 5.7.2"],
    ["".join(words) * 30 for words in TOPICS] * 8,  # enough for onnxruntime to use its threads
]


def opened(auto, folder):
    """The network, a function that tokenizes, and an example that has no unknown word."""
    tokenizer = AutoTokenizer.from_pretrained(folder)

    def inputs(texts):
        return dict(tokenizer(texts, padding=True, return_tensors="pt"))

    return auto.from_pretrained(folder), inputs, inputs(["醫生醫院病人", "鯉魚"])


def onnx_runner(network, example, path):
    import onnxruntime

    shapes = {name: {0: "batch", 1: "sequence"} for name in example}
    torch.onnx.export(network, (), path, kwargs=example, dynamic_shapes=shapes, verbose=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2
    session = onnxruntime.InferenceSession(path, options)
    return lambda inputs: session.run(None, {name: ids.numpy() for name, ids in inputs.items()})


@pytest.mark.parametrize(
    "auto", [AutoModel, AutoModelForSequenceClassification, AutoModelForTokenClassification]
)
def test_torch_export(model, auto):
    network, inputs, example = opened(auto, model)
    shapes = {name: [torch.export.Dim.DYNAMIC] * 2 for name in example}
    exported = torch.export.export(network, (), example, dynamic_shapes=shapes).module()
    for batch in map(inputs, BATCHES):
        torch.testing.assert_close(exported(**batch)[-1], network(**batch)[-1])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["bundled", "rnn-skipgram"])
def test_onnx_gives_what_encode_gives(train, tmp_path, kind):
    folder = glyph_hf.bundled_model() if kind == "bundled" else train(kind)
    network, inputs, example = opened(AutoModel, folder)
    run = onnx_runner(network, example, tmp_path / "model.onnx")
    vectors = WordVectors.from_pretrained(folder)
    for texts in BATCHES if kind == "bundled" else BATCHES[:2]:  # an RNN's file is slow
        np.testing.assert_allclose(run(inputs(texts))[1], vectors.encode(texts), atol=1e-4)


@pytest.mark.slow
def test_a_classifier_in_onnx(model, tmp_path):
    network, inputs, example = opened(AutoModelForSequenceClassification, model)
    run = onnx_runner(network, example, tmp_path / "model.onnx")
    for batch in map(inputs, BATCHES):
        np.testing.assert_allclose(run(batch)[0], network(**batch).logits.detach(), atol=1e-5)
