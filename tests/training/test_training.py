import json

import numpy as np
import pytest
import torch
from helpers import TOPICS, plant_corpus, topic_gap, weights, write_font
from reference import random_features
from transformers import AutoModel, AutoTokenizer

import glyph_hf
from glyph_hf import WordVectors
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.jieba_dictionary import general_dictionary, tagged_as_names
from glyph_hf.support.linear_algebra import unit
from glyph_hf.training.architectures import ARCHITECTURES
from glyph_hf.training.finishing.blending import blend, name_likelihoods
from glyph_hf.training.finishing.whitening import even_out
from glyph_hf.training.objectives.cw import NgramScorer
from glyph_hf.training.options import CLUSTER_MODES, TrainOptions
from glyph_hf.training.word2vec import objective
from glyph_hf.training.word2vec.composition import Layout, compose, make_network
from glyph_hf.training.word2vec.objective import Word2VecObjective
from glyph_hf.training.word2vec.quick_learning import quicken
from glyph_hf.vectors.glyph_rnn import read_glyphs
from glyph_hf.vectors.stored import StoredModel


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_every_architecture_learns_and_agrees_with_transformers(train, arch, tmp_path):
    options = {"epochs": 100} if arch == "glove" else {}
    if arch == "rnn-glove":  # GloVe learns nothing from pairs that never meet
        options = {"epochs": 10, "corpus": plant_corpus(tmp_path / "a.txt", strays=3)}
    folder = train(arch, **options)
    vectors = WordVectors.from_pretrained(folder)
    # A term that shows the model its answer leaves the context less to learn.
    assert topic_gap(vectors) > (
        0.03 if arch.endswith(("mge", "targ")) or arch.startswith("cw") else 0.2
    )
    loss = json.loads((folder / "training.json").read_text(encoding="utf-8"))["loss"]
    assert np.mean([value for _, value in loss[-10:]]) < loss[0][1]

    AutoModel.from_pretrained(folder).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(folder).save_pretrained(tmp_path)
    words = ["醫生", "藥"] + (
        [] if arch in ("cbow", "skipgram", "glove") else ["醫學", "鱧魚鉻", "鱈"]
    )
    inputs = AutoTokenizer.from_pretrained(tmp_path)(
        [words], is_split_into_words=True, return_tensors="pt"
    )
    hidden = AutoModel.from_pretrained(tmp_path)(**inputs).last_hidden_state[0].detach()
    np.testing.assert_allclose(hidden, vectors[words], atol=1e-5)
    np.testing.assert_array_equal(WordVectors.from_pretrained(tmp_path)[words], vectors[words])


def test_one_thread_gives_the_same_bytes(train, model, corpus, tmp_path):
    again = train(char_mode="position", output_dir=tmp_path / "out")
    assert all((again / path.name).read_bytes() == path.read_bytes() for path in model.iterdir())
    assert weights(train(char_mode="position", seed=1)) != weights(model)
    messy = tmp_path / "messy.txt"
    messy.write_bytes(
        corpus.read_text(encoding="utf-8")
        .replace("\n", "\r\n\r\n")
        .replace(" ", "\u3000")
        .encode("cp950")
    )
    assert weights(train(char_mode="position", corpus=messy, encoding="cp950")) == weights(model)


@pytest.mark.parametrize(
    "options",
    [
        {"threads": 2},
        {"backend": "torch"},
        {"arch": "cbow+cwe", "backend": "torch"},
        {"arch": None},
    ],
)
def test_other_ways_to_run_learn_too(train, options):
    arch = options.pop("arch", "skipgram+cwe")
    assert topic_gap(WordVectors.from_pretrained(train(arch, **options))) > 0.2


def rows_of(arch, word, **options):
    """The input and target terms of `word`, as (section, forward, update)."""
    words, options = (
        ["河海", "海河", "海", "5G"],
        TrainOptions(output_dir="x", arch=arch, **options).resolved(),
    )
    layout = Layout(words, options, random_features("河海"))
    edges = [
        layout.word_count,
        layout.first_term,
        layout.first_output if "mge" in arch else layout.first_term,
    ]
    found = []
    for parts in compose(
        words,
        np.ones(4),
        layout,
        options,
        non_compositional={"海河"} if options.non_compositional else (),
    ):
        span = slice(*parts.start[words.index(word) :][:2])
        names = ["wcrg"[np.searchsorted(edges, row, "right")] for row in parts.row[span]]
        found.append(list(zip(names, parts.forward[span], parts.update[span], strict=True)))
    return found


