"""The parts of a name that say what kind of thing it is, and those that people leave out.

The lists are model-written. They match a plain name in simplified characters.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.numerals import DIGITS

_LEGAL_FORM = re.compile("(?:股份)?有限(?:责任)?公司|股份公司")
_DOSAGE_FORM = re.compile(
    "(?<=..)(?:缓释|控释|肠溶|咀嚼|分散|泡腾|口崩|阴道|舌下|口服|外用|吸入|[含软干])*"
    "(?:片|胶囊|颗粒|注射[液剂]|口服液|溶液|混悬[液剂]|糖浆|[乳软眼]膏|凝胶|滴[眼鼻耳]液|[丸栓酊]"
    f"|贴[剂膏]|[喷气粉]雾剂|[滴搽洗合散栓]剂)(?=$|[{DIGITS}十a-z])"
)
_INJECTION = "注射用"
_SALT = "盐酸|硫酸|氢溴酸|酒石酸|马来酸|枸橼酸|[甲苯]磺酸|醋酸|磷酸|乳酸|富马酸|琥珀酸"
_BEFORE_A_DRUG = re.compile(f"(?:{_INJECTION})?(?:{_SALT})?")
_AFTER_A_DRUG = re.compile("(?<=...)(?:氯化钠|葡萄糖|提取物|[钠钾钙镁])$")
_OPTIONAL = re.compile("^(?:国立|私立|[财社]团法人)|股份|有限|责任|公司|[分门]?店$")
_AREA = re.compile(
    "(?:[^路街]{2,6}?(?:省|自治区|特别行政区))?"
    "(?:[^路街]{2,10}?(?:市|自治州|地区|盟)|.{2}县(?=.{1,3}[乡镇市]))?"
    "(?:省直辖县级行政区划|自治区直辖县级行政区划|市辖区)?"
    "(?P<smallest>.{1,13}?自治[县旗]|.{1,7}?[区县旗市镇乡](?![区县市]))?"
)


class NameParts(NamedTuple):
    optional: frozenset[int]  # the places that may be left out, and leave the same name
    has_legal_form: bool
    dosage_form: str
    form_places: range  # of that


@lru_cache(1 << 16)
def parts_of(folded: str) -> NameParts:
    name = dictionary_key(folded)
    optional = {place for match in _OPTIONAL.finditer(name) for place in range(*match.span())}

    area = _AREA.match(name)
    assert area is not None
    is_only_an_area = area.end() == len(name)
    optional.update(range(max(area.start("smallest"), 0) if is_only_an_area else area.end()))

    form = _DOSAGE_FORM.search(name)
    dosage_form = form[0] if form else _INJECTION * name.startswith(_INJECTION)
    stem_end = form.start() if form else len(name)
    if before := _BEFORE_A_DRUG.match(name):
        optional.update(range(before.end()))
    if dosage_form:
        after = _AFTER_A_DRUG.search(name, 0, stem_end)
        optional.update(range(after.start() if after else stem_end, len(name)))
    return NameParts(
        optional=frozenset(optional),
        has_legal_form=bool(_LEGAL_FORM.search(name)),
        dosage_form=dosage_form,
        form_places=range(*form.span()) if form else range(0),
    )


def smallest_area(folded: str) -> str:
    """The last part of a name such as 浙江省杭州市濱江區, or "" if it names more than areas."""
    area = _AREA.fullmatch(dictionary_key(folded))
    return folded[area.start("smallest") :] if area and area["smallest"] else ""
