"""A word model in transformers."""

import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from transformers import (
    AutoModel,
    AutoTokenizer,
    pipeline,
)

import glyph_hf
from glyph_hf import WordVectors

TEXTS = ["醫生，在醫院工作", "鱧"]


@pytest.fixture(scope="module")
def tokenizer(model):
    return AutoTokenizer.from_pretrained(model)


@pytest.fixture(scope="module")
def encoder(model):
    return AutoModel.from_pretrained(model).requires_grad_(False)


@pytest.mark.parametrize("side", ["right", "left"])
def test_padding_changes_no_vector(encoder, tokenizer, small, side):
    inputs = tokenizer(
        TEXTS, padding="max_length", max_length=9, padding_side=side, return_tensors="pt"
    )
    output = encoder(**inputs)
    for row, text in enumerate(TEXTS):
        expected = small[tokenizer.tokenize(text)]
        np.testing.assert_allclose(
            output.last_hidden_state[row][inputs.attention_mask[row] > 0], expected, atol=1e-6
        )
        np.testing.assert_allclose(output.pooler_output[row], small.encode(text), atol=1e-6)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*text")
@given(text=st.text(st.sampled_from("醫生院鯉魚鱧 ，a1") | st.characters(), max_size=20))
def test_the_tokenizer_and_encode_see_the_same_words(tokenizer, encoder, small, text):
    assume(not any(token in text for token in tokenizer.all_special_tokens))
    words = tokenizer.tokenize(text)
    np.testing.assert_allclose(small.encode([text]), small.encode([words]), atol=1e-6)
    output = encoder(**tokenizer([text], return_tensors="pt"))
    assert output.last_hidden_state.shape[1] == len(words)
    np.testing.assert_allclose(output.pooler_output, small.encode([text]), atol=1e-4)


@pytest.mark.parametrize(
    "arch", ["skipgram+cwe+ctxg", pytest.param("rnn-skipgram", marks=pytest.mark.slow)]
)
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


def test_a_mask_by_position_and_what_is_missing(encoder, tokenizer):
    inputs = tokenizer(
        [["醫生", "鱧鉻"], ["蝦"]], is_split_into_words=True, padding=True, return_tensors="pt"
    )
    ids, mask = inputs["input_ids"], inputs["attention_mask"]
    with pytest.warns(UserWarning, match="without `") as warned:
        by_position = encoder(ids, mask)
        by_name = encoder(ids, attention_mask=mask)
    assert {str(warning.message).split("`")[1] for warning in warned} == {"char_ids", "text_ids"}
    assert torch.equal(by_position.pooler_output, by_name.pooler_output)
    with pytest.raises(ValueError, match="`char_ids` by name"):
        encoder(ids, inputs["char_ids"])


@pytest.mark.parametrize("side", ["right", "left"])
def test_a_batched_pipeline_takes_a_long_unknown_word(bundled, side):
    extract = pipeline("feature-extraction", glyph_hf.bundled_model())
    extract.tokenizer.padding_side = side
    texts = ["你好", "國務院台灣事務辦公室", "他們的鯖鱷很大"]
    for text, (rows,) in zip(texts, extract(texts, batch_size=3), strict=True):
        words = extract.tokenizer.tokenize(text)
        found = rows[: len(words)] if side == "right" else rows[-len(words) :]
        np.testing.assert_allclose(found, bundled[words], atol=1e-5)


def test_a_masked_word_is_left_out(encoder, tokenizer, small):
    inputs = tokenizer(
        [["鱧鉻", "醫生", "鯖", "藥"]], is_split_into_words=True, return_tensors="pt"
    )
    inputs["attention_mask"][0, :2] = 0
    found = encoder(**inputs).pooler_output
    np.testing.assert_allclose(found, small.encode([["鯖", "藥"]]), atol=1e-6)


def test_inputs_that_were_cut_by_hand_are_refused(encoder, tokenizer):
    inputs = tokenizer(["鱧鉻", "醫生", "藥"], is_split_into_words=True, return_tensors="pt")
    with pytest.raises(ValueError, match="`truncation`"):
        encoder(**{name: ids[:, :2] for name, ids in inputs.items()})
