"""Each command imports only what it needs."""

import pytest
from helpers import python

from glyph_hf import WordVectors
from glyph_hf.cli.parsing import COMMANDS


def test_using_a_model_imports_nothing_heavy(model):
    code = f"""
import sys, glyph_hf.cli
assert glyph_hf.cli.main(["similar", "鱧魚", "--model", {str(model)!r}]) == 0
glyph_hf.WordVectors.from_pretrained({str(model)!r}).encode(["醫生在醫院"])
assert not {{"torch", "transformers", "numba", "datasets"}} & set(sys.modules)
"""
    WordVectors.from_pretrained(model).encode(["醫生在醫院"])  # Numba is needed to compile, once
    assert len(python("-c", code).stdout.splitlines()) == 10


@pytest.mark.slow
def test_training_on_the_cpu_imports_neither_torch_nor_transformers(tmp_path):
    code = f"""
import sys, glyph_hf
glyph_hf.train(output_dir={str(tmp_path)!r}, epochs=1, backend="cpu")
assert not {{"torch", "transformers"}} & set(sys.modules)
"""
    python("-c", code, env={"GLYPH_HF_CACHE": str(tmp_path.with_name("empty-cache"))})
    assert WordVectors.from_pretrained(tmp_path)["鱧"].any()


def test_help_imports_no_other_command_and_not_even_numpy():
    code = """
import contextlib, sys, glyph_hf.cli
for arguments in ["--help"], ["similar", "--help"]:
    with contextlib.suppress(SystemExit):
        glyph_hf.cli.main(arguments)
print(*sys.modules, file=sys.stderr)
"""
    modules = python("-c", code).stderr.split()
    assert [name for name in COMMANDS if f"glyph_hf.cli.{name}" in modules] == ["similar"]
    assert "numpy" not in modules
