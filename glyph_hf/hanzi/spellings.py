"""Which spellings are one word, and how a model's words are written in each script.

Three things build on each other. Folding, which travels with a model, finds a row for any spelling.
`word_keys` says which spellings should train one row: 治疗 and 治療, but not 乾 and 幹.
`Spellings` says how to show a row, and whether a spelling that found it is a right one.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from glyph_hf.models.lazy import lazy
from glyph_hf.models.lexicon import Lexicon, Vocabulary
from glyph_hf.models.normalization import HAN_CHARACTER, LazyTable

from .characters import default_segmenter
from .scripts import (
    SCRIPTS,
    SIMPLIFIED,
    TRADITIONAL,
    VARIANT_WORDS,
    checked_script,
    convert,
    marks_of,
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
NOT_INTERCHANGEABLE = _KEPT_APART - {"檯"} | frozenset(
    "征徵系係繫准几丰朴舍捲穫籤划御岳於衝並併齣噹鞦韆鼕嚮闢仆芸"
    "緻矇濛懞閤傢縴澱卜咨蔘剋睏硃瀋筑涂彆颳榦採遊誌崙癥着"
)
_FOLDING_TO_KEYS = LazyTable(lambda c: c if c in _KEPT_APART else default_segmenter().fold(c))
_VARIANT_WORD = re.compile("|".join(VARIANT_WORDS))
_WORDS_THAT_TELL_THE_SCRIPT = 5000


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
    converted_words = traditional if script == TRADITIONAL else conversion(script, words)
    names = dict(zip(reversed(word_keys(known, conversion)), reversed(known), strict=True))
    for word, key, converted in zip(words, keys, converted_words, strict=True):
        if word == converted:
            names.setdefault(key, word)
    taken = set(names.values())
    for word, key, converted in zip(words, keys, converted_words, strict=True):
        if key not in names:
            # 后里 reads as either script, and a conversion could only spoil it.
            foreign = marks_of(other_script(script), word)
            names[key] = converted if foreign and converted not in taken else word
            taken.add(names[key])
    kept = set(known)
    return [word if word in kept else names[key] for word, key in zip(words, keys, strict=True)]


class Spellings:
    """The traditional and the simplified form of each of a model's words."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._vocabulary = lexicon, lexicon.vocabulary

    @lazy
    def usual_script(self) -> str:
        return usual_script(self._vocabulary.words, self._vocabulary.counts)

    def written(self, row: int, script: str | None) -> str:
        """The word of a row, in a script or as stored. Older folders hold no forms to look up."""
        word, forms = self._vocabulary.words[row], self._vocabulary.written_forms.get(script or "")
        if forms and row < len(forms):
            return forms[row] or word
        return written_in(script, [word], self.usual_script)[0] if script else word

    def of_row(self, row: int) -> list[str]:
        """Every accepted spelling of the word, the usual ones first."""
        forms = [self.written(row, script) for script in SCRIPTS]
        return list(dict.fromkeys([*forms, *(v for f in forms for v in variant_spellings(f))]))

    def right_in(self, word: str, row: int) -> list[str]:
        """The scripts in which a normalised spelling of a row's word is right.

        台南 is right in both, 以后 only in simplified, and 頭發 in neither.
        """
        return [s for s in SCRIPTS if _is_variant(word, self.written(row, s), s)]

    def answer_script(
        self, script: str | None, asked: Sequence[str], context: str = ""
    ) -> str | None:
        """The script to answer in: the one named, else the query's, else the model's own.

        None means as stored, since a model that keeps spellings apart has a word for each.
        """
        if script is not None or not self._vocabulary.both_scripts:
            return checked_script(script)
        words = list(map(self._lexicon.segmenter.normalize, asked))
        rows = map(self._lexicon.find, words)
        right = (self.right_in(w, r) for w, r in zip(words, rows, strict=True) if r is not None)
        telling = (scripts[0] for scripts in right if len(scripts) == 1)
        found = script_of("".join(words)) or next(telling, None) or script_of(context)
        return found or self.usual_script

    def completed(self) -> Vocabulary:
        """The vocabulary with every word's two forms, ready to be saved."""
        vocabulary, forms = self._vocabulary, {}
        for script in SCRIPTS if vocabulary.both_scripts else ():
            known = vocabulary.written_forms.get(script, [])
            words = vocabulary.words[len(known) :]
            pairs = zip(words, written_in(script, words, self.usual_script), strict=True)
            forms[script] = known + ["" if form == word else form for word, form in pairs]
        return replace(vocabulary, written_forms=forms)


def _is_variant(word: str, form: str, script: str) -> bool:
    """Whether a spelling is as right as a word's usual form in a script, as 台灣 and 裏面 are."""
    word, form = word.casefold(), form.casefold()
    if word == form:
        return True
    if len(word) != len(form) or marks_of(other_script(script), word):
        return False
    if script == TRADITIONAL:
        word, form = map(opencc("t2tw").convert, (word, form))
    differences = (
        {c for a, b in zip(spelling, form, strict=False) if a != b for c in (a, b)}
        for spelling in (word, *variant_spellings(word))
    )
    return any(map(NOT_INTERCHANGEABLE.isdisjoint, differences))


def with_spellings(lexicon: Lexicon) -> Lexicon:
    """With every word's forms, and an alias for each that folding would miss or misplace."""
    if not lexicon.vocabulary.both_scripts:
        return lexicon
    vocabulary = replace(Spellings(lexicon).completed(), aliases={})
    spelled = Lexicon(vocabulary, lexicon.rules, lexicon.crf)
    spellings, owners = Spellings(spelled), dict[str, list[int]]()
    for row in range(len(vocabulary.words)):
        # Other people's text has often been through OpenCC, so its spellings must find the row too.
        simplified = convert(spellings.written(row, TRADITIONAL), SIMPLIFIED)
        converted = simplified, convert(simplified, TRADITIONAL)
        for spelling in dict.fromkeys([*spellings.of_row(row), *converted]):
            if spelling not in lexicon.index:
                owners.setdefault(spelling, []).append(row)
    aliases = {}
    for spelling, rows in owners.items():
        if len(rows) > 1:  # 钟 stands for 鐘 and for 鍾, and belongs to what it converts back to
            (meant,) = written_in(TRADITIONAL, [spelling], SIMPLIFIED)
            rows.sort(key=lambda row: spellings.written(row, TRADITIONAL) != meant)
        if spelled.find(spelling) != rows[0]:
            aliases[spelling] = rows[0]
    vocabulary.aliases = aliases
    return spelled
