import pickle

import datasets
import numpy as np
import pytest
import torch
from helpers import TOPICS
from hypothesis import assume, given
from hypothesis import strategies as st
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

TEXTS = ["醫生，在醫院工作", "鱧"]


@pytest.fixture(scope="module")
def tokenizer(model):
    return AutoTokenizer.from_pretrained(model)


@pytest.fixture(scope="module")
def encoder(model):
    return AutoModel.from_pretrained(model).requires_grad_(False)


@pytest.mark.parametrize("side", ["right", "left"])
def test_padding_changes_no_vector(encoder, tokenizer, model, side):
    inputs = tokenizer(
        TEXTS, padding="max_length", max_length=9, padding_side=side, return_tensors="pt"
    )
    output, vectors = encoder(**inputs), WordVectors.from_pretrained(model)
    for row, text in enumerate(TEXTS):
        expected = vectors[tokenizer.tokenize(text)]
        np.testing.assert_allclose(
            output.last_hidden_state[row][inputs.attention_mask[row] > 0], expected, atol=1e-6
        )
        np.testing.assert_allclose(output.pooler_output[row], vectors.encode(text), atol=1e-6)


def test_truncation_offsets_and_decoding(tokenizer):
    row = tokenizer(
        "！醫\u200b生，鱧鯉魚", truncation=True, max_length=2, return_offsets_mapping=True
    )
    assert row.offset_mapping == [(1, 4), (5, 6)]
    assert len(row.input_ids) == len(row.char_ids) == 2
    assert tokenizer.decode(row.input_ids, skip_special_tokens=True) == "醫生"
    assert pickle.loads(pickle.dumps(tokenizer))(TEXTS) == tokenizer(TEXTS)


@pytest.mark.filterwarnings("ignore:.*text")
@given(text=st.text(st.sampled_from("醫生院鯉魚鱧 ，a1") | st.characters(), max_size=20))
def test_the_tokenizer_and_encode_see_the_same_words(tokenizer, encoder, model, text):
    assume(not any(token in text for token in tokenizer.all_special_tokens))
    vectors, words = WordVectors.from_pretrained(model), tokenizer.tokenize(text)
    np.testing.assert_allclose(vectors.encode([text]), vectors.encode([words]), atol=1e-6)
    output = encoder(**tokenizer([text], return_tensors="pt"))
    assert output.last_hidden_state.shape[1] == len(words)
    np.testing.assert_allclose(output.pooler_output, vectors.encode([text]), atol=1e-4)


@pytest.mark.parametrize("arch", ["skipgram+cwe+ctxg", "rnn-skipgram"])
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision(train, arch, dtype):
    inputs = AutoTokenizer.from_pretrained(train(arch))(TEXTS, padding=True, return_tensors="pt")
    expected = AutoModel.from_pretrained(train(arch))(**inputs).pooler_output
    found = AutoModel.from_pretrained(train(arch), dtype=dtype).to("cpu")(**inputs).pooler_output
    assert found.dtype == dtype
    torch.testing.assert_close(found.float(), expected, atol=0.05, rtol=0.02)


def test_added_tokens_move_no_other_vector(model):
    tokenizer, encoder = AutoTokenizer.from_pretrained(model), AutoModel.from_pretrained(model)
    before = encoder(**tokenizer("醫生鱧", return_tensors="pt")).last_hidden_state
    tokenizer.add_tokens(["<new>"])
    encoder.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    after = encoder(**tokenizer("醫生鱧<new>", return_tensors="pt")).last_hidden_state
    assert after.shape[1] == 3
    torch.testing.assert_close(after[:, :2], before)


def test_feature_extraction(model):
    found = pipeline("feature-extraction", str(model))("醫生鱧")
    np.testing.assert_allclose(
        found[0], WordVectors.from_pretrained(model)[["醫生", "鱧"]], atol=1e-6
    )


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


def test_tokens_know_their_words_and_characters(tokenizer):
    texts = ["醫生，鱧鉻。", "蝦"]
    batch = tokenizer(texts, ["藥", "鯉魚 藥"], padding=True, padding_side="left")
    assert batch.sequence_ids(0) == [0] * (len(batch.tokens(0)) - 1) + [1]
    assert (batch.token_to_chars(0, 0), batch.char_to_token(0, 2), batch.char_to_word(0, 1)) == (
        (0, 2),
        None,
        0,
    )
    assert batch.word_ids(1)[-3:] == [0, 0, 1]
    assert batch.word_to_chars(1, 1, 1) == (3, 4)
    words = tokenizer([["醫生", "，", "鱧"], ["蝦"]], is_split_into_words=True, padding=True)
    assert [words.word_ids(row) for row in range(2)] == [[0, 1, 2], [0, None, None]]
    assert pickle.loads(pickle.dumps(words)).word_to_tokens(0, 2) == (2, 3)


def test_a_mask_by_position_and_what_is_missing(encoder, tokenizer):
    inputs = tokenizer(
        [["醫生", "鱧鉻"], ["蝦"]], is_split_into_words=True, padding=True, return_tensors="pt"
    )
    ids, mask = inputs["input_ids"], inputs["attention_mask"]
    with pytest.warns(UserWarning, match="without `") as warned:
        found, named = encoder(ids, mask), encoder(ids, attention_mask=mask)
    assert {str(own.message).split("`")[1] for own in warned} == {"char_ids", "text_ids"}
    assert torch.equal(found.pooler_output, named.pooler_output)
    released = encoder(ids, inputs["char_ids"], mask, text_ids=inputs["text_ids"])
    assert torch.equal(released.pooler_output, encoder(**inputs).pooler_output)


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
