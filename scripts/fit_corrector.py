"""Fits the weights in glyph_hf/correction/sentences/weights.json, by maximum likelihood.

    python scripts/fit_corrector.py --data ../shared/data [JUDGE...]

It reads the tuning splits alone, and text with errors that it makes itself. The tuning split of
ECSpell is about law, so the n-grams are counted again without the laws: users' fields are new to
the corrector too.
"""

import argparse
import os
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from build_bundled_corrector import is_traditional, ngram_model
from corrector_text import READINGS, is_kept_back, ngram_lines
from scipy import optimize, sparse

from glyph_hf.evaluation.lists import Typo
from glyph_hf.evaluation.sets import TUNING_SPLITS
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.jieba_dictionary import general_dictionary
from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, convert, marks_of
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.models.storage import write_json
from glyph_hf.spelling.correction import judging, odds
from glyph_hf.spelling.correction.batch import Batch
from glyph_hf.spelling.correction.channel import SLIP_POWER
from glyph_hf.spelling.correction.conversion_slips import Forms
from glyph_hf.spelling.correction.edits import Proposal
from glyph_hf.spelling.correction.prose import Prose, batches
from glyph_hf.spelling.correction.terms import Idioms, Terms, with_opinions
from glyph_hf.spelling.language.language_model import LanguageModel, open_language_model
from glyph_hf.spelling.language.symbols import symbol_by_symbol

MASKED_LM = "google-bert/bert-base-chinese"
QUESTIONS = "upstream/zejunwang1/CSTS/LCQMC/dev.txt"  # its odd lines are for tuning
LAWS = "general/prc-laws.txt.xz"
# The terms' and the masked model's weights depend on the network's.
JUDGES = "network", "ngrams", "terms", "idioms", "conversion", "masked_lm"
SMALL_CORPUS = 25  # n-grams alone are fitted on one line in so many, as a user might bring
CARELESS_SHARE = 0.1  # of traditional lines, which are converted a character at a time
Weighed = Callable[[Batch], Iterable[tuple[Proposal, dict[str, Any]]]]


class Sample(NamedTuple):
    typos: list[Typo]
    errors: str
    weight: float = 1.0


class Case(NamedTuple):
    """One piece's candidates."""

    evidence: list[dict[str, Any]]
    right: list[bool]
    rivalry: np.ndarray
    length: int
    weight: float


def slip(character: str, model: LanguageModel, draws: random.Random) -> str:
    costs = model.channel.costs(character, "any")
    chances = np.exp(SLIP_POWER * model.log_frequencies(model.points) - 1.5 * costs)
    return draws.choices(model.alphabet, chances.tolist())[0]


def misspelt(sentence: str, model: LanguageModel, draws: random.Random) -> str:
    """With an error in one or two words, now and then in both of a word's characters."""
    words = [
        w for w in default_segmenter().words_with_offsets(sentence) if HAN_WORD.fullmatch(w[0])
    ]
    characters = list(sentence)
    for _, span in draws.sample(words, min(draws.choice([1, 1, 2]), len(words))):
        places = range(*span)
        for at in places if len(places) == 2 and draws.random() < 0.15 else [draws.choice(places)]:
            characters[at] = slip(sentence[at], model, draws)
    return "".join(characters)


def samples(data: Path, model: LanguageModel, step: int = 1) -> list[Sample]:
    """One in `step` of the larger sets. The sets of errors are far denser in them than users' text
    is, so right text of other kinds weighs about as much.
    """
    learners, law, ocr = (
        TUNING_SPLITS[n].items() for n in ("sighan2015", "ecspell", "faspell_ocr")
    )
    passages = list(dict.fromkeys(j.passage for j in TUNING_SPLITS["cmrc2018"].items()))
    sentences = re.findall(r"(?<=。)[^。]{15,80}。", "".join(passages[130:]))[::step]
    draws = random.Random(0)
    made = [Typo(misspelt(sentence, model, draws), sentence) for sentence in sentences[::2]]
    questions = [line.split("\t")[0] for _, line in numbered_lines(data / QUESTIONS)][:: 2 * step]

    def right(texts: Iterable[str]) -> list[Typo]:
        return [Typo(text, text) for text in texts]

    learners, ocr = learners[::step], ocr[::step]
    typed, scanned, both = (
        {"typing": 1, "any": 1},
        {"ocr": 1, "any": 0.3},
        {"typing": 1, "any": 1, "ocr": 0.3},
    )
    sets: list[tuple[list[Typo], Mapping[str, float], float]] = [
        (learners + right(typo.right for typo in learners), typed, 0.5 * step),
        (law, typed, 2),
        (ocr + right(typo.right for typo in ocr[::3]), scanned, 0.5 * step),
        (made + right(sentences), both, 0.5 * step),
        (right(passages[:130:step]), both, 1.5 * step),
        (right(questions), both, step),
    ]
    return [
        Sample(typos[turn :: len(kinds)], errors, weight * share)
        for typos, kinds, weight in sets
        for turn, (errors, share) in enumerate(kinds.items())
    ]


