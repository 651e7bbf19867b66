"""Which spellings are one word, and how a model's words are written in each script.

Three things build on each other. Folding, which travels with a model, finds a row for any spelling.
`word_keys` says which spellings should train one row: 治疗 and 治療, but not 乾 and 幹.
`Spellings` says how to show a row, and whether a spelling that found it is a right one.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from glyph_hf.models.lazy import lazy
from glyph_hf.models.lexicon import Lexicon, Vocabulary
from glyph_hf.models.normalization import HAN_CHARACTER, LazyTable

from .characters import default_segmenter, spelling_tables
from .scripts import (
    SCRIPTS,
    SIMPLIFIED,
    TRADITIONAL,
    VARIANT_WORDS,
    checked_script,
    convert_each,
    count_exclusive,
    opencc,
    other_script,
    script_of,
    variant_spellings,
    written_in,
)

Conversion = Callable[[str, Sequence[str]], list[str]]  # as `written_in`
# Model-written. Each shares a simplified form with another character and differs in meaning, so
# words that differ by one of them keep a row each.
_KEPT_APART = frozenset(
    "乾幹干鐘鍾發髮面麵複復覆曆歷后後里裡鬥斗製制隻只松鬆"
    "穀谷醜丑範范餘余雲云臟髒錶表闆板薑姜鬍胡鬚須颱檯鹹咸鬱郁"
)
# With these, too, the wrong one is a misspelling, though a corpus's few slips may share the row.
# Characters that people do swap, such as 台 and 臺 or 布 and 佈, are in neither list.
NOT_INTERCHANGEABLE = (_KEPT_APART - {"檯"}) | frozenset(
    "征徵系係繫准几丰朴舍捲穫籤划御岳於衝並併齣噹鞦韆鼕嚮闢仆芸"
    "緻矇濛懞閤傢縴澱卜咨蔘剋睏硃瀋筑涂彆颳榦採遊誌崙癥着"
)
_VARIANT_WORD = re.compile("|".join(VARIANT_WORDS))
_WORDS_THAT_TELL_THE_SCRIPT = 5000


def _folded_for_key(character: str) -> str:
    return character if character in _KEPT_APART else default_segmenter().fold(character)


_FOLDING_TO_KEYS = LazyTable(_folded_for_key)


def word_keys(words: Sequence[str], conversion: Conversion = written_in) -> list[str]:
    """Spellings of one word get one key, whatever their script or letter case."""
    return _keys_of_traditional(conversion(TRADITIONAL, words))


def _keys_of_traditional(words: Sequence[str]) -> list[str]:
    if not words:
        return []
    standard = opencc("t2tw").convert("\n".join(words))
    usual = _VARIANT_WORD.sub(lambda match: VARIANT_WORDS[match[0]], standard)
    folded = _FOLDING_TO_KEYS.translate(usual)
    # Alone, 周 and 週 are different words; within one, they are variants.
    pairs = zip(standard.split("\n"), folded.split("\n"), strict=True)
    return [word if HAN_CHARACTER.fullmatch(word) else key for word, key in pairs]


def usual_script(words: Sequence[str], counts: Iterable[int]) -> str:
    """The script of most of a vocabulary's uses. The words come commonest first."""
    totals = Counter[str | None]()
    for word, count in zip(words[:_WORDS_THAT_TELL_THE_SCRIPT], counts, strict=False):
        totals[script_of(word)] += count
    return max(SCRIPTS, key=totals.__getitem__)


def merged_spellings(
    words: Sequence[str], script: str, known: Sequence[str], conversion: Conversion
) -> list[str]:
    """For each of a corpus's words, commonest first, the spelling of the row that it will train.

    That is an earlier model's `known` spelling, or else the commonest one in `script`.
    """
    traditional = conversion(TRADITIONAL, words)
    keys = _keys_of_traditional(traditional)
    in_script = traditional if script == TRADITIONAL else conversion(script, words)

    spelling_of_key: dict[str, str] = {}
    for word, key in zip(known, word_keys(known, conversion), strict=True):
        spelling_of_key.setdefault(key, word)
    for word, key, converted in zip(words, keys, in_script, strict=True):
        if word == converted:
            spelling_of_key.setdefault(key, word)

    # The words that are left occur in no spelling of `script`, so they are converted.
    taken = set(spelling_of_key.values())
    for word, key, converted in zip(words, keys, in_script, strict=True):
        if key in spelling_of_key:
            continue
        # 后里 reads as either script, and a conversion could only spoil it.
        is_foreign = count_exclusive(other_script(script), word) > 0
        spelling = converted if is_foreign and converted not in taken else word
        spelling_of_key[key] = spelling
        taken.add(spelling)

    known_words = set(known)
    pairs = zip(words, keys, strict=True)
    return [word if word in known_words else spelling_of_key[key] for word, key in pairs]


