"""Whatever string is given to a public function, it gives a result or our own error."""

import contextlib
import warnings

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

import glyph_hf
from glyph_hf import Corrector, GlyphError, SearchIndex, WordVectors
from glyph_hf.langchain import GlyphEmbeddings, GlyphVectorStore
from glyph_hf.models.errors import UnknownWordError
from glyph_hf.sklearn import GlyphVectorizer

PIECES = [*" \t\n\r\0\u3000\u200b\ufeff\u0301\ufe0f\ud800𠮷😀。-.1１十İﷺ", "醫生", "xian", "鱧"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=6).map("".join)
LONG = [*(piece * 20_000 for piece in "醫a1一"), "a" + "\u0301" * 20_000]


def encoded(tools, text):
    inputs = tools["tokenizer"]([text, "醫生"], padding=True, return_tensors="pt")
    return tools["network"](**inputs).pooler_output.detach().numpy()


CALLS = {
    "vector": lambda t, text: t["vectors"][text],
    "contains": lambda t, text: text in t["vectors"],
    "get_index": lambda t, text: t["vectors"].get_index(text, -1),
    "most_similar": lambda t, text: t["vectors"].most_similar(text),
    "similarity": lambda t, text: np.array(t["vectors"].similarity(text, "醫生")),
    "n_similarity": lambda t, text: np.array(t["vectors"].n_similarity([text], ["醫生"])),
    "doesnt_match": lambda t, text: t["vectors"].doesnt_match([text, "醫生", "鯉魚"]),
    "encode": lambda t, text: t["vectors"].encode([text, [text]], normalize=True),
    "suggest": lambda t, text: t["vectors"].suggest(text),
    "suggest in context": lambda t, text: t["vectors"].suggest("醫聲", text),
    "match": lambda t, text: t["vectors"].suggest(text, words=["醫生", "一段"]),
    "match against": lambda t, text: t["vectors"].suggest("醫聲", words=[text]),
    "search": lambda t, text: t["index"].search(text),
    "where": lambda t, text: t["index"].search("醫生", where={"kind": text}),
    "index": lambda t, text: SearchIndex.from_texts([text, "蝦"], t["vectors"]).search("蝦"),
    "duplicates": lambda t, text: SearchIndex.from_texts(
        [text, text + "的"], t["vectors"]
    ).duplicates(0.9),
    "correct": lambda t, text: t["corrector"].correct(text),
    "correct with terms": lambda t, text: t["corrector"].correct("我因該睡", words=[text]),
    "transform": lambda t, text: GlyphVectorizer(t["vectors"]).transform([text]),
    "embed": lambda t, text: np.array(GlyphEmbeddings(t["vectors"]).embed_query(text)),
    "store": lambda t, text: t["store"].similarity_search(text),
    "transformers": encoded,
}


@pytest.fixture(scope="module")
def tools(model):
    vectors = WordVectors.from_pretrained(model)
    return {
        "vectors": vectors,
        "index": SearchIndex.from_texts(["醫生", "鯉魚"], vectors, metadata=[{"kind": "a"}] * 2),
        "store": GlyphVectorStore.from_texts(["醫生", "鯉魚"], GlyphEmbeddings(vectors)),
        "corrector": Corrector.from_pretrained(),
        "tokenizer": AutoTokenizer.from_pretrained(model),
        "network": AutoModel.from_pretrained(model),
    }


def check(tools, name, text):
    with contextlib.suppress(GlyphError, UnknownWordError), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*no (usable )?word")
        result = CALLS[name](tools, text)
        assert result is not None
        assert not isinstance(result, np.ndarray) or np.isfinite(result).all()


@pytest.mark.parametrize("name", CALLS)
@settings(max_examples=40)
@given(text=TEXTS)
@example(text="")
@example(text=" ")
def test_a_short_odd_text(tools, name, text):
    check(tools, name, text)


@pytest.mark.parametrize("name", CALLS)
def test_a_very_long_text(tools, name):
    for text in LONG:
        check(tools, name, text)


@pytest.mark.parametrize("text", ["", " \n", "😀\u0301\ud800"], ids=ascii)
@pytest.mark.parametrize("job", ["train", "adapt", "train_corrector"])
def test_a_corpus_of_odd_texts_is_refused(job, text, tmp_path):
    with pytest.raises(GlyphError):
        getattr(glyph_hf, job)(texts=[text] * 3, output_dir=tmp_path)
