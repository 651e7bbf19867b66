"""`suggest` on real errors, beside rapidfuzz, and what shape, sound and context each add."""

from collections.abc import Callable
from functools import cache, partial
from unittest import mock

import numpy as np
from common import print_table, run_parts, seconds
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from glyph_hf import WordVectors
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.text_scoring import Misspelling, misspellings, suggestion_ranks
from glyph_hf.hanzi.confusions import ERROR_MODELS
from glyph_hf.vectors.loading import open_model

KINDS = {"faspell_ocr": "ocr", "sighan2015": "typing", "ecspell": "typing"}
VECTORS = WordVectors.from_pretrained()
LEXICON = open_model(VECTORS).lexicon


@cache
def cases(task: str) -> list[Misspelling]:
    return misspellings(SETS[task].items(), LEXICON)


def cell(task: str, suggest: Callable[[str, str], list[str]]) -> str:
    ranks = suggestion_ranks(suggest, cases(task), LEXICON)
    return f"{np.mean(ranks == 1):.3f} / {np.mean(ranks <= 5):.3f}".replace("0.", ".")


def ours(errors: str) -> Callable[[str, str], list[str]]:
    return lambda word, context: list(dict(VECTORS.suggest(word, context, errors)))


def rapidfuzz() -> Callable[[str, str], list[str]]:
    """In one script, among words of the same length, and the commonest first on a tie."""
    by_length: dict[int, dict[str, str]] = {}
    for word in VECTORS:
        by_length.setdefault(len(word), {})[word] = LEXICON.fold(word)
    return lambda word, _: [
        row[2]
        for row in process.extract(
            LEXICON.fold(word), by_length[len(word)], scorer=Levenshtein.distance
        )
    ]


def quality() -> None:
    usual = ERROR_MODELS["any"]
    variants = {
        "suggest": usual,
        "without context": usual._replace(context=0),
        "without shape": usual._replace(same_shape=50, sound_shape=0),
        "without sound": usual._replace(by_sound=usual.by_sound[-1:] * len(usual.by_sound)),
    }
    rows = [["with the kind of error", *(cell(t, ours(kind)) for t, kind in KINDS.items())]]
    for name, errors in variants.items():
        with mock.patch.dict(ERROR_MODELS, any=errors):
            rows.append([name, *(cell(task, ours("any")) for task in KINDS)])
    rows.append(["rapidfuzz, then frequency", *(cell(task, rapidfuzz()) for task in KINDS)])
    print_table(["First / in five", *(f"{t} ({len(cases(t))})" for t in KINDS)], rows)


def speed() -> None:
    asked = [case for task in KINDS for case in cases(task)[:100]]
    VECTORS.suggest("醫聲", "醫院")
    times = [
        1000 * np.median([seconds(partial(suggest, c.wrong, c.context)) for c in asked])
        for suggest in (ours("any"), rapidfuzz())
    ]
    print_table(["Median ms", "rapidfuzz's"], [list(map(float, times))])


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (quality, speed)})
