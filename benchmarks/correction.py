"""`correct` on real errors and on clean paragraphs, with and without BERT."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from common import DATA, WORK, digest, print_table, remembered, run_parts, seconds

import glyph_hf
from glyph_hf import Corrector
from glyph_hf.evaluation.correction_scoring import score_corrections
from glyph_hf.evaluation.lists import Typo
from glyph_hf.evaluation.sets import SETS
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.spelling.correction.corrector import THRESHOLD
from glyph_hf.spelling.correction.edits import Correction, Edit, apply_edits
from glyph_hf.support.inert_text import one_line

BERT = "google-bert/bert-base-chinese"
BUNDLED = "Bundled"
WITH_BERT = "With BERT"
MASKED_LMS = {BUNDLED: None, WITH_BERT: BERT}  # by a table's label
KINDS = {
    "sighan2015": "typing",
    "ecspell": "typing",
    "faspell_ocr": "ocr",
    "lemon_car": "typing",
    "cscd_ns": "typing",
}
CLEAN = {"traditional": ["drcd"], "simplified": ["cmrc2018", "capretrieval"]}
PARAGRAPHS = 1000  # of clean text in each script
LOWEST_THRESHOLD = 0.1
BANDS = [(0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.0)]  # of confidence
FIGURES = {
    "F1": "score",
    "Precision": "sentence_precision",
    "Recall": "sentence_recall",
    "Left alone": "left_alone",
    "Lenient F1": "lenient_f1",
}
# A word is medical if its gloss has one of these.
MEDICAL_GLOSS = re.compile("medicine|medical|anatomy|TCM|pharm|disease|itis|drug|syndrome")
SHOWN_AROUND = 10  # characters on either side of an edit
TIMED_TASKS = ["sighan2015", "ecspell", "faspell_ocr"]
TIMED_WITH_BERT = 300  # sentences
TIMED_ONE_BY_ONE = 100
FIRST_SENTENCE = "我因該早點睡。"
# Remembered edits are worked out again when these folders change.
CODE = [Path(glyph_hf.__file__).parent / part for part in ("spelling", "bundled/corrector")]


@cache
def corrector(masked_lm: str | None) -> Corrector:
    return Corrector.from_pretrained(masked_lm=masked_lm)


def corrected(
    masked_lm: str | None, errors: str, texts: list[str], threshold: float = THRESHOLD
) -> list[Correction]:
    """Worked out once, at the lowest threshold, since a higher one only leaves edits out."""

    def measure() -> list[Any]:
        results = corrector(masked_lm).correct(texts, errors, threshold=LOWEST_THRESHOLD)
        return [result.edits for result in results]

    stored = remembered(f"correction-{digest(masked_lm, errors, texts)}", CODE, measure)
    results = []
    for text, rows in zip(texts, stored, strict=True):
        edits = [Edit(*row) for row in rows]
        results.append(apply_edits(text, [edit for edit in edits if edit.confidence >= threshold]))
    return results


def figures(correct: Callable[[list[str]], list[Correction]], typos: list[Typo]) -> list[float]:
    scores = score_corrections(correct, typos)
    return [scores[name] for name in FIGURES.values()]


def wrong_texts(typos: list[Typo]) -> list[str]:
    return [typo.wrong for typo in typos]


def quality(label: str) -> None:
    masked_lm = MASKED_LMS[label]
    rows = []
    for task, kind in KINDS.items():
        kinds = [kind] if masked_lm else [kind, "any"]
        for errors in kinds:
            correct = partial(corrected, masked_lm, errors)
            rows.append([task, errors, *figures(correct, SETS[task].items())])
    print_table([label, "--errors", *FIGURES], rows)


def confidence(label: str) -> None:
    """Over the five sets: how often edits are right, and what a threshold trades."""
    masked_lm = MASKED_LMS[label]
    confidences, right = judged_edits(masked_lm)
    rows: list[list[Any]] = []
    for low, high in BANDS:
        in_band = (low <= confidences) & (confidences < high)
        means = [float(confidences[in_band].mean()), float(right[in_band].mean())]
        rows.append([f"{low} to {high}", int(in_band.sum()), *means])
    print_table([label, "Edits", "Mean confidence", "Right"], rows)

    rows = []
    for threshold in (0.3, 0.5, 0.7, 0.9):
        correct = partial(corrected, masked_lm, "typing", threshold=threshold)
        rows.append([str(threshold), *figures(correct, SETS["sighan2015"].items())])
    print_table(["sighan2015, by threshold", *FIGURES], rows)


def judged_edits(masked_lm: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of each edit to the five sets, and whether it is right."""
    confidences = []
    right = []
    for task, kind in KINDS.items():
        typos = SETS[task].items()
        results = corrected(masked_lm, kind, wrong_texts(typos), LOWEST_THRESHOLD)
        for typo, result in zip(typos, results, strict=True):
            for edit in result.edits:
                confidences.append(edit.confidence)
                is_in_place = len(edit.replacement) == len(edit.original)  # as all their errors are
                right.append(is_in_place and typo.right.startswith(edit.replacement, edit.start))
    return np.array(confidences), np.array(right)


