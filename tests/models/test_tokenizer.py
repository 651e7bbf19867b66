"""The word models' tokenizer."""

import pickle

import pytest
from transformers import (
    AutoTokenizer,
)

TEXTS = ["醫生，在醫院工作", "鱧"]


@pytest.fixture(scope="module")
def tokenizer(model):
    return AutoTokenizer.from_pretrained(model)


def test_truncation_offsets_and_decoding(tokenizer):
    row = tokenizer(
        "！醫\u200b生，鱧鯉魚", truncation=True, max_length=2, return_offsets_mapping=True
    )
    assert row.offset_mapping == [(1, 4), (5, 6)]
    assert len(row.input_ids) == len(row.char_ids) == 2
    assert tokenizer.decode(row.input_ids, skip_special_tokens=True) == "醫生"
    assert pickle.loads(pickle.dumps(tokenizer))(TEXTS) == tokenizer(TEXTS)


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
