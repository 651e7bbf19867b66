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

ERRORS_OF_TASK = {"faspell_ocr": "ocr", "sighan2015": "typing", "ecspell": "typing"}
VECTORS = WordVectors.from_pretrained()
LEXICON = open_model(VECTORS).lexicon
PROHIBITIVE_COST = 50

Suggest = Callable[[str, str], list[str]]  # from a word and its context to words, the best first


@cache
def cases(task: str) -> list[Misspelling]:
    return misspellings(SETS[task].items(), LEXICON)


def cell(task: str, suggest: Suggest) -> str:
    """How often the right word comes first, and how often among the first five."""
    ranks = suggestion_ranks(suggest, cases(task), LEXICON)
    return f"{np.mean(ranks == 1):.3f} / {np.mean(ranks <= 5):.3f}".replace("0.", ".")


def ours(errors: str) -> Suggest:
    def suggest(word: str, context: str) -> list[str]:
        return [suggested for suggested, _ in VECTORS.suggest(word, context, errors)]

    return suggest


def rapidfuzz() -> Suggest:
    """In one script, among words of the same length, and the commonest first on a tie."""
    folded_by_length: dict[int, dict[str, str]] = {}
    for word in VECTORS:
        folded_by_length.setdefault(len(word), {})[word] = LEXICON.fold(word)

    def suggest(word: str, context: str) -> list[str]:
        choices = folded_by_length[len(word)]
        nearest = process.extract(LEXICON.fold(word), choices, scorer=Levenshtein.distance)
        return [suggested for _, _, suggested in nearest]

    return suggest


def quality() -> None:
    usual = ERROR_MODELS["any"]
    every_sound_unlike = (usual.by_sound[-1],) * len(usual.by_sound)
    variants = {
        "suggest": usual,
        "without context": usual._replace(context=0),
        "without shape": usual._replace(same_shape=PROHIBITIVE_COST, sound_shape=0),
        "without sound": usual._replace(by_sound=every_sound_unlike),
    }
    tasks = list(ERRORS_OF_TASK)
    rows = [["with the kind of error", *(cell(task, ours(ERRORS_OF_TASK[task])) for task in tasks)]]
    for name, errors in variants.items():
        with mock.patch.dict(ERROR_MODELS, any=errors):
            rows.append([name, *(cell(task, ours("any")) for task in tasks)])
    rows.append(["rapidfuzz, then frequency", *(cell(task, rapidfuzz()) for task in tasks)])
    print_table(["First / in five", *(f"{task} ({len(cases(task))})" for task in tasks)], rows)


def speed() -> None:
    asked = [case for task in ERRORS_OF_TASK for case in cases(task)[:100]]

    def median_milliseconds(suggest: Suggest) -> float:
        times = [seconds(partial(suggest, case.wrong, case.context)) for case in asked]
        return 1000 * float(np.median(times))

    VECTORS.suggest("醫聲", "醫院")  # the first call builds the index
    row = [median_milliseconds(ours("any")), median_milliseconds(rapidfuzz())]
    print_table(["Median ms", "rapidfuzz's"], [row])


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (quality, speed)})
