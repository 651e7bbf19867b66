"""The command's input and output, in any locale and at any length."""

import sys

import pytest
from helpers import (
    TOPICS,
    python,
)


def test_output_is_utf_8_whatever_the_system_prefers(model):
    command = ["-m", "glyph_hf", "similar", "醫生", "--format", "tsv", "--model", model]
    assert python(*command, env={"PYTHONIOENCODING": "cp1252"}).stdout.startswith("醫生\t")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no ASCII locale")
def test_arguments_that_the_locale_garbles_are_refused():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = python("-m", "glyph_hf", "similar", "醫生", env=ascii_only, check=False)
    assert (done.returncode, "PYTHONUTF8=1" in done.stderr) == (2, True)


@pytest.mark.slow
def test_segment_holds_little_of_a_long_line():
    code = """
import sys, tracemalloc
from glyph_hf.cli import main
tracemalloc.start()
main(["segment"])
print(tracemalloc.get_traced_memory()[1], file=sys.stderr)
"""
    done = python("-c", code, input="，".join(TOPICS[0] * 60_000))
    assert len(done.stdout.split()) == 2 * 7 * 60_000 - 1
    assert int(done.stderr) < 60e6
