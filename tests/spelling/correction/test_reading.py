"""An edit's gain and its chance, against working each out from the whole text."""

import numpy as np
import pytest
from helpers import FIXTURES
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.correction.batch import Batch
from glyph_hf.spelling.correction.candidates import Candidates, Kind
from glyph_hf.spelling.correction.odds import Rivals
from glyph_hf.spelling.correction.prose import Prose
from glyph_hf.spelling.correction.reading import Reading
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.spelling.language.own_ngrams import OwnNgrams

MODEL = LanguageModel.load(FIXTURES / "corrector-3")
CHARACTERS = "我们明天开会"


def batch_of(line):
    text = f"澜汐阁\n{line}。\n苓蒲汤"
    return Batch(list(Prose("simplified", "any").pieces(text)), MODEL, "any")


@given(st.text(CHARACTERS, min_size=1, max_size=9), st.text(CHARACTERS, max_size=2), st.data())
def test_an_edits_gain_is_the_change_in_the_whole_texts_chance(line, meant, data):
    start = data.draw(st.integers(0, len(line) - 1))
    end = data.draw(st.integers(start, min(start + 4, len(line))))
    batch = batch_of(line + "了")
    own = OwnNgrams()
    own.add(batch.symbols.split("\0")[:-1], [0] * 3, batch.points)
    place = np.array([batch.bounds[1] + 1 + start])  # after the pause that opens the line
    edit = Candidates.of(Kind.WRONG, place, end - start, *code_points(meant)[:, None])

    (gain,) = Reading(batch, own, np.zeros(1, int)).gains(edit).model
    edited = batch_of(line[:start] + meant + line[end:] + "了")
    assert gain == pytest.approx(batch.surprises.sum() - edited.surprises.sum(), abs=1e-3)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3), st.floats(-5, 5)), min_size=1))
def test_edits_that_overlap_or_touch_share_one_chance(edits):
    starts, lengths, logs = map(np.array, zip(*edits, strict=True))
    ends = starts + lengths
    are_rivals = (starts[:, None] <= ends) & (starts <= ends[:, None])
    expected = np.exp(logs) / (1 + are_rivals @ np.exp(logs))
    np.testing.assert_allclose(Rivals(starts, ends).chances(logs), expected, rtol=1e-6)