def clean_paragraphs(script: str) -> list[str]:
    """Wikipedia's, which the corrector never read. CMRC has only 848, so captions fill it up."""
    passages = (row.passage for task in CLEAN[script] for row in SETS[task].items())
    return list(dict.fromkeys(passages))[:PARAGRAPHS]


def in_context(text: str, edit: Edit) -> str:
    before = text[: edit.start][-SHOWN_AROUND:]
    after = text[edit.end :][:SHOWN_AROUND]
    phrase = one_line(f"{before}[{edit.original}>{edit.replacement}]{after}")
    return f"{edit.confidence:.2f} {phrase}\n"


def harm(label: str) -> None:
    """The edits are written to the work folder, to be read."""
    masked_lm = MASKED_LMS[label]
    rows = []
    for script in CLEAN:
        texts = clean_paragraphs(script)
        if masked_lm:
            texts = texts[::10]
        results = corrected(masked_lm, "any", texts)

        lines = []
        for text, result in zip(texts, results, strict=True):
            lines += [in_context(text, edit) for edit in result.edits]
        (WORK / f"edits, {label}, {script}.txt").write_text("".join(lines), encoding="utf-8")

        edits = [edit for result in results for edit in result.edits]
        counts = [sum(edit.confidence >= least for edit in edits) for least in (THRESHOLD, 0.9)]
        untouched = sum(not result.edits for result in results)
        rows.append([script, len(texts), sum(map(len, texts)), *counts, untouched])
    print_table([label, "Paragraphs", "Characters", "Edits", "At 0.9", "Untouched"], rows)


def medical_terms() -> Iterator[str]:
    for _, line in numbered_lines(DATA / "dictionary" / "cedict-glosses.tsv.xz"):
        word, _, gloss = line.split("\t")
        if len(word) > 1 and MEDICAL_GLOSS.search(gloss):
            yield word


def long_words(texts: list[str]) -> list[str]:
    words = {word for text in texts for word in default_segmenter().words(text)}
    return sorted(word for word in words if len(word) > 2 and HAN_WORD.fullmatch(word))


def medicine(label: str) -> None:
    """With a dictionary's terms; and each half of the set with what the other's answers give."""
    masked_lm = MASKED_LMS[label]
    ecspell = SETS["ecspell"].items()
    evens = ecspell[0::2]
    odds = ecspell[1::2]

    by_glossary = []
    by_training = []
    for tested, other_half in [(evens, odds), (odds, evens)]:
        texts = wrong_texts(tested)
        answers = [typo.right for typo in other_half]
        by_glossary += corrector(masked_lm).correct(texts, "typing", long_words(answers))
        folder = glyph_hf.train_corrector(
            texts=answers, output_dir=WORK / "medicine", overwrite=True
        )
        by_training += Corrector.from_pretrained(folder, masked_lm).correct(texts, "typing")

    typos = evens + odds
    terms = list(medical_terms())
    by_dictionary = corrector(masked_lm).correct(wrong_texts(typos), "typing", terms)

    def row(name: str, results: list[Correction]) -> list[Any]:
        return [name, *figures(lambda _: results, typos)]

    rows = [
        row(f"CC-CEDICT's {len(terms):,} medical terms", by_dictionary),
        row("The other half's words of three characters or more", by_glossary),
        row("train-corrector on the other half", by_training),
    ]
    print_table([f"{label}, ecspell", *FIGURES], rows)


def speed_on(task: str, masked_lm: str | None) -> list[Any]:
    texts = wrong_texts(SETS[task].items())
    if masked_lm:
        texts = texts[:TIMED_WITH_BERT]
    fresh = Corrector.from_pretrained(masked_lm=masked_lm)
    fresh.correct(FIRST_SENTENCE)  # builds the tables

    in_one_call = len(texts) / seconds(partial(fresh.correct, texts, KINDS[task]))
    started = time.perf_counter()
    for text in texts[:TIMED_ONE_BY_ONE]:
        fresh.correct(text, KINDS[task])
    one_by_one = TIMED_ONE_BY_ONE / (time.perf_counter() - started)

    mean_length = np.mean(list(map(len, texts)))
    return [task, round(mean_length), round(in_one_call), round(one_by_one)]


def speed(label: str) -> None:
    masked_lm = MASKED_LMS[label]
    rows = [speed_on(task, masked_lm) for task in TIMED_TASKS]
    print_table([label, "Characters each", "Sentences/s", "One call each"], rows)

    command = [sys.executable, "-m", "glyph_hf", "correct", FIRST_SENTENCE]
    if masked_lm:
        command += ["--masked-lm", masked_lm]
    first = seconds(partial(subprocess.run, command, check=True, capture_output=True), repeats=3)
    print(f"A new process corrects its first sentence in {first:.1f} s.\n")


if __name__ == "__main__":
    parts: dict[str, Any] = {}
    for suffix, label in [("", BUNDLED), ("-bert", WITH_BERT)]:
        for part in (quality, confidence, harm, medicine, speed):
            parts[part.__name__ + suffix] = partial(part, label)
    run_parts(__doc__, parts)