class Spellings:
    """The traditional and the simplified form of each of a model's words."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._vocabulary = lexicon.vocabulary

    @lazy
    def usual_script(self) -> str:
        return usual_script(self._vocabulary.words, self._vocabulary.counts)

    def written(self, row: int, script: str | None) -> str:
        """The word of a row, in a script or as stored. A form that is not stored is converted."""
        word = self._vocabulary.words[row]
        if not script:
            return word
        forms = self._vocabulary.written_forms.get(script, [])
        if row < len(forms):
            return forms[row] or word
        return written_in(script, [word], self.usual_script)[0]

    def of_row(self, row: int) -> list[str]:
        """Every accepted spelling of the word, the usual ones first."""
        forms = [self.written(row, script) for script in SCRIPTS]
        variants = [variant for form in forms for variant in variant_spellings(form)]
        return list(dict.fromkeys(forms + variants))

    def right_in(self, word: str, row: int) -> list[str]:
        """The scripts in which a normalised spelling of a row's word is right.

        台南 is right in both, 以后 only in simplified, and 頭發 in neither.
        """
        return [
            script for script in SCRIPTS if _is_variant(word, self.written(row, script), script)
        ]

    def answer_script(
        self, script: str | None, asked: Sequence[str], context: str = ""
    ) -> str | None:
        """The script to answer in: the one named, else the query's, else the model's own.

        None means as stored, since a model that keeps spellings apart has a word for each.
        """
        if script is not None or not self._vocabulary.both_scripts:
            return checked_script(script)
        words = list(map(self._lexicon.segmenter.normalize, asked))
        return (
            script_of("".join(words))
            or self._script_by_spelling(words)
            or script_of(context)
            or self.usual_script
        )

    def _script_by_spelling(self, words: Sequence[str]) -> str | None:
        """The script of the first word that is right in only one, as 以后 is."""
        for word in words:
            row = self._lexicon.find(word)
            scripts = [] if row is None else self.right_in(word, row)
            if len(scripts) == 1:
                return scripts[0]
        return None

    def completed(self) -> Vocabulary:
        """The vocabulary with every word's two forms, ready to be saved."""
        forms = {}
        if self._vocabulary.both_scripts:
            forms = {script: self._forms_to_store(script) for script in SCRIPTS}
        return replace(self._vocabulary, written_forms=forms)

    def _forms_to_store(self, script: str) -> list[str]:
        """A form that is the same as its word is stored as ""."""
        stored = self._vocabulary.written_forms.get(script, [])
        new_words = self._vocabulary.words[len(stored) :]
        pairs = zip(new_words, written_in(script, new_words, self.usual_script), strict=True)
        return stored + ["" if form == word else form for word, form in pairs]


def _is_variant(word: str, form: str, script: str) -> bool:
    """Whether a spelling is as right as a word's usual form in a script, as 台灣 and 裏面 are."""
    word = word.casefold()
    form = form.casefold()
    if word == form:
        return True
    if len(word) != len(form) or count_exclusive(other_script(script), word):
        return False
    if script == TRADITIONAL:
        word = opencc("t2tw").convert(word)
        form = opencc("t2tw").convert(form)
    if not _foreign_forms().isdisjoint(set(word) - set(form)):
        return False
    spellings = [word, *variant_spellings(word)]
    return any(_differs_harmlessly(spelling, form) for spelling in spellings)


@cache
def _foreign_forms() -> frozenset[str]:
    """Japanese forms and rare variants, which find a word's row and are not right."""
    forms, _ = spelling_tables()["foreign_forms"]
    return frozenset(forms)


def _differs_harmlessly(spelling: str, form: str) -> bool:
    """Whether the two differ only by characters that people do swap."""
    for pair in zip(spelling, form, strict=False):
        if pair[0] != pair[1] and not NOT_INTERCHANGEABLE.isdisjoint(pair):
            return False
    return True


def with_spellings(lexicon: Lexicon) -> Lexicon:
    """With every word's forms, and an alias for each that folding would miss or misplace."""
    if not lexicon.vocabulary.both_scripts:
        return lexicon
    vocabulary = replace(Spellings(lexicon).completed(), aliases={})
    spelled = Lexicon(vocabulary, lexicon.rules, lexicon.crf)
    vocabulary.aliases = _aliases(spelled)
    return spelled


def _aliases(lexicon: Lexicon) -> dict[str, int]:
    """The right row for each spelling that a lexicon without aliases would not find there."""
    spellings = Spellings(lexicon)
    rows_of_spelling: dict[str, list[int]] = {}
    # Other people's text has often been through OpenCC, so its spellings must find the row too.
    rows = range(len(lexicon.vocabulary.words))
    simplified = convert_each([spellings.written(row, TRADITIONAL) for row in rows], SIMPLIFIED)
    traditional = convert_each(simplified, TRADITIONAL)
    for row in rows:
        for spelling in dict.fromkeys([*spellings.of_row(row), simplified[row], traditional[row]]):
            if spelling not in lexicon.index:
                rows_of_spelling.setdefault(spelling, []).append(row)

    aliases = {}
    for spelling, its_rows in rows_of_spelling.items():
        row = _row_meant(spelling, its_rows, spellings)
        if lexicon.find(spelling) != row:
            aliases[spelling] = row
    return aliases


def _row_meant(spelling: str, rows: list[int], spellings: Spellings) -> int:
    """钟 stands for 鐘 and for 鍾, and belongs to the one that it converts back to."""
    if len(rows) > 1:
        (meant,) = written_in(TRADITIONAL, [spelling], usual=SIMPLIFIED)
        for row in rows:
            if spellings.written(row, TRADITIONAL) == meant:
                return row
    return rows[0]
