"""Reading the published sets of questions, captions, sentences and misspellings."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.storage import read_json

from .lists import Judgement, Typo

_OCR_TUNING_LINES = 2575  # of 3,575, which leaves the last thousand to test on


class SentencePair(NamedTuple):
    sentence1: str
    sentence2: str
    score: float


def _lines(path: Path) -> list[str]:
    return [line for _, line in numbered_lines(path) if line]


def _paragraphs(path: Path) -> list[dict[str, Any]]:
    articles = read_json(path)["data"]
    return [paragraph for article in articles for paragraph in article["paragraphs"]]


def questions(passages: Path, spoken: Path | None = None) -> list[Judgement]:
    """SQuAD's layout. `spoken` has other wordings of some of the questions, to use instead."""
    paragraphs = _paragraphs(passages)
    answers = {}
    for paragraph in paragraphs:
        for question in paragraph["qas"]:
            answers[question["id"]] = paragraph["context"]
    judgements = []
    for paragraph in _paragraphs(spoken) if spoken else paragraphs:
        for question in paragraph["qas"]:
            if question["question"] and question["id"] in answers:
                judgements.append(Judgement(question["question"], answers[question["id"]], 1.0))
    return _with_candidates(judgements, [paragraph["context"] for paragraph in paragraphs])


def captions(queries: Path, candidates: Path, chosen: slice = slice(None)) -> list[Judgement]:
    """CapRetrieval's layout. `chosen` is which of the queries to take."""
    texts = {row["id"]: row["text"] for row in map(json.loads, _lines(candidates))}
    judgements = [
        Judgement(row["query"], texts[positive["id"]], float(positive["score"]))
        for row in map(json.loads, _lines(queries)[chosen])
        for positive in row["positives"]
    ]
    return _with_candidates(judgements, texts.values())


def _with_candidates(judgements: list[Judgement], passages: Iterable[str]) -> list[Judgement]:
    """Adds the passages that answer no query, since a model must rank those too."""
    answers = {judgement.passage for judgement in judgements}
    others = [Judgement("", passage, 0.0) for passage in passages if passage not in answers]
    return judgements + others


def sentence_pairs(path: Path) -> list[SentencePair]:
    rows = (line.split("\t") for line in _lines(path))
    return [SentencePair(first, second, float(score)) for first, second, score in rows]


def parallel_typos(wrong: Path, right: Path) -> list[Typo]:
    """Two files with the same sentences, line for line."""
    return list(map(Typo, _lines(wrong), _lines(right)))


def counted_typos(path: Path) -> list[Typo]:
    """The number of errors, the sentence as written, and as meant."""
    return [Typo(*line.split("\t")[1:3]) for line in _lines(path)]


def spaced_typos(path: Path) -> list[Typo]:
    """The sentence as written and as meant, with a space between characters."""
    return [Typo(*line.replace(" ", "").split("\t")) for line in _lines(path)]


def native_typos(path: Path, tuning: bool = False) -> list[Typo]:
    """CSCD-NS. Its first half is for tuning."""
    typos = [Typo(row["src"], row["tgt"]) for row in json.loads(path.read_bytes())]
    half = len(typos) // 2
    return typos[:half] if tuning else typos[half:]


def ocr_typos(path: Path, tuning: bool = False) -> list[Typo]:
    typos = counted_typos(path)
    return typos[:_OCR_TUNING_LINES] if tuning else typos[_OCR_TUNING_LINES:]