def test_each_architecture_has_exactly_its_terms():
    word, characters = [("w", 1, 1)], [("c", 0.5, 1)] * 2
    assert rows_of("cbow", "河海") == [word, []]
    assert rows_of("cbow+cwe", "河海") == [word + characters, []]
    assert rows_of("cbow+cwe+mge", "河海") == [word + characters, [("r", 0.5, 1)] * 2]
    assert rows_of("skipgram+cwe+ctxg", "河海") == [word + characters + [("g", 0.5, 0)] * 2, []]
    assert rows_of("cbow+cwe+targ", "河海") == [word + characters, [("g", 0.5, 0)] * 2]
    assert rows_of("cbow+cwe+ctxg", "5G") == [word, []]
    assert rows_of("cbow+cwe+mge", "海河", non_compositional="list.txt") == [word, []]


@pytest.mark.parametrize("arch", ["cbow+cwe+mge", "cbow+cwe+ctxg", "cbow+cwe+targ"])
def test_each_term_reaches_the_trained_vectors(train, arch):
    with_term, without = (WordVectors.from_pretrained(train(a)).vectors for a in (arch, "cbow+cwe"))
    assert np.abs(with_term - without).max() > 0.05
    if not arch.endswith("mge"):
        np.testing.assert_allclose(
            WordVectors.from_pretrained(train(arch, glyph_scale=0)).vectors, without, atol=1e-5
        )


def test_characters_place_an_unknown_word_and_positions_tell_its_order(train, model):
    single, by_position = (
        WordVectors.from_pretrained(train("skipgram+cwe")),
        WordVectors.from_pretrained(model),
    )
    assert single.most_similar("鯊鮭", topn=1)[0][0] in TOPICS[1]
    np.testing.assert_allclose(single["魚漁"], single["漁魚"])
    assert not np.allclose(by_position["金銅"], by_position["銅金"])


def test_non_compositional_words_teach_their_characters_nothing(train, tmp_path):
    (tmp_path / "list.txt").write_text("池塘\n", encoding="utf-8")
    folder = train("skipgram+cwe", non_compositional=tmp_path / "list.txt")
    characters = json.loads((folder / "vocab.json").read_text(encoding="utf-8"))["characters"]
    assert "池" not in characters
    assert "鯉" in characters


@pytest.mark.parametrize("mode", CLUSTER_MODES)
def test_a_character_with_two_senses_splits(train, tmp_path, monkeypatch, mode):
    topics = [[*TOPICS[0], "花醫", "花藥"], [*TOPICS[2], "花鐵", "花銀"], TOPICS[1]]
    chosen = {}
    finish = Word2VecObjective.result

    def watch(objective):
        inputs, senses = objective.network.inputs, objective.network.senses
        for row, word in enumerate(objective._data.corpus.words):
            chosen[word] = senses.picks[inputs.start[row] + 1].argmax()
        return finish(objective)

    monkeypatch.setattr(Word2VecObjective, "result", watch)
    folder = train(
        "skipgram+cwe", char_mode=mode, corpus=plant_corpus(tmp_path / "a.txt", topics, 2000)
    )
    assert chosen["花醫"] == chosen["花藥"] != chosen["花鐵"] == chosen["花銀"]
    assert topic_gap(WordVectors.from_pretrained(folder), topics) > 0.2


def test_whitening_evens_out_the_axes():
    stretched = np.random.default_rng(0).normal(3, np.linspace(1, 4, 40), (6000, 40))
    ratios = []
    for strength in (1e-9, 0.5, 1):
        words = stretched.astype(np.float32)
        even_out(words, {}, TrainOptions(output_dir="x", whiten=strength))
        assert np.abs(words.mean(0)).max() < 0.01
        ratios.append(np.linalg.cond(words))
    assert ratios == pytest.approx([4, 2, 1], rel=0.1)


def test_an_rnn_reads_unknown_words_into_the_evened_out_space(train, monkeypatch):
    monkeypatch.setattr("glyph_hf.support.linear_algebra.FEWEST_WORDS_FOR_REMOVAL", 0)
    folder = train("rnn-glove", dim=6, whiten=0.9)
    stored = StoredModel.load(folder)
    assert np.linalg.matrix_rank(stored.words, tol=1e-3 * np.abs(stored.words).max()) == 5
    rows = [stored.lexicon.vocabulary.glyphs.index(c) for c in "醫生"]
    read = read_glyphs(stored.tensors["glyph_codes"][rows], stored.tensors)
    composed = AutoModel.from_pretrained(folder).compose(torch.tensor([rows]))[0].detach()
    np.testing.assert_allclose([read, composed], [stored.vector("醫生")] * 2, atol=1e-4)


