"""An options class checks what Python passes to it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from glyph_hf import GlyphError
from glyph_hf.support.options import Options, as_keywords, option


@dataclass(kw_only=True)
class Example(Options):
    name: str = option("a name", default="x", required=True)
    count: int = option("a count", int, range=(1, 9))
    switch: bool = option("a switch", bool, False)
    files: list[Path] = option("files", Path, many=True)
    mode: str = option("a mode", choices=("one-way", "two-way"))


def test_values_are_converted_to_their_kinds():
    options = Example(name=2, count=np.int64(3), switch=np.True_, files="a", mode="One_Way")
    expected = {"name": "2", "count": 3, "switch": True, "files": [Path("a")], "mode": "one-way"}
    assert as_keywords(options) == expected
    assert Example(**expected) == options


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("name", None),
        ("name", ["x"]),
        ("count", 10),
        ("count", 2.5),
        ("count", True),
        ("switch", "no"),
        ("files", 5),
        ("mode", "other"),
    ],
)
def test_a_wrong_value_is_refused_by_name(name, value):
    with pytest.raises(GlyphError, match=f"`{name}`"):
        Example(**{name: value})
