"""The bundled model as a stock sentence-transformers one, on real text."""

from pathlib import Path

import numpy as np
import pytest
from helpers import (
    real_lines,
)

import glyph_hf
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.support.linear_algebra import unit


def folder_size(folder):
    return sum(path.stat().st_size for path in folder.iterdir() if path.is_file())


@pytest.mark.slow
def test_the_stock_export_agrees_on_raw_text(bundled, tmp_path):
    from sentence_transformers import SentenceTransformer

    texts = real_lines("taiwan-md", 300) + real_lines("drcd", 100)
    texts += [dictionary_key(text) for text in texts]
    bundled.export(tmp_path, "sentence-transformers")
    found = SentenceTransformer(str(tmp_path)).encode(texts)
    assert found.dtype == np.float32
    assert (unit(found) * bundled.encode(texts, normalize=True)).sum(1).mean() > 0.98
    in_float32 = 4 * folder_size(Path(glyph_hf.bundled_model()))  # it is stored in int8
    assert folder_size(tmp_path) <= in_float32
