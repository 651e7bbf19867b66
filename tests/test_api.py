"""Everything the command does, Python does, and says how."""

import inspect
import pickle
import re
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, topic_gap, weights

import glyph_hf
from glyph_hf import Corrector, GlyphError, NameMatcher, SearchIndex, WordVectors
from glyph_hf.langchain import GlyphEmbeddings
from glyph_hf.sklearn import GlyphVectorizer
from glyph_hf.training.architectures import ARCHITECTURES
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.terms import Section

SMALL = {"arch": "skipgram", "dim": 8, "subsample": 0, "threads": 1, "no_evaluation": True}
PUBLIC = [getattr(glyph_hf, name) for name in glyph_hf.__all__]
PUBLIC += [
    getattr(c, n)
    for c in (WordVectors, SearchIndex, Corrector, NameMatcher)
    for n in dir(c)
    if n[0] != "_"
]


@pytest.mark.parametrize("thing", PUBLIC, ids=lambda thing: getattr(thing, "__name__", "property"))
def test_every_public_name_explains_its_arguments_and_result(thing):
    text = inspect.getdoc(thing)
    assert text
    if inspect.isroutine(thing):
        signature = inspect.signature(thing)
        for name in set(signature.parameters) - {"self"}:
            assert re.search(rf"^ +\**{name}: ", text, re.M), name
        assert ("Returns:" in text) == (signature.return_annotation is not None)


def test_texts_come_from_anywhere(corpus, tmp_path):
    lines = corpus.read_text(encoding="utf-8").splitlines()
    glyph_hf.train(corpus=corpus, segmenter="whitespace", output_dir=tmp_path / "file", **SMALL)
    for name, given in {
        "generator": {"texts": (line for line in lines), "segmenter": "whitespace"},
        "column": {"texts": pd.Series([*lines, None]), "segmenter": "whitespace"},
        "words": {"texts": [line.split() for line in lines]},
    }.items():
        glyph_hf.train(**given, output_dir=tmp_path / name, **SMALL)
        assert weights(tmp_path / name) == weights(tmp_path / "file"), name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"corpus": ["醫生在醫院工作"]}, "as `texts`"),
        ({"texts": "醫生"}, "list of texts"),
        ({"texts": pd.DataFrame({"text": ["醫生"]})}, "whole DataFrame"),
        ({"texts": ["醫生 魚"], "min_count": 9}, "lower `min_count`"),
        ({"window": 0}, "`window` must be"),
    ],
)
def test_errors_name_the_python_argument(options, message, tmp_path):
    with pytest.raises(GlyphError, match=message) as caught:
        glyph_hf.train(**options, **SMALL, output_dir=tmp_path / "out")
    assert "--" not in str(caught.value)


def test_encode_refuses_a_whole_table(bundled):
    with pytest.raises(GlyphError, match="column"):
        bundled.encode(pd.DataFrame({"text": ["醫生", "魚"]}))


def test_use_does_not_change_a_fingerprint(model):
    from datasets.fingerprint import Hasher

    vectors = WordVectors.from_pretrained(model)
    before = Hasher.hash(vectors)
    vectors.encode(["醫生鱧"]), vectors.most_similar("医生"), vectors.suggest("醫聲")
    assert Hasher.hash(vectors) == before


def test_a_new_term_is_one_row_and_one_function(train, monkeypatch):
    def parity_term(inputs):
        return Section(2, {character: ord(character) % 2 for character in inputs.characters})

    row = replace(ARCHITECTURES["skipgram+cwe"], input_terms=(parity_term,))
    monkeypatch.setitem(ARCHITECTURES, "skipgram+cwe+parity", row)
    option = next(item for item in fields(TrainOptions) if item.name == "arch")
    monkeypatch.setattr(option, "metadata", {**option.metadata, "choices": tuple(ARCHITECTURES)})
    found, plain = (WordVectors.from_pretrained(train(f"skipgram+cwe{t}")) for t in ("+parity", ""))
    assert topic_gap(found) > 0.2
    assert not np.allclose(found.vectors, plain.vectors)


def test_the_default_recipe_has_a_name(train):
    assert weights(train("glyphvec")) == weights(train(None))
    assert "--arch glyphvec" in (train(None) / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_mypy_checks_the_options(tmp_path):
    from mypy import api

    (tmp_path / "use.py").write_text("import glyph_hf\nglyph_hf.train(dim='9', windw=2)\n")
    config = tmp_path / "mypy.ini"
    config.write_text(
        f"[mypy]\nmypy_path = {ROOT}\nfollow_imports = silent\nno_site_packages = True\n"
        f"ignore_missing_imports = True\ncache_dir = {tmp_path}\n"
    )
    report = api.run(["--config-file", str(config), str(tmp_path / "use.py")])[0]
    assert 'Argument "dim"' in report
    assert 'Unexpected keyword argument "windw"' in report


def test_in_a_scikit_learn_pipeline(model):
    from sklearn.compose import make_column_transformer
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    table = pd.DataFrame({"text": ["醫生手術", "護士", "病人的藥", "鯉魚", "海洋漁船", "池塘的蝦"]})
    steps = make_column_transformer((GlyphVectorizer(model), "text")).set_output(transform="pandas")
    grid = {"columntransformer__glyphvectorizer__normalize": [True, False]}
    search = GridSearchCV(make_pipeline(steps, LinearSVC()), grid, cv=3).fit(
        table, [0] * 3 + [1] * 3
    )
    served = pickle.loads(pickle.dumps(search))
    assert served.predict(pd.DataFrame({"text": ["診所", "鮭魚"]})).tolist() == [0, 1]


def test_in_a_langchain_vector_store(model):
    from langchain_core.vectorstores import InMemoryVectorStore

    store = InMemoryVectorStore.from_texts(["醫生在醫院", "鯉魚在池塘"], GlyphEmbeddings(model))
    assert store.as_retriever(search_kwargs={"k": 1}).invoke("蝦")[0].page_content == "鯉魚在池塘"
