"""`glyph-hf analogy`."""

from glyph_hf import WordVectors


def test_analogy(cli, model):
    vectors = WordVectors.from_pretrained(model)
    [(expected, _)] = vectors.most_similar(["醫院", "老師"], ["醫生"], topn=1)
    assert cli("analogy", "醫生", "醫院", "老師", "--model", model)[1].split()[0] == expected
