"""Any string gives a sound result. Only a word that is blank, unknown or too long is refused."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

import glyph_hf
from glyph_hf import Corrector, GlyphError, NameMatcher, SearchIndex, find_duplicates
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.langchain import GlyphEmbeddings, GlyphVectorStore
from glyph_hf.sklearn import GlyphVectorizer

pytestmark = pytest.mark.filterwarnings("ignore:.*no (usable )?word")
PIECES = [*" \t\n\r\0\u3000\u200b\ufeff\u0301\ufe0f\ud800𠮷😀。-.1１十İﷺ", "醫生", "xian", "鱧"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=6).map("".join)
LONG = [*(piece * 20_000 for piece in "醫a1一"), "a" + "\u0301" * 20_000]
LONGEST_WORD, LONGEST_QUERY = 64, 1000
normalized = default_segmenter().normalize


def odd_texts(test):
    """Runs a test on short texts that are drawn at random, on blank ones and on very long ones."""
    for text in ["", " ", *LONG]:
        test = example(text=text)(test)
    return settings(max_examples=25)(given(text=TEXTS)(test))


def is_ranked(scores):
    return scores == sorted(scores, reverse=True) and all(0 <= score <= 1 for score in scores)


@pytest.fixture(scope="module")
def index(small):
    return SearchIndex.from_texts(["醫生", "鯉魚"], small, metadata=[{"kind": "sound"}] * 2)


@pytest.fixture(scope="module")
def corrector():
    return Corrector.from_pretrained()


@pytest.fixture(scope="module")
def pooled(model):
    tokenizer, network = AutoTokenizer.from_pretrained(model), AutoModel.from_pretrained(model)
    return lambda texts: (
        network(**tokenizer(texts, padding=True, return_tensors="pt")).pooler_output
    )


@odd_texts
def test_a_word_has_a_vector_or_is_refused_by_every_query(small, text):
    queries = [
        lambda: small.similarity(text, "醫生"),
        lambda: small.n_similarity([text], ["醫生"]),
        lambda: small.most_similar(text)[0][1],
    ]
    assert (small.get_index(text, -1) >= 0) == (text in small)
    if len(normalized(text)) > LONGEST_WORD:
        refusal = GlyphError
    elif not any(map(str.isalnum, normalized(text))):
        refusal = KeyError
    else:
        assert np.isfinite(small[text]).all()
        assert all(abs(query()) <= 1.0001 for query in queries)
        assert small.doesnt_match([text, "醫生", "鯉魚"]) in (text, "醫生", "鯉魚")
        return
    for query in [lambda: small[text], *queries]:
        with pytest.raises(refusal):
            query()


@odd_texts
def test_every_way_to_a_texts_vector_agrees(small, pooled, text):
    vector = small.encode(text, normalize=True)
    assert np.linalg.norm(vector) == pytest.approx(float(vector.any()), abs=1e-4)
    np.testing.assert_allclose(GlyphVectorizer(small).transform([text])[0], vector, atol=1e-6)
    np.testing.assert_allclose(GlyphEmbeddings(small).embed_query(text), vector, atol=1e-6)
    np.testing.assert_allclose(pooled([text, "醫生"])[0].detach(), small.encode(text), atol=1e-3)
    if len(normalized(text)) <= LONGEST_WORD:
        assert np.isfinite(small.encode([[text]])).all()


@odd_texts
def test_suggestions_and_matches(small, text):
    assert small.suggest("醫聲", context=text)
    entries = list(dict.fromkeys(["醫生", "一段", text]))
    assert NameMatcher(entries, model=small).match("醫生").entry == "醫生"
    for words in (None, ["醫生", "一段"]):
        if normalized(text).strip() and len(text) <= LONGEST_QUERY:
            scores = [score for _, score in small.suggest(text, words=words)]
            assert is_ranked(scores)
            assert scores or words is None
        else:
            with pytest.raises(GlyphError, match="`word`"):
                small.suggest(text, words=words)


@odd_texts
def test_searching_and_indexing(small, index, text):
    hits = index.search(text)
    assert is_ranked([hit.score for hit in hits])
    found = GlyphVectorStore(index=index).similarity_search(text)
    assert [document.page_content for document in found] == [hit.text for hit in hits]
    assert index.search("醫生", where={"kind": text}) == []
    assert SearchIndex.from_texts([text, "池塘的蝦"], small).search("池塘的蝦")[0].id == 1


@odd_texts
def test_a_text_is_a_copy_of_itself(text):
    for threshold in (None, 0.9):
        assert find_duplicates([text, "池塘裡的蝦", text], threshold) == [[0, 2]]


@odd_texts
def test_a_correction_is_its_edits_and_no_more(corrector, text):
    result = corrector.correct(text)
    characters = list(text)
    for edit in result.edits:
        characters[edit.start : edit.end] = edit.replacement
    assert result.text == "".join(characters)
    assert corrector.correct("我因該早點睡。", words=[text, "鯉魚"]).text == "我應該早點睡。"


WRONG_CALLS = {
    "most_similar, topn": lambda vectors, index: vectors.most_similar("醫生", topn=-1),
    "most_similar, a number": lambda vectors, index: vectors.most_similar(3),
    "similarity": lambda vectors, index: vectors.similarity("醫生", None),
    "get_vector": lambda vectors, index: vectors.get_vector(b"x"),
    "encode": lambda vectors, index: vectors.encode([3]),
    "suggest, topn": lambda vectors, index: vectors.suggest("醫聲", topn=-1),
    "suggest, a list": lambda vectors, index: vectors.suggest(["醫聲"]),
    "search, topn": lambda vectors, index: index.search("醫生", topn=-1),
    "search, topn as text": lambda vectors, index: index.search("醫生", topn="3"),
    "search, a number": lambda vectors, index: index.search(3),
    "candidates, topn": lambda vectors, _: NameMatcher(["甲"], model=vectors).candidates("甲", -1),
    "match": lambda vectors, index: NameMatcher(["甲"], model=vectors).match(3),
    "find_duplicates": lambda vectors, index: find_duplicates([3]),
    "compare, topn": lambda vectors, index: glyph_hf.compare(vectors, vectors, topn=-1),
}


@pytest.mark.parametrize("name", WRONG_CALLS)
def test_a_wrong_type_or_a_negative_count_is_our_error(small, index, name):
    with pytest.raises(GlyphError, match=r"`\w+`"):
        WRONG_CALLS[name](small, index)


@pytest.mark.parametrize("text", ["", " \n", "😀\u0301\ud800"], ids=ascii)
@pytest.mark.parametrize("job", ["train", "adapt", "train_corrector"])
def test_a_corpus_of_odd_texts_is_refused(job, text, tmp_path):
    with pytest.raises(GlyphError):
        getattr(glyph_hf, job)(texts=[text] * 3, output_dir=tmp_path)
