"""Finding listed terms in a batch."""

from itertools import compress

from helpers import FIXTURES

from glyph_hf.spelling.correction.batch import Batch
from glyph_hf.spelling.correction.prose import Prose
from glyph_hf.spelling.correction.terms import Terms
from glyph_hf.spelling.language.language_model import LanguageModel


def test_a_term_that_is_there_is_set_aside_and_a_near_one_is_proposed():
    pieces = list(Prose("simplified", "any").pieces("在澜汐阁喝苓浦汤"))
    batch = Batch(pieces, LanguageModel.load(FIXTURES / "corrector-3"), "any")
    cases, editable = Terms(["澜汐阁", "苓蒲汤"]).find(batch, batch.editable)
    assert [(batch.written(case.start), case.spelling) for case in cases] == [("浦", "蒲")]
    assert "".join(compress(batch.symbols, editable)) == "在喝苓浦汤"
    assert "".join(compress(batch.symbols, batch.editable)) == "在澜汐阁喝苓浦汤"
