"""What the corrector's weights are fitted on: real errors, made-up ones, and right text."""

import json
import random
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from corrector_text import READINGS, is_kept_back, is_traditional
from planted_errors import OTHER_SLIPS, mistyped, with_one_particle

from glyph_hf.evaluation.books import Book, KnownTypo, read_books
from glyph_hf.evaluation.lists import Typo
from glyph_hf.evaluation.sets import TUNING_SPLITS
from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.jieba_dictionary import general_dictionary
from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, convert, count_exclusive
from glyph_hf.io.segmented_text import read_sentences
from glyph_hf.io.text_files import numbered_lines
from glyph_hf.models.normalization import HAN_CHARACTER, HAN_WORD
from glyph_hf.spelling.language.channel import SLIP_POWER
from glyph_hf.spelling.language.language_model import LanguageModel
from glyph_hf.spelling.language.symbols import symbol_by_symbol

QUESTIONS = "upstream/zejunwang1/CSTS/LCQMC/dev.txt"  # its odd lines are for tuning
TRADITIONAL_SENTENCES = "upstream/UniversalDependencies/UD_Chinese-GSD/zh-ud-dev.conllu"
BOOKS = "proofreading/tune"
SENTENCE = re.compile(r"[^。\n]{10,}")
SLIP_COST_WEIGHT = 1.5  # above 1, so that made-up slips keep to the likelier ones
# Model-labelled: the real errors among the corrector's findings that the books' lists lack.
UNLISTED_TYPOS = Path(__file__).with_name("unlisted_typos.tsv")
# The same for CMRC's passages.
PASSAGE_TYPOS = {
    "影向": "影响", "并在在": "并在", "雍有": "拥有", "解剖诗体": "解剖尸体", "已卯": "乙卯",
    "踫撞": "碰撞", "舆轮": "舆论", "纽约巿": "纽约市", "首此": "首次", "分岐": "分歧",
    "嬴得": "赢得", "利欲薰心": "利欲熏心", "公顿": "公吨", "秒种": "秒钟", "像征": "象征",
    "揭路": "揭露", "连合舰队": "联合舰队", "领衍": "领衔",
}  # fmt: skip
PLANTED_RATE = 1 / 500  # errors for each Han character of a book
PLANTED_IMPORTANCE = 0.15  # so that between them they count as a book's own errors do
KNOWN_SHARE = 0.75  # of a book's errors, since it has some that nobody has listed
CARELESS_SHARE = 0.3  # of traditional lines, which are converted back from simplified ones
WRONG_IDIOM_SHARE = 0.1  # of the sentences that have an idiom
# The values of `errors` that a kind of text is corrected with, and how much each counts.
TYPED = {"typing": 1.0, "any": 1.0}
SCANNED = {"ocr": 1.0, "any": 0.3}
TYPED_OR_SCANNED = {"typing": 1.0, "any": 1.0, "ocr": 0.3}


class Sample(NamedTuple):
    typos: list[Typo]
    errors: str
    weight: float = 1.0
    is_book: bool = False
    planted: frozenset[tuple[int, int]] = frozenset()  # a text's number, and a line's
    known_share: float = 1.0
    is_rough: bool = False  # it has missing and swapped characters that nobody marked


def samples(data: Path, step: int = 1) -> list[Sample]:
    """The sets of sentences give one text in `step`.

    They are far denser in errors than users' text is, so right text of other kinds weighs as much.
    """
    learners = TUNING_SPLITS["sighan2015"].items()
    learners_mended = unchanged(typo.right for typo in learners[::2])
    ocr = TUNING_SPLITS["faspell_ocr"].items()
    ocr_mended = unchanged(typo.right for typo in ocr[::3])
    fixes = fixed_lines(data)
    passages = list(dict.fromkeys(row.passage for row in TUNING_SPLITS["cmrc2018"].items()))
    draws = random.Random(0)
    questions = [line.split("\t")[0] for _, line in numbered_lines(data / QUESTIONS)][::2]
    everyday = [convert(typo.right, SIMPLIFIED) for typo in learners]
    sentences = [*everyday[::5], *questions[::20], *(typo.right for typo in fixes)]
    other_kinds = [Typo(mistyped(right, draws, OTHER_SLIPS), right) for right in sentences]
    edited = [*everyday, *SENTENCE.findall("\n".join(passages)), *(typo.right for typo in fixes)]
    particles = [Typo(with_one_particle(right), right) for right in edited]

    rough_sets = [(learners + learners_mended, TYPED, 0.4), (ocr + ocr_mended, SCANNED, 0.5)]
    sets = [
        (TUNING_SPLITS["cscd_ns"].items(), TYPED, 4),  # the most like what users bring
        (TUNING_SPLITS["ecspell"].items(), TYPED, 1.5),
        (fixes + unchanged(typo.right for typo in fixes), TYPED, 1),
        ([carelessly(mended(passage), draws) for passage in passages[::2]], TYPED, 0.3),
        ([Typo(passage, mended(passage)) for passage in passages], TYPED_OR_SCANNED, 4),
        (unchanged(questions), TYPED_OR_SCANNED, 0.7),
        (other_kinds, TYPED, 3.5),
        ([typo for typo in particles if typo.wrong != typo.right], TYPED, 1.2),
    ]
    of_sentences = [
        sample._replace(is_rough=number < len(rough_sets))
        for number, (typos, kinds, weight) in enumerate(rough_sets + sets)
        for sample in dealt(typos[::step], kinds, weight * step)
    ]
    books = list(map(with_unlisted_typos, read_books(data / BOOKS)))
    smallest = min(books, key=lambda book: sum(map(len, book.texts.values())))
    # Without these, a folder's size would stand in for how clean it is.
    folders = [
        (TUNING_SPLITS["cscd_ns"].items()[::3], 0.5),
        (learners[::4], 0.5),
        ([carelessly(smallest.mended(path), draws) for path in list(smallest.texts)[::2]], 0.5),
        ([Typo(mended(passage), mended(passage)) for passage in passages], 3),
        (unchanged(typo.right for typo in TUNING_SPLITS["cscd_ns"].items()), 3),
    ]
    return [
        *of_sentences,
        *(Sample(typos[::step], "any", weight * step, is_book=True) for typos, weight in folders),
        *(with_planted_errors(book, draws) for book in books),
    ]


