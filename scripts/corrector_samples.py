"""What the corrector's weights are fitted on: real errors, made-up ones, and right text."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from corrector_text import READINGS, is_kept_back, is_traditional

from glyph_hf.evaluation.lists import Typo
from glyph_hf.evaluation.sets import TUNING_SPLITS
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.jieba_dictionary import general_dictionary
from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, convert, count_exclusive
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.spelling.language.channel import SLIP_POWER
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.spelling.language.symbols import symbol_by_symbol

QUESTIONS = "upstream/zejunwang1/CSTS/LCQMC/dev.txt"  # its odd lines are for tuning
WHOLE_PASSAGES = 130  # of CMRC's; the others are cut into sentences
SENTENCE = re.compile(r"(?<=。)[^。]{15,80}。")
SLIP_COST_WEIGHT = 1.5  # above 1, so that made-up slips keep to the likelier ones
WRONG_WORD_COUNTS = [1, 1, 2]  # one is drawn for each made-up sentence
DOUBLY_WRONG_SHARE = 0.15  # of misspelt words of two characters
CARELESS_SHARE = 0.1  # of traditional lines, which are converted a character at a time
WRONG_IDIOM_SHARE = 0.1  # of the sentences that have an idiom
# The values of `errors` that a kind of text is corrected with, and how much each counts.
TYPED = {"typing": 1.0, "any": 1.0}
SCANNED = {"ocr": 1.0, "any": 0.3}
TYPED_OR_SCANNED = {"typing": 1.0, "any": 1.0, "ocr": 0.3}


class Sample(NamedTuple):
    typos: list[Typo]
    errors: str
    weight: float = 1.0


def samples(data: Path, model: LanguageModel, step: int = 1) -> list[Sample]:
    """The larger sets give one text in `step`.

    The sets of errors are far denser in them than users' text is, so right text of other kinds
    weighs about as much.
    """
    learners = TUNING_SPLITS["sighan2015"].items()[::step]
    learners_mended = unchanged(typo.right for typo in learners)
    law = TUNING_SPLITS["ecspell"].items()
    ocr = TUNING_SPLITS["faspell_ocr"].items()[::step]
    ocr_mended = unchanged(typo.right for typo in ocr[::3])

    passages = list(dict.fromkeys(row.passage for row in TUNING_SPLITS["cmrc2018"].items()))
    sentences = SENTENCE.findall("".join(passages[WHOLE_PASSAGES:]))[::step]
    draws = random.Random(0)
    made_up = [Typo(misspelt(sentence, model, draws), sentence) for sentence in sentences[::2]]
    questions = [line.split("\t")[0] for _, line in numbered_lines(data / QUESTIONS)]

    return [
        *dealt(learners + learners_mended, TYPED, weight=0.5 * step),
        *dealt(law, TYPED, weight=2),
        *dealt(ocr + ocr_mended, SCANNED, weight=0.5 * step),
        *dealt(made_up + unchanged(sentences), TYPED_OR_SCANNED, weight=0.5 * step),
        *dealt(unchanged(passages[:WHOLE_PASSAGES:step]), TYPED_OR_SCANNED, weight=1.5 * step),
        *dealt(unchanged(questions[:: 2 * step]), TYPED_OR_SCANNED, weight=step),
    ]


def unchanged(texts: Iterable[str]) -> list[Typo]:
    return [Typo(text, text) for text in texts]


def dealt(typos: list[Typo], kinds: Mapping[str, float], weight: float) -> Iterator[Sample]:
    """A sample for each kind of error. The texts are dealt out to them in turn."""
    for turn, (errors, share) in enumerate(kinds.items()):
        yield Sample(typos[turn :: len(kinds)], errors, weight * share)


def slip(character: str, model: LanguageModel, draws: random.Random) -> str:
    costs = model.channel.costs(character, "any")
    chances = np.exp(SLIP_POWER * model.log_frequencies(model.points) - SLIP_COST_WEIGHT * costs)
    return draws.choices(model.alphabet, chances.tolist())[0]


def misspelt(sentence: str, model: LanguageModel, draws: random.Random) -> str:
    """With an error in one or two words, now and then in both of a word's characters."""
    words = default_segmenter().words_with_offsets(sentence)
    spans = [range(*span) for word, span in words if HAN_WORD.fullmatch(word)]
    count = min(draws.choice(WRONG_WORD_COUNTS), len(spans))
    characters = list(sentence)
    for span in draws.sample(spans, count):
        doubly_wrong = len(span) == 2 and draws.random() < DOUBLY_WRONG_SHARE
        offsets = list(span) if doubly_wrong else [draws.choice(span)]
        for offset in offsets:
            characters[offset] = slip(sentence[offset], model, draws)
    return "".join(characters)


def glossary(typos: list[Typo]) -> list[str]:
    """A stand-in for a user's: some words of the right text, and many that it never uses."""
    cut = default_segmenter().words
    words = dict.fromkeys(word for typo in typos for word in cut(typo.right))
    chinese = [word for word in words if len(word) > 1 and HAN_WORD.fullmatch(word)]
    # Every long word, and a tenth of the short ones.
    used = [word for number, word in enumerate(chinese) if len(word) > 2 or number % 10 == 0]
    uncommon = list(general_dictionary())[10_000:100_000:40]
    return used + uncommon


def kept_back(data: Path) -> Iterator[str]:
    """The lines that no model learned from."""
    lines = (line for name in READINGS for _, line in numbered_lines(data / name))
    return filter(is_kept_back, lines)


def careless_conversions(data: Path) -> Sample:
    draws = random.Random(0)
    typos = []
    for line in filter(is_traditional, kept_back(data)):
        typos.append(Typo(line, line))
        simplified = convert(line, SIMPLIFIED)
        is_lazy = draws.random() < 0.5
        if draws.random() < CARELESS_SHARE and len(simplified) == len(line):
            wrong = "".join(converted_alone(character, is_lazy) for character in simplified)
            typos.append(Typo(wrong, line))
    return Sample(typos, "any")


def converted_alone(character: str, is_lazy: bool) -> str:
    """A lazy converter leaves a character that is traditional too. Others give its usual form."""
    if is_lazy and not count_exclusive(SIMPLIFIED, character):
        return character
    return convert(character, TRADITIONAL)


def misspelt_idioms(data: Path, model: LanguageModel) -> Sample:
    """Sentences that no model learned from, with a slip in some of their idioms."""
    any_idiom = re.compile("|".join(model.idioms))
    draws = random.Random(0)
    typos = []
    for line in kept_back(data):
        for sentence in line.split("。"):
            characters = list(sentence)
            idiom = any_idiom.search(symbol_by_symbol(sentence))
            if idiom and draws.random() < WRONG_IDIOM_SHARE:
                offset = draws.randrange(idiom.start(), idiom.end())
                characters[offset] = slip(sentence[offset], model, draws)
            typos.append(Typo("".join(characters), sentence))
    return Sample(typos, "any")
