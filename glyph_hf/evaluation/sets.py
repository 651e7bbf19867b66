"""The test sets by name, in either script."""

from collections.abc import Callable
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.hanzi.scripts import convert
from glyph_hf.io.segmented_text import read_sentences
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.files import shipped

from .downloads import fetch
from .lists import Analogy, Member, Pair, read_analogies, read_pairs, word_rows
from .text_sets import (
    captions,
    counted_typos,
    native_typos,
    ocr_typos,
    parallel_typos,
    questions,
    sentence_pairs,
    spaced_typos,
)

TEXT_KINDS = ("queries", "sentence_pairs", "typos")

# Files and folders on GitHub, as `fetch` names them.
_GWE = "ray1007/GWE/data/"
_CWE = "Leonard-Xu/CWE/data/"
_CA8 = "Embedding/Chinese-Word-Vectors/testsets/CA8/"
_DRCD = "DRCKnowledgeTeam/DRCD/DRCD_dev.json"
_CAPTIONS = [
    f"lxucs/CapRetrieval/dataset/CapRetrieval/{name}.jsonl" for name in ("queries", "candidates")
]
_CMRC = "ymcui/cmrc2018/squad-style-data/cmrc2018_{}.json"
_STSB = "zejunwang1/CSTS/Chinese-STS-B/sts-b-{}.txt"
_SIGHAN = "onebula/sighan_raw/pair_data/traditional/{}15_{}.txt"
_ECSPELL = "aopolin-lv/ECSpell/Data/domains_data/{}.test"
_CSCD = "ktlKTL/C-LLM/dataset/train_data/cscd_dev.json"
_OCR = "iqiyi/FASPell/data/ocr_train_3575.txt"

_SHORT_SECTION_NAMES = {"capital-common-countries": "capital", "city-in-state": "city"}
_LABELS = ("section", "category")  # fields that are not Chinese text


class JobQuestion(NamedTuple):
    job1: str
    places1: list[str]
    job2: str
    places2: list[str]


class Sentence(NamedTuple):
    words: list[str]


def _wordsim296(path: Path) -> list[Pair]:
    """The file has 297 pairs, of which one is not Chinese."""
    return [pair for pair in read_pairs(path) if pair.word1 != "OPEC"]


def _analogies(path: Path) -> list[Analogy]:
    return [
        analogy._replace(section=_SHORT_SECTION_NAMES.get(analogy.section, analogy.section))
        for analogy in read_analogies(path)
    ]


def _ca8(*paths: Path) -> list[Analogy]:
    return [
        analogy._replace(section=f"{path.stem}/{analogy.section}")
        for path in paths
        for analogy in read_analogies(path)
    ]


def _job_questions(path: Path) -> list[JobQuestion]:
    """A row has a job and its places, and each ordered pair of rows is a question."""
    rows = [row.cells for row in word_rows(path)]
    return [
        JobQuestion(job1, places1, job2, places2)
        for (job1, *places1), (job2, *places2) in permutations(rows, 2)
    ]


def _shipped_categories() -> list[Member]:
    members = []
    for row in word_rows(shipped("dataset_scripts") / "character_categories.tsv"):
        category, characters = row.cells
        members += [Member(character, category) for character in characters]
    return members


def _sentences(path: Path) -> list[Sentence]:
    return [Sentence(words) for words in read_sentences(path)]


def ud_gsd_file(split: str) -> str:
    return f"UniversalDependencies/UD_Chinese-GSD/zh-ud-{split}.conllu"


class EvaluationSet:
    def __init__(self, kind: str, read: Callable[..., list[Any]], **files: list[str]) -> None:
        """`kind` is pairs, analogies, jobs, categories, sentences, or one of `TEXT_KINDS`.

        `files` are those published in each script. A script that has none is converted by machine.
        """
        self.kind = kind
        self.read = read
        self.files = files

    @property
    def own_script(self) -> str:
        """The script that the set was published in, or the first of two."""
        return next(iter(self.files))

    def items(self, script: str | None = None, download: bool = True) -> list[Any]:
        script = script or self.own_script
        source = script if script in self.files else self.own_script
        paths = [fetch(name, download) for name in self.files[source]]
        items = self.read(*paths)
        if source == script:
            return items
        converted = [_converted(item, script) for item in items]
        if self.kind == "categories":  # two traditional characters may share a simplified one
            return list({member.character: member for member in converted}.values())
        return converted


