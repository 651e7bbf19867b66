"""Classifiers and taggers on a word model."""

import datasets
import numpy as np
import pytest
import torch
from helpers import TOPICS
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
    pipeline,
)

from glyph_hf import WordVectors


@pytest.fixture(scope="module")
def tokenizer(model):
    return AutoTokenizer.from_pretrained(model)


@pytest.mark.slow
def test_fine_tuned_with_the_trainer_and_served(model, tokenizer, tmp_path):
    rows = [
        {"text": "鱧" * i + word, "label": label}
        for label in (0, 1)
        for i, word in enumerate(TOPICS[2 * label][:2] * 2)
    ]
    data = datasets.Dataset.from_list(rows * 4).map(
        lambda batch: tokenizer(batch["text"]), batched=True
    )
    classifier = AutoModelForSequenceClassification.from_pretrained(
        model, id2label={0: "health", 1: "metal"}
    )
    arguments = TrainingArguments(
        tmp_path, learning_rate=0.05, num_train_epochs=5, save_strategy="no", use_cpu=True
    )
    trainer = Trainer(classifier, arguments, train_dataset=data, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()
    served = pipeline("text-classification", str(tmp_path))(["診所的手術", "金屬"], batch_size=2)
    assert [answer["label"] for answer in served] == ["health", "metal"]
    assert WordVectors.from_pretrained(tmp_path).vector_size == 24


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_characters_and_glyphs_can_be_fine_tuned(model, tokenizer, tmp_path, dtype):
    WordVectors.from_pretrained(model).save_pretrained(tmp_path / "a", dtype=dtype)
    assert list(dict(AutoModel.from_pretrained(tmp_path / "a").named_parameters())) == [
        "words.weight"
    ]
    network = AutoModel.from_pretrained(tmp_path / "a", train_characters=True)
    inputs = tokenizer(["醫鱧"], is_split_into_words=True, return_tensors="pt")
    network(**inputs).last_hidden_state.sum().backward()
    assert all(
        table.grad.any() for table in (network.characters, network.glyph_codes, network.glyph_basis)
    )
    torch.optim.SGD(network.parameters(), 0.1).step()
    network.save_pretrained(tmp_path / "b")
    tokenizer.save_pretrained(tmp_path / "b")
    tuned = network(**inputs).last_hidden_state[0, 0].detach()
    np.testing.assert_allclose(
        WordVectors.from_pretrained(tmp_path / "b")["醫鱧"], tuned, atol=1e-5
    )


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["simple", "first"])
def test_a_tagger_is_trained_and_served(model, tokenizer, tmp_path, strategy):
    rows = [
        (words[at : at + 3], [tag] * 3) for tag, words in enumerate(TOPICS[:2]) for at in range(3)
    ]
    data = [tokenizer(words, is_split_into_words=True) | {"labels": tags} for words, tags in rows]
    tagger = AutoModelForTokenClassification.from_pretrained(model, id2label={0: "B-A", 1: "B-B"})
    arguments = TrainingArguments(
        tmp_path, learning_rate=0.01, num_train_epochs=20, use_cpu=True, save_strategy="no"
    )
    collator = DataCollatorForTokenClassification(tokenizer)
    trainer = Trainer(
        tagger, arguments, collator, list(map(dict, data)), processing_class=tokenizer
    )
    trainer.train()
    trainer.save_model()
    served = pipeline("token-classification", str(tmp_path), aggregation_strategy=strategy)
    for words, tags in rows:
        text, expected = "".join(words), [(word, "AB"[tags[0]]) for word in words]
        assert [(text[e["start"] : e["end"]], e["entity_group"]) for e in served(text)] == expected
        assert [e["start"] for e in served(words, is_split_into_words=True)[0]][1] == len(
            words[0]
        ) + 1