def cases(model: LanguageModel, sample: Sample, weighed: Weighed) -> Iterator[Case]:
    pieces = (
        (number, piece)
        for number, typo in enumerate(sample.typos)
        for piece in Prose(SIMPLIFIED, sample.errors).pieces(typo.wrong)
    )
    for numbered in batches(pieces, large=True):
        batch = Batch([piece for _, piece in numbered], model, sample.errors)
        by_piece: list[list[tuple[Proposal, dict[str, Any]]]] = [[] for _ in numbered]
        for edit, evidence in weighed(batch):
            by_piece[batch.owners[edit.start]].append((edit, evidence))
        for (number, piece), own, length in zip(
            numbered, by_piece, np.diff(batch.bounds), strict=True
        ):
            if own:
                meant = sample.typos[number].right[piece.start :]
                right = [is_right(edit, batch, meant) for edit, _ in own]
                starts, sizes = np.transpose([(edit.start, len(edit.symbols)) for edit, _ in own])
                rivalry = odds.rivals(starts, starts + sizes)
                yield Case([e for _, e in own], right, rivalry, length - 1, sample.weight)


def is_right(edit: Proposal, batch: Batch, meant: str) -> bool:
    characters = "".join(meant[at] for at in batch.offsets[edit.start :][: len(edit.symbols)])
    if batch.symbols.startswith(edit.symbols, edit.start):  # a conversion slip
        return characters.replace("臺", "台").replace("裏", "裡") == edit.spelling
    return symbol_by_symbol(characters) == edit.symbols


def fit(found: list[Case]) -> dict[str, float]:
    rows = [row for case in found for row in case.evidence]
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    table = np.array([[row[name] for name in names] for row in rows])
    right = np.concatenate([case.right for case in found])
    sizes = [len(case.right) for case in found]
    weights = np.repeat([case.weight / 1000 for case in found], sizes)
    rivalry = sparse.block_diag([sparse.csr_array(case.rivalry * 1.0) for case in found], "csr")
    varies = table.std(0) > 0
    means, scales = table.mean(0) * varies, np.where(varies, table.std(0), 1)
    table = (table - means) / scales

    def odds_of(values: np.ndarray) -> np.ndarray:
        return np.exp((table @ values).clip(max=odds.MOST_LOG_ODDS))

    def surprise(values: np.ndarray, rates: np.ndarray) -> tuple[float, np.ndarray]:
        own = odds_of(values) * rates
        totals = 1 + rivalry @ own
        chances = (own / totals).clip(1e-12, 1 - 1e-9)
        slopes = weights * np.where(right, -1, chances / (1 - chances))
        loss = -weights @ np.log(np.where(right, chances, 1 - chances))
        return loss, table.T @ (slopes - own * (rivalry @ (slopes / totals)))

    values, rates = -4.0 * ~varies, np.ones(len(table))
    for _ in range(3):  # each text's rate of errors depends on the weights, and they on it
        values = optimize.minimize(surprise, values, (rates,), "L-BFGS-B", jac=True).x
        parts = zip(np.split(odds_of(values), np.cumsum(sizes)[:-1]), found, strict=True)
        rates = np.concatenate([odds.carelessness(o, c.rivalry, c.length) for o, c in parts])
    values /= scales
    values[names.index("always")] -= means @ values
    return dict(zip(names, values.round(3).tolist(), strict=True))


def by_models(batch: Batch, judge: Any = None) -> Iterator[tuple[Proposal, dict[str, Any]]]:
    edits, evidence = (
        judging.masked_evidence(batch, judge) if judge else judging.own_evidence(batch)
    )
    for row, symbols in enumerate(edits.replacements(batch.model.alphabet)):
        yield Proposal(edits.starts[row], symbols, 0), {n: v[row] for n, v in evidence.items()}


