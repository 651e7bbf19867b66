"""`correct` on real errors and on clean paragraphs, with and without BERT."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from common import DATA, WORK, digest, print_table, remembered, run_parts, seconds

import glyph_hf
from glyph_hf import Corrector
from glyph_hf.evaluation.correction_scoring import score_corrections
from glyph_hf.evaluation.sets import SETS
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.spelling.correction.edits import Correction, Edit, applied

BERT = "google-bert/bert-base-chinese"
JUDGES = {"Bundled": None, "With BERT": BERT}
KINDS = {"sighan2015": "typing", "ecspell": "typing", "faspell_ocr": "ocr", "lemon_car": "typing"}
CLEAN = {"traditional": ["drcd"], "simplified": ["cmrc2018", "capretrieval"]}
PARAGRAPHS, LOWEST = 1000, 0.1
BANDS = (0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.0)
HEADER = ["F1", "Precision", "Recall", "Left alone", "Lenient F1"]
CODE = [Path(glyph_hf.__file__).parent / part for part in ("correction", "bundled/corrector")]


@cache
def corrector(masked_lm: str | None) -> Corrector:
    return Corrector.from_pretrained(masked_lm=masked_lm)


def corrected(
    masked_lm: str | None, errors: str, texts: list[str], threshold: float = 0.5
) -> list[Correction]:
    """Worked out once, at the lowest threshold, since a higher one only leaves edits out."""

    def measure() -> list[Any]:
        return [
            result.edits for result in corrector(masked_lm).correct(texts, errors, threshold=LOWEST)
        ]

    found = remembered(f"correction-{digest(masked_lm, errors, texts)}", CODE, measure)
    kept = ([Edit(*edit) for edit in edits if edit[-1] >= threshold] for edits in found)
    return list(map(applied, texts, kept))


def figures(result: dict[str, Any]) -> list[float]:
    names = "score", "sentence_precision", "sentence_recall", "left_alone", "lenient_f1"
    return [result[name] for name in names]


def quality(label: str) -> None:
    rows = [
        [
            task,
            errors,
            *figures(
                score_corrections(partial(corrected, JUDGES[label], errors), SETS[task].items())
            ),
        ]
        for task, kind in KINDS.items()
        for errors in [kind, "any"][: 1 if JUDGES[label] else 2]
    ]
    print_table([label, "--errors", *HEADER], rows)


def confidence(label: str) -> None:
    """Over the four sets: how often edits are right, and what a threshold trades."""
    edits = np.array(
        [
            (edit.confidence, typo.right[edit.start : edit.end] == edit.replacement)
            for task, kind in KINDS.items()
            for typos in [SETS[task].items()]
            for typo, result in zip(
                typos, corrected(JUDGES[label], kind, [t.wrong for t in typos], LOWEST), strict=True
            )
            for edit in result.edits
        ]
    )
    bands = [edits[(low <= edits[:, 0]) & (edits[:, 0] < high)] for low, high in BANDS]
    rows = [
        [f"{low} to {high}", len(band), *band.mean(0).tolist()]
        for (low, high), band in zip(BANDS, bands, strict=True)
    ]
    print_table([label, "Edits", "Mean confidence", "Right"], rows)
    typos = SETS["sighan2015"].items()
    rows = [
        [
            str(least),
            *figures(
                score_corrections(
                    partial(corrected, JUDGES[label], "typing", threshold=least), typos
                )
            ),
        ]
        for least in (0.3, 0.5, 0.7, 0.9)
    ]
    print_table(["sighan2015, by threshold", *HEADER], rows)


def clean_paragraphs(script: str) -> list[str]:
    """Wikipedia's, which the corrector never read. CMRC has only 848, so captions fill it up."""
    passages = (j.passage for task in CLEAN[script] for j in SETS[task].items())
    return list(dict.fromkeys(passages))[:PARAGRAPHS]


