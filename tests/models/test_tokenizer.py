"""The word models' tokenizer."""

import pickle

import datasets
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoTokenizer, PreTrainedTokenizerFast, default_data_collator

TEXTS = ["醫生，在醫院工作", "鱧"]
WORDS = "醫生 護士 醫院 病人 鯉魚 海洋".split()


@pytest.fixture(scope="module")
def tokenizer(model):
    return AutoTokenizer.from_pretrained(model)


def test_truncation_offsets_and_decoding(tokenizer):
    row = tokenizer(
        "！醫\u200b生，鱧鯉魚", truncation=True, max_length=2, return_offsets_mapping=True
    )
    assert row.offset_mapping == [(1, 4), (5, 6)]
    assert len(row.input_ids) == 2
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


@pytest.mark.parametrize("options", [{}, {"padding": True, "return_tensors": "pt"}])
def test_an_empty_batch(tokenizer, options):
    batch = tokenizer([], **options)
    assert {key: len(column) for key, column in batch.items()} == dict.fromkeys(
        tokenizer.model_input_names, 0
    )


def test_a_missing_text_is_named(tokenizer):
    with pytest.raises(ValueError, match="must be a string, not None"):
        tokenizer(["醫生", None])


@pytest.fixture(scope="module")
def fast(tokenizer):
    """transformers' own tokenizer, with the same ids for `WORDS`."""
    ids = {word: tokenizer.convert_tokens_to_ids(word) for word in WORDS}
    backend = Tokenizer(models.WordLevel(ids, WORDS[0]))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(tokenizer_object=backend)


def rows_of(batch):
    keys = ("overflow_to_sample_mapping", "input_ids", "offset_mapping", "token_type_ids")
    columns = [batch[key] for key in keys]
    word_ids = [batch.word_ids(row) for row in range(len(batch["input_ids"]))]
    return sorted(zip(*columns, word_ids, strict=True))


@given(
    texts=st.lists(
        st.lists(st.sampled_from(WORDS), min_size=1, max_size=9), min_size=2, max_size=2
    ),
    is_pair=st.booleans(),
    side=st.sampled_from(["left", "right"]),
    stride=st.integers(0, 1),
    room=st.integers(2, 8),
)
def test_truncation_and_overflow_are_those_of_a_fast_tokenizer(
    tokenizer, fast, texts, is_pair, side, stride, room
):
    first, second = (" ".join(words) for words in texts)
    options = {"return_offsets_mapping": True, "return_token_type_ids": True, "stride": stride}
    if is_pair:
        given_texts = ([first], [second])
        options |= {"truncation": "only_second", "max_length": len(texts[0]) + room}
    else:
        given_texts = ([first, second],)
        options |= {"truncation": True, "max_length": room}
    with pytest.MonkeyPatch.context() as patch:
        for each in (tokenizer, fast):
            patch.setattr(each, "truncation_side", side)
        found, expected = (
            each(*given_texts, return_overflowing_tokens=True, **options)
            for each in (tokenizer, fast)
        )
        assert rows_of(found) == rows_of(expected)
        found, expected = (
            each(first, second, truncation=True, max_length=room) for each in (tokenizer, fast)
        )
        assert found.input_ids == expected.input_ids


@pytest.mark.filterwarnings("ignore:.*no word")
@given(texts=st.lists(st.text("醫生院鯉魚鱧 ，a1-\n\r\u0301\0", max_size=12), max_size=4))
def test_a_text_is_cut_the_same_in_any_batch(tokenizer, bundled, texts):
    for segmenter in (tokenizer.lexicon.segmenter, bundled._stored.lexicon.segmenter):
        assert segmenter.words_of_each(texts) == list(map(segmenter.words, texts))


def test_batches_that_were_padded_apart_can_be_stacked(tokenizer):
    words = [["醫生"], ["鱧鯖鰻鱈鉻鈦鎳癬疹" * 2, "藥"]]
    options = {"padding": "max_length", "max_length": 4, "truncation": True}
    data = datasets.Dataset.from_dict({"words": words}).map(
        lambda rows: tokenizer(rows["words"], is_split_into_words=True, **options),
        batched=True,
        batch_size=1,
        remove_columns="words",
    )
    assert default_data_collator(list(data))["input_ids"].shape == (2, 4)


def test_use_does_not_change_the_fingerprint(model):
    tokenizer = AutoTokenizer.from_pretrained(model)
    before = datasets.fingerprint.Hasher.hash(tokenizer)
    tokenizer(TEXTS).word_ids(0)
    assert datasets.fingerprint.Hasher.hash(tokenizer) == before
