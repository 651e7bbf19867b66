"""Reading the published sets of questions, captions, sentences and misspellings."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.storage import read_json

from .lists import Judgement, Typo

_OCR_TUNING_LINES = 2575


def _paragraphs(path: Path) -> list[dict[str, Any]]:
    return [p for article in read_json(path)["data"] for p in article["paragraphs"]]


def _lines(path: Path) -> list[str]:
    return [line for _, line in numbered_lines(path) if line]


def questions(passages: Path, spoken: Path | None = None) -> list[Judgement]:
    """SQuAD's layout. `spoken` has other wordings of some of the questions, to use instead."""
    paragraphs = _paragraphs(passages)
    answers = {q["id"]: p["context"] for p in paragraphs for q in p["qas"]}
    asked = [q for p in (_paragraphs(spoken) if spoken else paragraphs) for q in p["qas"]]
    found = [
        Judgement(q["question"], answers[q["id"]], 1.0)
        for q in asked
        if q["question"] and q["id"] in answers
    ]
    return _with_candidates(found, [p["context"] for p in paragraphs])


def _with_candidates(found: list[Judgement], passages: Iterable[str]) -> list[Judgement]:
    used = {judgement.passage for judgement in found}
    return found + [Judgement("", passage, 0.0) for passage in passages if passage not in used]


def captions(queries: Path, candidates: Path, chosen: slice = slice(None)) -> list[Judgement]:
    texts = {row["id"]: row["text"] for row in map(json.loads, _lines(candidates))}
    found = [
        Judgement(row["query"], texts[positive["id"]], float(positive["score"]))
        for row in map(json.loads, _lines(queries)[chosen])
        for positive in row["positives"]
    ]
    return _with_candidates(found, texts.values())


class SentencePair(NamedTuple):
    sentence1: str
    sentence2: str
    score: float


def sentence_pairs(path: Path) -> list[SentencePair]:
    rows = (line.split("\t") for line in _lines(path))
    return [SentencePair(first, second, float(score)) for first, second, score in rows]


def parallel_typos(wrong: Path, right: Path) -> list[Typo]:
    return list(map(Typo, _lines(wrong), _lines(right)))


def counted_typos(path: Path) -> list[Typo]:
    """The number of errors, the sentence as written, and as meant."""
    return [Typo(*line.split("\t")[1:3]) for line in _lines(path)]


def spaced_typos(path: Path) -> list[Typo]:
    """The sentence as written and as meant, with a space between characters."""
    return [Typo(*line.replace(" ", "").split("\t")) for line in _lines(path)]


def ocr_typos(path: Path, tuning: bool = False) -> list[Typo]:
    typos = counted_typos(path)
    return typos[:_OCR_TUNING_LINES] if tuning else typos[_OCR_TUNING_LINES:]