def by_terms(terms: Terms, batch: Batch) -> Iterator[tuple[Proposal, dict[str, Any]]]:
    return with_opinions(terms.evidence(batch), judging.judged(batch, None))


def glossary(typos: list[Typo]) -> Terms:
    """A stand-in for a user's: some words of the right text, and many that it never uses."""
    words = dict.fromkeys(w for typo in typos for w in default_segmenter().words(typo.right))
    chinese = [word for word in words if len(word) > 1 and HAN_WORD.fullmatch(word)]
    used = [word for at, word in enumerate(chinese) if len(word) > 2 or at % 10 == 0]
    return Terms(used + list(general_dictionary())[10_000:100_000:40])


def kept_back(data: Path) -> Iterator[str]:
    lines = (line for name in READINGS for _, line in numbered_lines(data / name))
    return filter(is_kept_back, lines)


def careless_conversions(data: Path) -> Sample:
    """One kind of converter gives every character its usual form, and another leaves alone those
    that are traditional characters too.
    """
    draws, typos = random.Random(0), []
    for line in filter(is_traditional, kept_back(data)):
        typos.append(Typo(line, line))
        simplified, lazy = convert(line, SIMPLIFIED), draws.random() < 0.5
        if draws.random() < CARELESS_SHARE and len(simplified) == len(line):
            kept = {c for c in simplified if lazy and not marks_of(SIMPLIFIED, c)}
            wrong = "".join(c if c in kept else convert(c, TRADITIONAL) for c in simplified)
            typos.append(Typo(wrong, line))
    return Sample(typos, "any")


def misspelt_idioms(data: Path, model: LanguageModel) -> Sample:
    """Sentences that no model learned from, with a slip in one of every ten that have an idiom."""
    idiom, draws, typos = re.compile("|".join(model.idioms)), random.Random(0), []
    for sentence in (s for line in kept_back(data) for s in line.split("。")):
        wrong = sentence
        if (found := idiom.search(symbol_by_symbol(sentence))) and draws.random() < 0.1:
            at = draws.randrange(*found.span())
            wrong = sentence[:at] + slip(sentence[at], model, draws) + sentence[at + 1 :]
        typos.append(Typo(wrong, sentence))
    return Sample(typos, "any")


def cases_for(judge: str, data: Path, model: LanguageModel) -> list[Case]:
    if judge == "conversion":
        assert model.forms is not None
        return list(cases(model, careless_conversions(data), Forms(model.forms).evidence))
    if judge == "idioms":
        idioms, found = Idioms(model), [misspelt_idioms(data, model), *samples(data, model)]
        return [case for sample in found for case in cases(model, sample, idioms.evidence)]
    if judge == "terms":
        pairs = ((own, partial(by_terms, glossary(own.typos))) for own in samples(data, model))
        return [case for sample, weighed in pairs for case in cases(model, sample, weighed)]
    weighed: Weighed = by_models
    if judge == "masked_lm":
        from glyph_hf.spelling.correction.masked_lm import MaskedLanguageModel

        weighed = partial(by_models, judge=MaskedLanguageModel(MASKED_LM, model.alphabet))
    found = samples(data, model, 2 if judge == "masked_lm" else 1)
    if judge == "ngrams":
        model = LanguageModel([ngrams_without_laws(data, SMALL_CORPUS)], [1.0])
    return [case for sample in found for case in cases(model, sample, weighed)]


def ngrams_without_laws(data: Path, step: int = 1) -> Any:
    return ngram_model(data, ngram_lines(data, without=LAWS)[::step])


def main(data: Path, judges: list[str]) -> None:
    model = replace(open_language_model(None), ngrams=[ngrams_without_laws(data)])
    for judge in judges:
        odds.WEIGHTS[judge] = fit(cases_for(judge, data, model))
        print(judge, odds.WEIGHTS[judge], flush=True)
        write_json(odds.WEIGHTS_FILE, odds.WEIGHTS, indent=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judges", nargs="*", default=JUDGES, metavar="JUDGE")
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    os.environ.setdefault("GLYPH_HF_DATA_DIR", str(arguments.data / "upstream"))
    main(arguments.data, arguments.judges)