def carelessly(text: str, draws: random.Random) -> Typo:
    """With an error in about every other sentence."""

    def typed(sentence: re.Match[str]) -> str:
        return mistyped(sentence[0], draws) if draws.random() < 0.5 else sentence[0]

    return Typo(SENTENCE.sub(typed, text), text)


def mended(passage: str) -> str:
    return re.sub("|".join(PASSAGE_TYPOS), lambda typo: PASSAGE_TYPOS[typo[0]], passage)


def with_unlisted_typos(book: Book) -> Book:
    typos = list(book.typos)
    for _, line in numbered_lines(UNLISTED_TYPOS):
        name, path, start, end, meant = line.split("\t")
        if name == book.name:
            written = book.texts[path][int(start) : int(end)]
            typos.append(KnownTypo(path, int(start), written, meant))
    return book._replace(typos=typos)


def fixed_lines(data: Path) -> list[Typo]:
    typos = []
    for _, line in numbered_lines(data / BOOKS / "fixed-lines.jsonl"):
        fix = json.loads(line)
        right = fix["line"]
        end = fix["start"] + len(fix["meant"])
        typos.append(Typo(right[: fix["start"]] + fix["written"] + right[end:], right))
    return typos


def with_planted_errors(book: Book, draws: random.Random) -> Sample:
    """A book's own typos are too few to say how far its other lines can be trusted."""
    typos = []
    planted = set()
    for text_number, (path, text) in enumerate(book.texts.items()):
        lines = text.split("\n")
        for number, line in enumerate(lines):
            if draws.random() < PLANTED_RATE * len(HAN_CHARACTER.findall(line)):
                lines[number] = mistyped(line, draws)
                planted.add((text_number, number))
        typos.append(Typo("\n".join(lines), book.mended(path)))
    return Sample(
        typos, "any", 3, is_book=True, planted=frozenset(planted), known_share=KNOWN_SHARE
    )


def unchanged(texts: Iterable[str]) -> list[Typo]:
    return [Typo(text, text) for text in texts]


def dealt(typos: list[Typo], kinds: Mapping[str, float], weight: float) -> Iterator[Sample]:
    """A sample for each kind of error. The texts are dealt out to them in turn."""
    for turn, (errors, share) in enumerate(kinds.items()):
        yield Sample(typos[turn :: len(kinds)], errors, weight * share)


def slip(character: str, model: LanguageModel, draws: random.Random) -> str:
    costs = model.channel.slips(character, "any").costs
    chances = np.exp(SLIP_POWER * model.log_frequencies(model.points) - SLIP_COST_WEIGHT * costs)
    return draws.choices(model.alphabet, chances.tolist())[0]


def glossary(typos: list[Typo]) -> list[str]:
    """A stand-in for a user's: some words of the right text, and many that it never uses."""
    cut = default_segmenter().words
    words = dict.fromkeys(word for typo in typos for word in cut(typo.right))
    chinese = [word for word in words if len(word) > 1 and HAN_WORD.fullmatch(word)]
    # Every long word, and a tenth of the short ones.
    used = [word for number, word in enumerate(chinese) if len(word) > 2 or number % 10 == 0]
    uncommon = list(general_dictionary())[10_000:100_000:300]
    return used + uncommon


def kept_back(data: Path) -> Iterator[str]:
    """The lines that no model learned from."""
    lines = (line for name in READINGS for _, line in numbered_lines(data / name))
    return filter(is_kept_back, lines)


def careless_conversions(data: Path) -> list[Sample]:
    """Texts that stand alone, and a folder in which few were converted."""
    draws = random.Random(0)
    # Both are right, and a converter cannot know which one the writer chose.
    lines = [line.replace("計畫", "計劃") for line in kept_back(data) if is_traditional(line)]
    sentences = [sentence for line in lines for sentence in SENTENCE.findall(line)]
    # Encyclopedias are full of names that the n-grams never met.
    passages = dict.fromkeys(row.passage for row in TUNING_SPLITS["cmrc2018"].items())
    unfamiliar = [convert(passage, TRADITIONAL) for passage in passages]
    unfamiliar += ["".join(words) for words in read_sentences(data / TRADITIONAL_SENTENCES)]

    def typos(texts: list[str], careless_share: float) -> list[Typo]:
        return [
            Typo(converted_back(text, draws) if draws.random() < careless_share else text, text)
            for text in texts
        ]

    return [
        Sample(typos(lines + sentences, CARELESS_SHARE), "any"),
        Sample(typos(sentences, CARELESS_SHARE / 10), "any", is_book=True),
        Sample(typos(unfamiliar, CARELESS_SHARE / 10), "any", weight=6),
    ]


def converted_back(text: str, draws: random.Random) -> str:
    simplified = convert(text, SIMPLIFIED)
    if len(simplified) != len(text):
        return text
    is_lazy = draws.random() < 0.5
    by_character = "".join(converted_alone(character, is_lazy) for character in simplified)
    return draws.choice([by_character, convert(simplified, TRADITIONAL)])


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
