"""Scoring a corrector on sentences, each of which counts only if it comes out exactly right."""

from collections.abc import Callable, Sequence

import numpy as np

from glyph_hf.spelling.correction.edits import Correction

from . import metrics
from .lists import Typo
from .scoring import Result

Correct = Callable[[list[str]], list[Correction]]


def _ratio(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    return numerators.sum(-1) / np.maximum(denominators.sum(-1), 1)


def _f1(mended: np.ndarray, changed: np.ndarray, faulty: np.ndarray) -> np.ndarray:
    return 2 * _ratio(mended, changed.astype(int) + faulty)


def score_corrections(correct: Correct, typos: Sequence[Typo]) -> Result:
    """`lenient_f1` is pycorrector's: a wrong change to a faulty sentence costs no precision."""
    if not typos:
        raise metrics.TooFewItemsError("no usable item")
    written = np.array([typo.wrong for typo in typos], object)
    meant = np.array([typo.right for typo in typos], object)
    corrected = np.array([correction.text for correction in correct(written.tolist())], object)

    faulty = written != meant
    changed = corrected != written
    mended = faulty & (corrected == meant)
    spoiled = changed & ~faulty
    if faulty.all():  # a set with no right sentences has only its answers to try
        left_alone = np.array([not correction.edits for correction in correct(meant.tolist())])
    else:
        left_alone = ~changed[~faulty]
    return {
        "score": float(_f1(mended, changed, faulty)),
        "interval": metrics.bootstrap(_f1, mended, changed, faulty),
        "sentence_precision": float(_ratio(mended, changed)),
        "sentence_recall": float(_ratio(mended, faulty)),
        "left_alone": float(left_alone.mean()),
        "lenient_f1": float(_f1(mended, mended | spoiled, faulty)),
        "metric": "sentence_f1",
        **metrics.coverage(len(typos)),
    }
