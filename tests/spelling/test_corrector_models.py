"""The corrector's models against plain references, and training one."""

import json
import math
import pickle
import shutil
import sys
from collections import Counter
from itertools import product
from unittest import mock

import numpy as np
import pytest
import torch
from helpers import FIXTURES, ROOT, python, weights
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import BertConfig, BertForMaskedLM, BertModel, BertTokenizer

import glyph_hf
from glyph_hf import Corrector, GlyphError
from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.correction import masked_lm
from glyph_hf.spelling.correction.batch import Batch
from glyph_hf.spelling.correction.prose import Prose
from glyph_hf.spelling.language import word_paths
from glyph_hf.spelling.language.cloze import ClozeNetwork, quantized
from glyph_hf.spelling.language.language_model import LanguageModel, open_language_model
from glyph_hf.spelling.language.ngrams import NgramModel
from glyph_hf.training.kneser_ney import DISCOUNTS, learn_ngrams

# Model-written, with two names that no other text has.
LINES = [
    "請把瀾汐閣的帳單交給會計。",
    "瀾汐閣今天晚上有演出，她的頭髮很長。",
    "我們明天到瀾汐閣開會，然後發表結果。",
    "醫生說苓蒲湯一天要喝兩次。",
    "這帖苓蒲湯的味道很苦。",
    "喝了苓蒲湯以後，他睡得很好。",
]
BLOCKS = st.lists(
    st.text("天地人,", min_size=1, max_size=60).map(",".__add__), min_size=1, max_size=3
)


def kneser_ney(blocks, unseen):
    """The textbook's interpolated model, from dictionaries."""
    counts = {4: Counter((",," + b)[at : at + 4] for b in blocks for at in range(len(b) - 1))}
    for order in 3, 2, 1:
        counts[order] = Counter(gram[1:] for gram in counts[order + 1])

    def chance(gram):
        if not gram:
            return 1 / unseen
        own = {g: n for g, n in counts[len(gram)].items() if g[:-1] == gram[:-1]}
        shares = {g: (n - DISCOUNTS[min(n, 3)]) / sum(own.values()) for g, n in own.items()}
        if len(gram) > 1:  # as they are stored
            shares = {g: math.exp(round(4 * math.log(share)) / 4) for g, share in shares.items()}
        return shares.get(gram, 0) + max(1 - sum(shares.values()), 0.002) * chance(gram[1:])

    return chance


@settings(max_examples=25)
@given(BLOCKS)
def test_unpruned_ngrams_are_kneser_neys_after_packing(blocks):
    model = NgramModel.unpack(learn_ngrams(blocks, 10_000).tensors)
    chance = kneser_ney(blocks, len(model.symbols) + 10_000)
    grams = list(map("".join, product("天地,山", repeat=4)))
    found = model.chances(code_points("".join(grams)).reshape(-1, 4))[:, 0]
    np.testing.assert_allclose(found, list(map(chance, grams)), rtol=1e-3)


@pytest.mark.parametrize("most", [30, 300])
def test_pruned_ngrams_keep_to_their_number_and_add_up_to_one(most):
    draws = np.random.default_rng(0).zipf(1.5, 5000) % 12
    model = learn_ngrams(["," + "".join(chr(0x4E00 + n) for n in draws)], most)
    assert 0.8 * most < len(model.keys) <= most
    symbols = model.symbols + "龘"  # which stands for the 10,000 that were never seen
    grams = code_points("".join(map("".join, product(symbols, repeat=4)))).reshape(-1, 4)
    totals = model.chances(grams).reshape(-1, len(symbols)) @ [*[1] * len(model.symbols), 10_000]
    np.testing.assert_allclose(totals, 1, atol=0.02)


def small_network(symbols):
    """In torch, as it is trained, and in NumPy."""
    with mock.patch.object(sys, "path", [str(ROOT / "scripts"), *sys.path]):
        import train_cloze_network as script
    torch.manual_seed(0)
    symbols = "\0" + symbols
    with mock.patch.multiple(script, TABLE_WIDTH=4, SIDE_WIDTH=4, MIXING_WIDTH=4):
        network = script.Network(torch.zeros(len(symbols), 4), torch.ones(len(symbols)))
    for values in network.parameters():
        torch.nn.init.normal_(values, std=0.5)
    state = {name: values.numpy() for name, values in network.state_dict().items()}
    tensors = quantized(state | {"symbols": code_points(symbols)})
    for name in state.keys() - {"bias"}:  # so that both have the rounded weights
        state[name][:] = tensors[name] * tensors[f"{name}.scales"]
    return network, ClozeNetwork(tensors)


def test_the_network_computes_what_was_trained_and_texts_do_not_mix():
    trained, network = small_network("天地人山水")
    texts = ["天地人山水山人地天天地人山水", "水", "人山人"]
    expected = []
    for text in texts:
        numbers = torch.tensor([network.symbols.index(symbol) for symbol in text])
        logits = trained(trained.table[numbers][None])[0] @ trained.table.T + trained.bias
        expected += (logits - logits.gather(1, numbers[:, None])).tolist()
    points = code_points("\0".join(texts))
    found = network.gains(points, np.flatnonzero(points), len(network.symbols))
    np.testing.assert_allclose(found[:, 1:], np.array(expected)[:, 1:], atol=1e-4)


@settings(max_examples=40)
@given(st.text("中国人民大学生", min_size=1, max_size=7), st.data())
def test_a_word_paths_gain_is_that_of_the_best_of_all_cuts(text, data):
    words = word_paths.word_log_chances()

    def best(rest):
        cuts = (n for n in range(1, min(len(rest), 6) + 1) if rest[:n] in words)
        return max((words[rest[:n]] + best(rest[n:]) for n in cuts), default=0)

    at, new = data.draw(st.integers(0, len(text) - 1)), data.draw(st.sampled_from("中学家"))
    expected = best(text[:at] + new + text[at + 1 :]) - best(text)
    assert word_paths.WordPaths(text).through(at, new).gain == pytest.approx(expected, abs=1e-9)