def _converted(item: Any, script: str) -> Any:
    changes: dict[str, Any] = {}
    for name, value in item._asdict().items():
        if isinstance(value, list):
            changes[name] = [convert(word, script) for word in value]
        elif isinstance(value, str) and name not in _LABELS:
            changes[name] = convert(value, script)
    return item._replace(**changes)


def _sighan_files(split: str) -> list[str]:
    return [_SIGHAN.format(split, "error"), _SIGHAN.format(split, "correct")]


SETS = {
    "wordsim240": EvaluationSet(
        "pairs", read_pairs, traditional=[_GWE + "240_trad.txt"], simplified=[_CWE + "240.txt"]
    ),
    "wordsim296": EvaluationSet(
        "pairs", _wordsim296, traditional=[_GWE + "297_trad.txt"], simplified=[_CWE + "297.txt"]
    ),
    "simlex999": EvaluationSet(
        "pairs", read_pairs, traditional=[_GWE + "SimLex-999_translated.txt"]
    ),
    "analogy": EvaluationSet(
        "analogies",
        _analogies,
        traditional=[_GWE + "analogy_trad.txt"],
        simplified=[_CWE + "analogy.txt"],
    ),
    "job_place": EvaluationSet(
        "jobs", _job_questions, traditional=[_GWE + "job_place_analogy_multi.txt"]
    ),
    "cos960": EvaluationSet("pairs", read_pairs, simplified=["thunlp/COS960/COS960_all.txt"]),
    "ca8": EvaluationSet(
        "analogies", _ca8, simplified=[_CA8 + "morphological.txt", _CA8 + "semantic.txt"]
    ),
    "character_categories": EvaluationSet("categories", _shipped_categories, traditional=[]),
    "ud_gsd": EvaluationSet("sentences", _sentences, traditional=[ud_gsd_file("test")]),
    "cmrc2018": EvaluationSet("queries", questions, simplified=[_CMRC.format("dev")]),
    "drcd": EvaluationSet("queries", questions, traditional=[_DRCD]),
    "odsqa": EvaluationSet(
        "queries", questions, traditional=[_DRCD, "chiahsuan156/ODSQA/ODSQA_spokenq_test-v1.1.json"]
    ),
    "capretrieval": EvaluationSet("queries", captions, simplified=_CAPTIONS),
    "stsb": EvaluationSet("sentence_pairs", sentence_pairs, simplified=[_STSB.format("test")]),
    "sighan2015": EvaluationSet("typos", parallel_typos, traditional=_sighan_files("test")),
    "ecspell": EvaluationSet("typos", counted_typos, simplified=[_ECSPELL.format("med")]),
    "faspell_ocr": EvaluationSet("typos", ocr_typos, simplified=[_OCR]),
    "lemon_car": EvaluationSet(
        "typos", spaced_typos, simplified=["gingasan/lemon/lemon_v2/car.txt"]
    ),
    "cscd_ns": EvaluationSet("typos", native_typos, simplified=[_CSCD]),
}
# The parts of those sets that constants are chosen on.
TUNING_SPLITS = {
    "cmrc2018": EvaluationSet("queries", questions, simplified=[_CMRC.format("trial")]),
    "capretrieval": EvaluationSet(
        "queries", partial(captions, chosen=slice(100)), simplified=_CAPTIONS
    ),
    "stsb": EvaluationSet("sentence_pairs", sentence_pairs, simplified=[_STSB.format("dev")]),
    "sighan2015": EvaluationSet("typos", parallel_typos, traditional=_sighan_files("train")),
    "ecspell": EvaluationSet("typos", counted_typos, simplified=[_ECSPELL.format("law")]),
    "faspell_ocr": EvaluationSet("typos", partial(ocr_typos, tuning=True), simplified=[_OCR]),
    "cscd_ns": EvaluationSet("typos", partial(native_typos, tuning=True), simplified=[_CSCD]),
}
WORD_TASKS = [
    name for name, test_set in SETS.items() if test_set.kind not in ("sentences", *TEXT_KINDS)
]


def named_set(name: str) -> EvaluationSet:
    if name not in SETS:
        raise GlyphError(f"unknown task {name!r}; choose from {', '.join(SETS)}")
    return SETS[name]
