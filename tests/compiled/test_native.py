"""Machine code that is kept in a file, and loaded without Numba."""

import copy
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import python

from glyph_hf.compiled import native
from glyph_hf.compiled.keys import KeyTable, Tokens

KEYS = """
import sys
from glyph_hf.compiled.keys import Tokens
print(Tokens.of(["醫生"]).keys()[0], "numba" in sys.modules)
"""


@pytest.mark.slow
def test_code_is_compiled_once_and_again_if_it_is_damaged(tmp_path):
    def run():
        return python("-c", KEYS, env={"NUMBA_CACHE_DIR": str(tmp_path)}).stdout.split()

    key = str(Tokens.of(["醫生"]).keys()[0])
    assert [run(), run()] == [[key, "True"], [key, "False"]]
    (code,) = tmp_path.rglob("*.o")
    code.write_bytes(code.read_bytes()[:-40])
    assert run() == [key, "True"]


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_read_only_installation(tmp_path, monkeypatch, has_cache):
    blocked = tmp_path / "file"  # nothing can be made under it, even by root
    blocked.touch()
    folders = [blocked / "package", tmp_path / "cache" if has_cache else blocked / "cache"]
    expected = Tokens.of(["醫生"]).keys()
    monkeypatch.setattr(native, "_code_folders", lambda: folders)
    monkeypatch.setattr(native, "_loaded", {})
    assert Tokens.of(["醫生"]).keys() == expected
    assert len(list(tmp_path.rglob("*.o"))) == has_cache


def test_a_copy_has_its_own_arrays():
    table = KeyTable.of(np.array([5, 7]))
    look_up = copy.deepcopy(native.Kernel("keys.look_up_keys", table))
    table.slots[:] = 0
    values = np.empty(3, np.int64)
    look_up(np.array([7, 9, 5]), values)
    assert values.tolist() == [1, -1, 0]
    with pytest.raises(ValueError, match="contiguous"):
        look_up(np.arange(6)[::2], values)


@pytest.mark.slow
def test_a_first_vector_and_search_import_nothing_slow(bundled):
    code = """
import sys, glyph_hf
glyph_hf.WordVectors.from_pretrained().encode("醫生在医院工作 Wi-Fi")
print(sorted({"numba", "scipy", "rjieba", "torch"} & set(sys.modules)))
glyph_hf.SearchIndex.from_texts(["醫生", "鯉魚"]).search("医院")
print(sorted({"numba", "rjieba", "torch"} & set(sys.modules)))
"""
    python("-c", code)  # which may compile
    assert python("-c", code).stdout == "[]\n[]\n"


def test_the_code_is_compiled_again_when_any_of_its_sources_changes():
    kernels = Path(native.__file__).with_name("kernels").glob("*.py")
    source = "".join(path.read_text(encoding="utf-8") for path in kernels)
    modules = re.findall(r"^from glyph_hf\.(?!compiled)(\S+) import", source, re.MULTILINE)
    assert {f"{name.replace('.', '/')}.py" for name in modules} == set(native._OTHER_SOURCES)
