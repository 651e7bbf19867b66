"""Units, occurrences and cosines against plain Python and NumPy."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from xxhash import xxh32_intdigest

from glyph_hf.compiled.cosines import best_cosines
from glyph_hf.compiled.terms import occurrences, units
from glyph_hf.hanzi.numerals import THOUSANDS_COMMA
from glyph_hf.hanzi.text_terms import FIRST_WORD, UNSPACED, WORD, paired
from glyph_hf.support.linear_algebra import unit
from glyph_hf.support.quantizing import quantize

PIECES = [*"醫生𠮷あ한aZéж𝒂٣²019.,+#_- \n", "000", "10", "😭", "internationalisation", "ж" * 9]
characters = st.sampled_from(PIECES) | st.characters(codec="utf-8")
texts = st.lists(st.lists(characters, max_size=25).map("".join), max_size=4)


def plain_units(text):
    matches = re.finditer(f"{UNSPACED.pattern}|{WORD.pattern}", THOUSANDS_COMMA.sub("", text))
    numerals = dict(zip(map(str, range(11)), "零一二三四五六七八九十", strict=True))
    return [
        ord(word) if UNSPACED.match(word) else FIRST_WORD + (xxh32_intdigest(word.encode()) >> 2)
        for word in (numerals.get(match[0], match[0]) for match in matches)
    ]


@given(texts)
def test_units(batch):
    values, starts = units(batch, str)
    assert [part.tolist() for part in np.split(values, starts[1:])[:-1]] == list(
        map(plain_units, batch)
    )


@given(st.lists(st.text("醫生院a ", max_size=12), max_size=4))
def test_occurrences(batch):
    doctor, born = map(ord, "醫生")
    terms = np.array([born, paired(doctor, born), -paired(1, 1)])
    found_units = units(batch, str)
    sounds = np.where(found_units.values == born, 2, 1)
    expected = []
    for text, its_units in enumerate(map(plain_units, batch)):
        for place, one in enumerate(its_units):
            pair = its_units[place : place + 2]
            holds = [one == born, pair == [doctor, born], len(pair) == 2 and born not in pair]
            expected += [(term, text, place) for term in range(3) if holds[term]]
    assert list(zip(*occurrences(terms, found_units, sounds), strict=True)) == expected


@given(st.integers(0, 99), st.integers(1, 70), st.booleans())
def test_best_cosines(seed, dim, in_int8):
    random = np.random.default_rng(seed)
    table = random.standard_normal((20, dim), np.float32)
    table[0] = 0
    table = quantize(table).codes if in_int8 else table
    vectors = unit(random.standard_normal((3, dim), np.float32))
    has_word = random.random((6, 20)) < 0.1
    cosines = vectors @ unit(table.astype(np.float32)).T
    expected = np.where(has_word, cosines[:, None], -np.inf).max(2)
    found = best_cosines(vectors, table, list(map(np.flatnonzero, has_word)))
    np.testing.assert_allclose(found, expected, atol=1e-5)