def test_blending_equals_its_formula():
    random = np.random.default_rng(0)
    words, own = random.normal(size=(4, 5)), random.normal(size=(2, 5))
    before, characters = (
        list(map(unit, words.copy())),
        {"河": [own[0].copy()], "海": [own[1].copy()]},
    )
    blend(words, ["河海", "海", "海河", "5G"], np.array([3, 7, 9, 9]), characters, 2.0, {"海河"})
    river = unit(unit(own[0]) + before[0])
    sea = unit(unit(own[1]) + unit(np.log(4) / 2 * before[0] + np.log(8) * before[1]))
    np.testing.assert_allclose([characters["河"][0], characters["海"][0]], [river, sea], 1e-5)
    first, second = (2 * (0.4 + 160 / (100 + count)) for count in (3, 7))
    expected = [before[0] + first * (river + sea) / 2, before[1] + second * sea, *before[2:]]
    np.testing.assert_allclose(words, expected, 1e-5)


def test_a_word_among_names_is_a_name_whatever_the_dictionary_says():
    words = [word for word in general_dictionary() if len(word) > 1][:8000]
    tags = tagged_as_names(set(words))
    names = np.array([*map(tags.get, words), True, False])
    vectors = np.random.default_rng(0).normal(size=(len(names), 8)).astype(np.float32) / 20
    vectors[np.arange(len(names)), names.astype(int)] += 1
    found = name_likelihoods(vectors, [*words, "鴻海鴻", "硬碟硬"], np.full(len(names), 50))
    np.testing.assert_array_equal(found, names)


def test_paper_preset(train):
    folder = train(None, preset="paper", dim=None, min_count=None, segmenter=None, subsample=None)
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    paper = {
        "keep": "han",
        "segmenter": "jieba",
        "min_count": 26,
        "dim": 512,
        "subsample": 1e-5,
        "char_mode": "position",
    }
    assert paper.items() <= config["training_options"].items()


@pytest.mark.parametrize("alpha", [0.0, 0.3, 1.0])
def test_ranking_loss_equals_its_formula(alpha):
    torch.manual_seed(0)
    scorer = NgramScorer(list("河海松柏A"), dim=4, window=1)
    ngrams, wrong = torch.tensor([[0, 1, 2], [5, 3, 4], [0, 0, 1]]), torch.tensor([3, 0, 2])

    def score(ngram):
        return scorer.score(scorer.hidden(scorer.vectors(ngram).flatten()).clamp(-1, 1))[0]

    expected = 0
    for true, middle in zip(ngrams, wrong, strict=True):
        corrupt = torch.stack([true[0], middle, true[2]])
        expected += alpha * max(0, 1 - score(true) + score(corrupt))
        for character in torch.cat([true, corrupt]).tolist():
            if character < 4:
                logits = scorer.radical(scorer.vectors.weight[character])
                expected -= (1 - alpha) * logits.log_softmax(0)[[84, 84, 74, 74][character]]
    assert scorer(ngrams, wrong, alpha).item() == pytest.approx(expected.item(), 1e-5)


def test_init_from_adds_words_and_keeps_old_ones(train, model, tmp_path):
    topics = [[*TOPICS[0], "疫苗", "COVID"], TOPICS[1]]
    folder = train(
        None, init_from=model, dim=None, corpus=plant_corpus(tmp_path / "new.txt", topics, 200)
    )
    old, new = WordVectors.from_pretrained(model), WordVectors.from_pretrained(folder)
    assert set(new) == {*old, "疫苗", "COVID"}
    assert new.similarity("COVID", "醫生") > new.similarity("COVID", "鯉魚") + 0.2
    assert min(old.get_vector(w, norm=True) @ new.get_vector(w, norm=True) for w in old) > 0.9
    np.testing.assert_array_equal(new["鋼鐵"], old["鋼鐵"])
    # Retrained words must stay comparable with those that the new text lacks.
    retrained, untouched = [*TOPICS[0], *TOPICS[1]], [*TOPICS[2], *TOPICS[3]]
    before, after = (unit(v[retrained]) @ unit(v[untouched]).T for v in (old, new))
    assert np.abs(after - before).max() < 0.1
    assert np.abs(new[retrained] - old[retrained]).max() > 0.01


@pytest.mark.parametrize("recipe", ["meaning", "autoencoder", "paper"])
def test_train_glyphs(cli, train, model, font, tmp_path, recipe):
    folder = tmp_path / "glyphs"
    extra = {
        "meaning": ["--model", model, "--epochs", 15],
        "autoencoder": ["--epochs", 12],
        "paper": ["--epochs", 2],
    }
    command = f"train-glyphs --recipe {recipe} --threads 1 --font"
    assert cli(command, font, "--output-dir", folder, *extra[recipe])[0] == 0
    loss = json.loads((folder / "training.json").read_text(encoding="utf-8"))["loss"]
    assert loss[7 if recipe == "paper" else -1][1] < loss[0][1]
    output = AutoModel.from_pretrained(folder)(
        torch.from_numpy(FontChain([font]).draw("醫魚")) / 255
    )
    assert output.reconstruction.shape == (2, 60, 60)
    assert recipe == "meaning" or output.pooler_output.shape == (2, 512)
    assert WordVectors.from_pretrained(train(glyph_model=str(folder)))["鱧"].any()


