"""`GlyphVectorStore`, by LangChain's own tests and as a retriever."""

import pytest
from langchain_core.documents import Document
from langchain_tests.integration_tests import VectorStoreIntegrationTests

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.langchain import GlyphVectorStore

TEXTS = ["醫生在醫院工作", "医生在医院工作", "護士照顧病人", "鯉魚在池塘裡"]


class TestStandard(VectorStoreIntegrationTests):
    @pytest.fixture
    def vectorstore(self, bundled):
        return GlyphVectorStore(model=bundled)


def test_retrievers_filters_and_saving(bundled, tmp_path):
    metadatas = [{"ward": ward} for ward in "aabc"]
    store = GlyphVectorStore.from_texts(TEXTS, metadatas=metadatas, model=bundled)

    def found(kind="similarity", **options):
        retriever = store.as_retriever(search_type=kind, search_kwargs=options)
        return [document.page_content for document in retriever.invoke("醫生")]

    assert found(k=1, filter={"ward": ["b", "c"]}) == [TEXTS[2]]
    assert found(filter={"unknown": 1}) == []
    assert set(found("similarity_score_threshold", score_threshold=0.5)) == set(TEXTS[:2])
    assert found("mmr", k=2)[1] in TEXTS[2:]
    store.index.save(tmp_path / "index")
    opened = GlyphVectorStore(index=SearchIndex.load(tmp_path / "index"))
    assert opened.similarity_search("釣魚", 1) == store.similarity_search("釣魚", 1)
    assert opened.delete() is True
    assert len(opened.index) == 0


@pytest.mark.parametrize(
    ("mistake", "name"),
    [
        (lambda store: GlyphVectorStore(store.index), "embedding"),
        (lambda store: GlyphVectorStore(index="folder"), "index"),
        (lambda store: store.add_texts(["醫生"], ids="a"), "ids"),
        (lambda store: store.get_by_ids("a"), "ids"),
        (lambda store: store.similarity_search(["醫生"]), "query"),
        (lambda store: store.similarity_search("醫生", k=-1), "k"),
        (lambda store: store.similarity_search("醫生", score_threshold=2), "score_threshold"),
        (lambda store: store.max_marginal_relevance_search("醫生", fetch_k="9"), "fetch_k"),
        (lambda store: store.max_marginal_relevance_search("醫生", lambda_mult=2), "lambda_mult"),
        (lambda store: store.embeddings.embed_documents("醫生"), "texts"),
        (lambda store: store.embeddings.embed_query(5), "text"),
    ],
)
def test_a_mistake_names_its_argument(small, mistake, name):
    with pytest.raises(GlyphError, match=f"`{name}`"):
        mistake(GlyphVectorStore(model=small))


async def test_documents_need_no_embedding(bundled):
    documents = [Document(TEXTS[0], id="a", metadata={"n": 1}), Document(TEXTS[3])]
    made = GlyphVectorStore.from_documents(documents, model=bundled)
    for store in (made, await GlyphVectorStore.afrom_documents(documents, model=bundled)):
        assert (len(store.index), store.get_by_ids(["a", "b"])) == (2, documents[:1])
