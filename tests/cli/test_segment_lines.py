"""`segment`, with each kind of model."""

import io

import pytest


@pytest.mark.parametrize("kind", ["default", "segmenter", "model"])
def test_segment_gives_a_line_for_each_line(cli, request, monkeypatch, kind):
    lines = ["醫生醫院", "", "iPhone 15，ＡＢＣ😀𩸙\u200b", " ", "魚" * 2000]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\r\n".join(lines).encode())))
    options = [] if kind == "default" else ["--model", request.getfixturevalue(kind)]
    output = cli("segment", *options)[1].removesuffix("\n").split("\n")
    assert output[0] == "醫生 醫院"
    assert [line.replace(" ", "") for line in output] == [line.replace(" ", "") for line in lines]