def test_an_unseen_character_lands_beside_its_kind(train, tmp_path):
    kinds = [
        list("鯉鯊鮭鮪鱸鯽鰍鱔鮑魷"),
        list("銀銅鐵錫鉛鋁鋅鋼鈣鈉"),
        list("病疾症疫癌瘤瘡痘痰癱"),
    ]
    font = write_font(tmp_path / "kinds.ttf", "".join(map("".join, kinds)) + "鱧鉻癬")
    vectors = WordVectors.from_pretrained(
        train(corpus=plant_corpus(tmp_path / "a.txt", kinds), font=font)
    )
    for unseen, kind in zip("鱧鉻癬", kinds, strict=True):
        assert vectors.most_similar(unseen, topn=1)[0][0] in kind


def test_characters_without_a_glyph_are_counted(train, tmp_path, caplog):
    train(corpus=plant_corpus(tmp_path / "a.txt", [[*TOPICS[0], "𠮷", "𩸙"]], 20))
    assert "2 characters have no glyph" in caplog.text


@pytest.mark.parametrize("arch", ["cbow", "skipgram"])
def test_words_start_longer_than_in_word2vec_unless_the_paper_is_followed(corpus, tmp_path, arch):
    still = {"corpus": corpus, "arch": arch, "learning_rate": 1e-12, "epochs": 1, "dim": 48}
    still |= {"segmenter": "whitespace", "subsample": 0, "no_evaluation": True}
    for preset, length in ((None, 1.2), ("paper", (12 * 48) ** -0.5)):
        vectors = glyph_hf.train(**still, preset=preset, output_dir=tmp_path / str(preset))
        assert np.linalg.norm(vectors.vectors, axis=1).mean() == pytest.approx(length, rel=0.05)


def test_a_row_learns_more_slowly_the_more_it_is_used():
    words, uses = ["海", "河海", "5G", "鱧"], np.array([60_000, 2400, 600, 1])
    options = TrainOptions(output_dir="x", char_damping=0, learning_rate=0.01).resolved()
    layout = Layout(words, options, None)
    network = make_network(words, uses, layout, options)
    quicken(network, layout, uses, options)
    rates = dict(zip(network.inputs.row.tolist(), network.inputs.update.tolist(), strict=True))
    for found in ([rates[row] for row in range(4)], network.output_rates):
        np.testing.assert_allclose(found, [0.1, 0.5, 1, 5], rtol=1e-6)
    by_character = [rates[layout.first_rows[character]] for character in "海河鱧"]
    np.testing.assert_allclose(by_character, [31.2**-0.25, 1.2**-0.25, 1], rtol=1e-6)


@pytest.mark.parametrize("char_mode", ["single", "position"])
def test_glyphs_that_are_added_once_give_the_same_model(train, monkeypatch, tmp_path, char_mode):
    once = WordVectors.from_pretrained(train(None, char_mode=char_mode))
    monkeypatch.setattr(objective, "Layout", lambda *arguments, fold: Layout(*arguments))
    each_time = WordVectors.from_pretrained(
        train(None, char_mode=char_mode, output_dir=tmp_path / "out")
    )
    words = [*once.index_to_key, "醫學", "鱧魚"]
    assert not np.array_equal(once[words], each_time[words])
    np.testing.assert_allclose(once[words], each_time[words], atol=1e-3)


@pytest.mark.parametrize("other", [{"preset": "paper"}, {"init_from": "earlier"}])
def test_only_a_new_model_outside_the_preset_takes_fewer_passes(other):
    def epochs(**options):
        return TrainOptions(output_dir="x", arch="skipgram", **options).resolved().epochs

    assert (epochs(), epochs(**other), epochs(epochs=7)) == (2, 5, 7)


def test_a_small_corpus_gets_five_passes_unless_told_otherwise(train, monkeypatch, tmp_path):
    five, two = (weights(train("skipgram", epochs=epochs)) for epochs in (5, 2))
    assert weights(train("skipgram")) == five != two
    monkeypatch.setattr("glyph_hf.jobs.train._SMALL_CORPUS", 100)
    assert weights(train("skipgram", output_dir=tmp_path / "out")) == two
