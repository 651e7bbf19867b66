"""What shows that a name is another thing than an entry, however much the two share."""

import re

from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.names import PLAIN_SURNAMES, SURNAMES
from glyph_hf.hanzi.numerals import DIGITS

from .comparison import Comparison
from .name_labels import labels_differ
from .word_bounds import is_in_a_word, is_place_name

_SHORTEST_FORGIVING_NAME = 4  # characters that matter, for one of them to be a slip
_PERSONS_LENGTH = 3
_SECTION = re.compile(f"(?<=[路街道])[{DIGITS}十]+段")


def conflicts(comparison: Comparison) -> bool:
    return (
        labels_differ(comparison.folded_query, comparison.entry.folded)
        or _is_complete_and_differs(comparison)
        or _lacks_only_the_first_character(comparison)
        or _is_another_person(comparison)
        or _adds_a_section(comparison)
    )


def _is_complete_and_differs(comparison: Comparison) -> bool:
    """A name with its legal form is no short form, and a drug's name has none at all."""
    asked = comparison.query_parts
    listed = comparison.entry.parts
    if asked.dosage_form and listed.dosage_form and _has_another_form(comparison):
        return True
    if not (asked.has_legal_form or asked.dosage_form or listed.dosage_form):
        return False

    entry = comparison.entry
    query = comparison.folded_query
    is_short = len(query) - len(asked.optional) < _SHORTEST_FORGIVING_NAME
    if asked.has_legal_form and is_short and not comparison.typos.keys() <= asked.optional:
        return True
    dropped = comparison.essential_dropped
    extra = comparison.essential_extra
    if asked.has_legal_form:  # a firm's city comes and goes
        dropped = [place for place in dropped if not is_place_name(entry.folded, place)]
        extra = [unit for unit in extra if not is_place_name(query, unit)]
    if extra and not listed.has_legal_form and not listed.dosage_form:
        return False  # the list has short forms
    if len(dropped) + len(extra) != 1:
        return bool(dropped or extra)
    if dropped:  # a slip breaks a word, and a character that stands alone tells two things apart
        is_slip = asked.has_legal_form and is_in_a_word(dropped[0], entry.word_bounds)
        return is_short or not is_slip
    (unit,) = extra
    return query[unit] != "的" and query.count(query[unit] * 2) == 0


def _has_another_form(comparison: Comparison) -> bool:
    """片 is another form than 腸溶片, and 腸片 is a slip."""
    asked = comparison.query_parts
    listed = comparison.entry.parts
    if asked.dosage_form == listed.dosage_form:
        return False
    # A slip in the form leaves only its end to be recognised, and the rest in the name's stem.
    places = listed.form_places
    lacking = [place for place in places if place not in comparison.kept]
    is_shorter = len(asked.dosage_form) < len(places)
    return not (is_shorter and len(lacking) <= 1 and places[0] not in lacking)


def _lacks_only_the_first_character(comparison: Comparison) -> bool:
    """As 氧氟沙星 does of 左氧氟沙星. A slip or a short form keeps the start."""
    return comparison.essential_dropped == [0] and not is_in_a_word(0, comparison.entry.word_bounds)


def _is_another_person(comparison: Comparison) -> bool:
    """Names that sound the same are many, and each is somebody else's."""
    names = [dictionary_key(name) for name in (comparison.folded_query, comparison.entry.folded)]
    if not all(len(name) == _PERSONS_LENGTH and name[0] in SURNAMES for name in names):
        return False
    is_plainly_a_name = names[1][0] in PLAIN_SURNAMES or len(comparison.entry.word_bounds) > 2
    return names[0] != names[1] and is_plainly_a_name


def _adds_a_section(comparison: Comparison) -> bool:
    """三民路一段 is another road than 三民路."""
    if "段" not in comparison.folded_query or "段" in comparison.entry.folded:
        return False
    section = _SECTION.search(comparison.folded_query)
    last_place = len(comparison.entry.folded) - 1
    return section is not None and comparison.partners.get(section.start() - 1) == last_place
