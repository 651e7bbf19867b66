"""Whatever is in a file, our parsers give a result or our own error."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import GlyphError
from glyph_hf.evaluation.lists import (
    read_analogies,
    read_categories,
    read_pairs,
    read_queries,
    read_typos,
)
from glyph_hf.io.definitions import read_definitions
from glyph_hf.io.pairs import read_training_pairs
from glyph_hf.io.segmented_text import read_sentences
from glyph_hf.io.word_lists import read_entries, read_words
from glyph_hf.vectors.vector_files import read_vector_file

PIECES = [*'\t\n\r ,;:#"[]{}\0\ufeff\u3000１-', "醫生", "nan", "1e99", "9" * 5000, "_", "2 2\n"]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 60),
        st.integers(0, 4),
        st.sampled_from([piece.encode() for piece in PIECES]) | st.binary(max_size=4),
    ),
    max_size=5,
)


def vectors_of(path):
    model = read_vector_file(path)
    return model.lexicon.vocabulary.words, model.words.tolist()


@pytest.mark.parametrize(
    ("read", "clean"),
    [
        (vectors_of, "2 2\nOK~ 1 2\n魚~ 3 4\n"),
        (vectors_of, "OK~ 1 2\n魚 3 4\n"),
        (read_pairs, "OK~,yes,8.5\n魚,鐵~,1\n"),
        (read_analogies, ": family~\n男 女 父 母~\n"),
        (read_sentences, "OK~ !\n醫生 來~\n"),
        (read_sentences, "1\t醫生~" + "\t_" * 8 + "\n"),
        (read_entries, "iPhone~\n阿莫西林~\n"),
        (read_entries, '["iPhone", "魚"]~\n'),
        (read_training_pairs, "query~\tanswer\n誰？\t醫生。~\n"),
        (read_definitions, "# CC-CEDICT~\n醫生 医生 [yi1 sheng1] /doctor/~\n"),
        (read_typos, "醫聲~\t醫生\n"),
    ],
)
def test_padding_and_a_code_fence_change_nothing(tmp_path, read, clean):
    def result(text):
        (tmp_path / "a.txt").write_text(text, encoding="utf-8")
        return read(tmp_path / "a.txt")

    plain = clean.replace("~", "")
    forms = (
        clean.replace("~", "\0"),
        clean.replace("~", "\0" * 30),
        plain + "```",
        f"```txt\n{plain}```\n",
    )
    assert list(map(result, forms)) == [result(plain)] * len(forms)


CLEAN_FILES = [
    (read_vector_file, "2 2\n醫生 1 2\n魚 3 4\n"),
    (read_vector_file, "2 1\n醫生 \0\0\0?\n魚 \0\0\0@\n"),
    (read_pairs, "醫生,護士,8.5\n魚,鐵,1\n"),
    (read_analogies, ": family\n男 女 父 母\n"),
    (read_categories, "魚\t動物\n鐵\t金屬\n"),
    (read_sentences, "# a\n1\t醫生" + "\t_" * 8 + "\n2\t來" + "\t_" * 8 + "\n"),
    (read_entries, "阿莫西林\t12\n台北市 中正區\t3\n"),
    (read_training_pairs, "問題\t答案\n誰？\t醫生。\n"),
    (read_training_pairs, '{"query": "誰", "pos": ["醫生"], "neg": []}\n'),
    (read_entries, '[\n"醫生",\n"魚"]'),
    (read_entries, "name\tcount\n醫生\t1\n魚\t2\nTotal\t3\n"),
    (read_definitions, "# CC-CEDICT\n醫生 医生 [yi1 sheng1] /doctor/\n"),
    (read_definitions, "醫生,治病的人\n魚,水裡的動物\n"),
    (read_queries, "誰治病\t醫生治病\t2\n"),
    (read_typos, "醫聲\t醫生\n"),
    (read_words, "卡拉OK 3 n\nC++\n"),
]


@pytest.mark.parametrize(("read", "clean"), CLEAN_FILES)
def test_a_clean_file_is_read(tmp_path, read, clean):
    (tmp_path / "clean").write_bytes(clean.encode())
    assert read(tmp_path / "clean")


@pytest.mark.slow
@pytest.mark.parametrize(("read", "clean"), CLEAN_FILES)
@given(edits=EDITS)
def test_a_mangled_file(tmp_path_factory, read, clean, edits):
    content = bytearray(clean.encode())
    for start, length, piece in edits:
        content[start : start + length] = piece
    path = tmp_path_factory.getbasetemp() / "mangled"
    path.write_bytes(content)
    with contextlib.suppress(GlyphError):
        assert read(path)
