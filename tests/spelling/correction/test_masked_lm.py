"""A masked language model as the corrector's judge."""

import pickle

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertForMaskedLM, BertModel, BertTokenizer

from glyph_hf import Corrector, GlyphError
from glyph_hf.spelling.correction import masked_lm
from glyph_hf.spelling.correction.batch import Batch
from glyph_hf.spelling.correction.cloze_evidence import guesses
from glyph_hf.spelling.correction.prose import Prose
from glyph_hf.spelling.language.language_model import open_language_model


@pytest.fixture(scope="module")
def language_model():
    return open_language_model(None)


def write_bert(folder, characters, kind=BertForMaskedLM, favourite=None):
    tokens = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters])
    vocabulary = {token: number for number, token in enumerate(tokens)}
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    torch.manual_seed(0)
    model = kind(
        BertConfig(vocab_size=len(tokens), num_hidden_layers=1, initializer_range=0.4, **sizes)
    )
    if favourite:
        model.get_output_embeddings().bias.data[vocabulary[favourite]] = 25
    model.save_pretrained(folder)
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return model.eval(), vocabulary


def test_masking_in_batches_gives_what_one_pass_each_gives(language_model, tmp_path, monkeypatch):
    monkeypatch.setattr(masked_lm, "has_bfloat16", lambda device: False)  # so it stays in float32
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    texts = ["我们明天去学校上课了。", "他今天在家里看电视。", "你好。"]
    model, ids = write_bert(tmp_path, language_model.alphabet[1:800] + "".join(texts))
    judge = masked_lm.MaskedLanguageModel(tmp_path, language_model.alphabet)
    batch = Batch(list(Prose("simplified", "any").pieces("\n".join(texts))), language_model, "any")
    spots = [(0, 2), (0, 9), (1, 0), (2, 1)]
    places = np.array([batch.bounds[number] + 1 + at for number, at in spots])  # after a pause
    log_chances = guesses(batch, places, judge.guesser())
    for (number, at), found in zip(spots, log_chances, strict=True):
        tokens = [ids["[CLS]"], *map(ids.get, texts[number]), ids["[SEP]"]]
        tokens[at + 1] = ids["[MASK]"]
        expected = model(torch.tensor([tokens])).logits[0, at + 1].log_softmax(0)[ids["人"]].item()
        assert found[language_model.alphabet.index("人")] == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_the_masked_language_model_has_the_last_word(language_model, tmp_path):
    write_bert(tmp_path, language_model.alphabet[1:3000], favourite="因")
    corrector = pickle.loads(pickle.dumps(Corrector.from_pretrained(masked_lm=tmp_path)))
    texts = ["我因该早点睡。", "这是什么原音？", "", "OK 😀", "很长的一句话，" * 80]
    results = corrector.correct(texts)
    assert [result.text for result in results[:4]] == [texts[0], "这是什么原因？", *texts[2:4]]


@pytest.mark.parametrize(
    ("kind", "count", "message"),
    [(BertModel, 800, "without the layer"), (BertForMaskedLM, 9, "no tokens")],
)
def test_a_model_that_cannot_judge_is_refused(language_model, tmp_path, kind, count, message):
    write_bert(tmp_path, language_model.alphabet[1:count], kind)
    with pytest.raises(GlyphError, match=message):
        masked_lm.MaskedLanguageModel(tmp_path, language_model.alphabet)
