"""A corrector's folder."""

import json
import shutil

import numpy as np
import pytest
from helpers import FIXTURES
from spelling.sentences import LINES
from spelling.small_corrector import stored_outputs

from glyph_hf import Corrector, GlyphError


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("corrector-*")), ids=lambda p: p.name)
def test_a_stored_corrector_gives_what_it_gave(folder):
    expected = json.loads((folder / "expected.json").read_text())
    found = stored_outputs(folder)
    np.testing.assert_allclose(found["numbers"], expected["numbers"], rtol=1e-4, atol=1e-5)
    assert found["words"] == expected["words"]
    assert Corrector.from_pretrained(folder).correct(LINES[0]).text == LINES[0]


def test_a_damaged_folder_is_named(tmp_path):
    path = shutil.copytree(FIXTURES / "corrector-3", tmp_path / "copy") / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(GlyphError, match="truncated or damaged"):
        Corrector.from_pretrained(path.parent)