def harm(label: str) -> None:
    """The edits are written to the work folder, to be read."""
    rows = []
    for script in CLEAN:
        texts = clean_paragraphs(script)[:: 10 if JUDGES[label] else 1]
        results = corrected(JUDGES[label], "any", texts)
        found = [
            (text, edit)
            for text, result in zip(texts, results, strict=True)
            for edit in result.edits
        ]
        lines = (
            f"{e.confidence:.2f} {text[: e.start][-8:]}[{e.original}>{e.replacement}]"
            f"{text[e.end :][:8]}\n"
            for text, e in found
        )
        (WORK / f"edits, {label}, {script}.txt").write_text("".join(lines), encoding="utf-8")
        counts = [sum(edit.confidence >= least for _, edit in found) for least in (0.5, 0.7, 0.9)]
        rows.append(
            [script, len(texts), sum(map(len, texts)), *counts, sum(not r.edits for r in results)]
        )
    print_table([label, "Paragraphs", "Characters", "Edits", "At 0.7", "At 0.9", "Untouched"], rows)


def medical_terms() -> Iterator[str]:
    for _, line in numbered_lines(DATA / "dictionary" / "cedict-glosses.tsv.xz"):
        word, _, gloss = line.split("\t")
        fields = (
            "medicine",
            "medical",
            "anatomy",
            "TCM",
            "pharm",
            "disease",
            "itis",
            "drug",
            "syndrome",
        )
        if len(word) > 1 and any(field in gloss for field in fields):
            yield word


def medicine(label: str) -> None:
    """With a dictionary's terms; and each half of the set with what the other's answers give."""
    typos, base = SETS["ecspell"].items(), corrector(JUDGES[label])
    halves = typos[::2], typos[1::2]
    glossary, trained = [], []
    for own, other in halves, halves[::-1]:
        texts, known = [typo.wrong for typo in own], [typo.right for typo in other]
        words = {word for text in known for word in default_segmenter().words(text)}
        terms = sorted(word for word in words if len(word) > 2 and HAN_WORD.fullmatch(word))
        glossary += base.correct(texts, "typing", terms)
        folder = glyph_hf.train_corrector(texts=known, output_dir=WORK / "medicine", overwrite=True)
        trained += Corrector.from_pretrained(folder, JUDGES[label]).correct(texts, "typing")
    typos, terms = halves[0] + halves[1], list(medical_terms())
    outputs = {
        f"CC-CEDICT's {len(terms):,} medical terms": base.correct(
            [t.wrong for t in typos], "typing", terms
        ),
        "The other half's words of three characters or more": glossary,
        "train-corrector on the other half": trained,
    }
    rows = [
        [name, *figures(score_corrections(partial(lambda own, _: own, found), typos))]
        for name, found in outputs.items()
    ]
    print_table([f"{label}, ecspell", *HEADER], rows)


def speed(label: str) -> None:
    rows, masked_lm = [], JUDGES[label]
    for task, kind in list(KINDS.items())[:3]:
        fresh, texts = (
            Corrector.from_pretrained(masked_lm=masked_lm),
            [t.wrong for t in SETS[task].items()],
        )
        texts = texts[: 300 if masked_lm else None]
        fresh.correct("我因該早點睡。")
        together = len(texts) / seconds(partial(fresh.correct, texts, kind))
        started = time.perf_counter()
        for text in texts[:100]:
            fresh.correct(text, kind)
        rows.append(
            [
                task,
                round(np.mean(list(map(len, texts)))),
                round(together),
                round(100 / (time.perf_counter() - started)),
            ]
        )
    print_table([label, "Characters each", "Sentences/s", "One call each"], rows)
    command = [
        sys.executable,
        "-m",
        "glyph_hf",
        "correct",
        "我因該早點睡。",
        *["--masked-lm", BERT] * bool(masked_lm),
    ]
    first = seconds(partial(subprocess.run, command, check=True, capture_output=True), 3)
    print(f"A new process corrects its first sentence in {first:.1f} s.\n")


if __name__ == "__main__":
    parts = quality, confidence, harm, medicine, speed
    labels = {"": "Bundled", "-bert": "With BERT"}
    run_parts(
        __doc__,
        {p.__name__ + end: partial(p, label) for end, label in labels.items() for p in parts},
    )
