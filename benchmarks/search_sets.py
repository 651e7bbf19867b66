"""The questions and passages on which search is tuned and measured."""

import random
from itertools import islice
from pathlib import Path

from common import DATA, WIDE
from texts import NAMES, RETRIEVAL

from glyph_hf.evaluation.lists import Judgement
from glyph_hf.evaluation.sets import SETS, TUNING_SPLITS
from glyph_hf.io.sources import FileReader

UPSTREAM = DATA / "upstream"
LAWS = DATA / "laws"
MISREAD_SHARE = 0.3  # of a query's characters, in the sets with OCR errors
OFF_TOPIC_QUESTIONS = 500
PARAGRAPHS = 500_000
SHORTEST_PARAGRAPH = 40  # characters


def written_rows(name: str) -> list[list[str]]:
    """The cells of one of the files of model-written questions beside this one."""
    written = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return [row.split("\t") for row in written.splitlines()[1:]]


def off_topic_questions(for_tuning: bool = False) -> list[str]:
    """LCQMC's even lines are for tuning, and its odd ones for reporting."""
    pairs = (UPSTREAM / "zejunwang1" / "CSTS" / "LCQMC" / "dev.txt").read_text(encoding="utf-8")
    lines = pairs.splitlines()[0 if for_tuning else 1 :: 2]
    return [line.split("\t")[0] for line in lines[:OFF_TOPIC_QUESTIONS]]


def taipei(name: str = "taipei_questions.tsv") -> list[Judgement]:
    """Everyday questions, with every question of the city's FAQ as a candidate."""
    path = UPSTREAM / "p208p2002" / "taipei-QA-BERT" / "Taipei_QA_new.txt"
    faq = [line.partition(" ")[2] for line in path.read_text(encoding="utf-8").splitlines()]
    judgements = []
    for query, line_numbers in written_rows(name):
        for number in line_numbers.split(","):
            judgements.append(Judgement(query, faq[int(number) - 1], 1.0))
    return judgements + [Judgement("", question, 0.0) for question in faq]


def with_ocr_errors(items: list[Judgement], for_tuning: bool = False) -> list[Judgement]:
    """Some characters of each query are misread, if FASPell shows how."""
    misread: dict[str, list[str]] = {}
    for wrong, right in (TUNING_SPLITS if for_tuning else SETS)["faspell_ocr"].items():
        for written, meant in zip(wrong, right, strict=False):
            if written != meant:
                misread.setdefault(meant, []).append(written)

    def spoiled(query: str) -> str:
        chance = random.Random(query)
        characters = list(query)
        for place, character in enumerate(query):
            if chance.random() < MISREAD_SHARE:
                characters[place] = chance.choice(misread.get(character, [character]))
        return "".join(characters)

    return [item._replace(query=spoiled(item.query)) for item in items]


def without_tuning_queries(items: list[Judgement]) -> list[Judgement]:
    """CapRetrieval's tuning queries lose their answers, so that only their passages stay."""
    tuned = {item.query for item in TUNING_SPLITS["capretrieval"].items()}
    return [item._replace(score=0.0) if item.query in tuned else item for item in items]


def published_sets() -> dict[str, list[Judgement]]:
    """By their names in the tables."""
    return {name: SETS[task].items() for name, task in zip(NAMES, RETRIEVAL, strict=False)}


def wide_paragraphs() -> list[str]:
    """Passages for a large index."""
    lines = (document.text for document in FileReader().source(WIDE).documents())
    return list(islice((line for line in lines if len(line) >= SHORTEST_PARAGRAPH), PARAGRAPHS))