@pytest.fixture(scope="module")
def own_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "correct.txt"
    path.write_text("\n".join(LINES * 10), encoding="utf-8")
    return path


def test_a_corrector_learns_a_users_names_and_keeps_what_it_knew(own_text, cli, tmp_path):
    wrong = ["我們明天到藍汐閣開會。", "這帖苓浦湯的味道很苦。"]
    right = ["我們明天到瀾汐閣開會。", "這帖苓蒲湯的味道很苦。"]
    assert cli("correct", *wrong)[1].split() == wrong
    for name, flags in ("mixed", ""), ("alone", "--alone"):
        status, _, log = cli(
            "train-corrector --corpus", own_text, flags, "--output-dir", tmp_path / name
        )
        assert (status, "too few" in log) == (0, name == "alone")
        assert cli("correct", *wrong, *right, "--model", tmp_path / name)[1].split() == right * 2
        card = (tmp_path / name / "README.md").read_text(encoding="utf-8")
        assert ("cc-by-sa-4.0" in card, "CC-CEDICT" in card) == (name == "mixed",) * 2
    mixed = Corrector.from_pretrained(tmp_path / "mixed")
    assert mixed.correct("我因該早點睡。她的頭發很長。").text == "我應該早點睡。她的頭髮很長。"
    assert mixed.correct("天汽很好").text == "天氣很好"  # in the script of its text
    glyph_hf.train_corrector(texts=LINES * 10, alone=True, output_dir=tmp_path / "again")
    assert weights(tmp_path / "again") == weights(tmp_path / "alone")


@pytest.mark.parametrize(
    ("content", "message"), [("\n", "empty"), ("only English words here\n", "like Chinese")]
)
def test_training_refuses_text_that_it_cannot_learn_from(refused, tmp_path, content, message):
    (tmp_path / "a.txt").write_text(content)
    command = "train-corrector --alone --corpus", tmp_path / "a.txt", "--output-dir", tmp_path / "o"
    assert message in refused(*command)
    assert "no Chinese" in refused(*command, "--any-text") or message == "empty"
    assert not (tmp_path / "o").exists()


def test_a_corrector_goes_to_the_hub_and_back(own_text, hub, tmp_path):
    code = f"""
import glyph_hf
options = dict(corpus={str(own_text)!r}, output_dir={str(tmp_path / "out")!r}, alone=True)
glyph_hf.train_corrector(**options, push_to_hub="me/corrector")
print(glyph_hf.Corrector.from_pretrained("me/corrector").correct("這帖苓浦湯的味道很苦。").text)
"""
    assert python("-c", code, env=hub.env).stdout.strip() == "這帖苓蒲湯的味道很苦。"


def stored_outputs(folder):
    model, points = LanguageModel.load(folder), code_points(",我们明天到澜汐阁开会,她的头髮")
    gains = model.network.gains(points, np.arange(3), len(model.alphabet))
    numbers = [
        *model.log_chances(points).mixture,
        *model.forms.chances(points),
        *gains[:, :5].ravel(),
    ]
    return {"numbers": list(map(float, numbers)), "words": model.idioms + model.idiom_variants}


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("corrector-*")), ids=lambda p: p.name)
def test_a_stored_corrector_gives_what_it_gave(folder):
    expected, found = json.loads((folder / "expected.json").read_text()), stored_outputs(folder)
    np.testing.assert_allclose(found["numbers"], expected["numbers"], rtol=1e-4, atol=1e-5)
    assert found["words"] == expected["words"]
    assert Corrector.from_pretrained(folder).correct(LINES[0]).text == LINES[0]


def test_a_damaged_folder_is_named(tmp_path):
    path = shutil.copytree(FIXTURES / "corrector-3", tmp_path / "copy") / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(GlyphError, match="truncated or damaged"):
        Corrector.from_pretrained(path.parent)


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
    monkeypatch.setattr(masked_lm, "get_host_cpu_features", dict)  # so it stays in float32
    monkeypatch.setattr(torch.cuda, "is_available", bool)
    texts = ["我们明天去学校上课了。", "他今天在家里看电视。", "你好。"]
    model, ids = write_bert(tmp_path, language_model.alphabet[1:800] + "".join(texts))
    judge = masked_lm.MaskedLanguageModel(tmp_path, language_model.alphabet)
    batch = Batch(list(Prose("simplified", "any").pieces("\n".join(texts))), language_model, "any")
    asked = {(0, 2, 1), (0, 3, 2), (1, 0, 1), (2, 1, 1)}  # a text, a place in it, and a length
    spans = {k: range(at := batch.bounds[k[0]] + 1 + k[1], at + k[2]) for k in sorted(asked)}
    gains = judge.gains(batch, judge.read(batch), list(spans.values()))
    for (number, at, length), span in spans.items():
        tokens = [ids["[CLS]"], *map(ids.get, texts[number]), ids["[SEP]"]]
        written = tokens[at + 1 : at + 1 + length]
        tokens[at + 1 : at + 1 + length] = [ids["[MASK]"]] * length
        logits = model(torch.tensor([tokens])).logits[0, at + 1 :].detach()
        expected = [row[ids["人"]] - row[own] for row, own in zip(logits, written, strict=False)]
        found = gains[span][:, language_model.alphabet.index("人")]
        np.testing.assert_allclose(found, expected, atol=1e-4)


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
