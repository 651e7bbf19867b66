"""Users' text in a form that neither a terminal nor a spreadsheet acts on."""

import json
import re
from typing import Any

_BREAKS = re.compile("[\t-\r\x1c-\x1e\x85\u2028\u2029]+")  # a tab, and whatever ends a line
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_UNESCAPED_IN_JSON = re.compile("[\x7f-\x9f]")
# Spreadsheets for Chinese take the full-width signs too. They read an opening quote as the start
# of a quoted cell, which may hold a formula or run on into later rows.
_ACTIVE = re.compile(r"""'*\s*(?:[-+=@－＋＝＠]|")""")
_NUMBER = re.compile(r"[-+](?:\d[\d,]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?|-")


def without_controls(text: str) -> str:
    """With a space for each character that could steer a terminal. Tabs and newlines stay."""
    return _CONTROLS.sub(" ", text)


def one_line(text: object) -> str:
    """As `without_controls`, and with a space for each run of tabs and line breaks."""
    return without_controls(_BREAKS.sub(" ", str(text)))


def without_formula(cell: str) -> str:
    """With an apostrophe before it, if a spreadsheet would take it for more than text."""
    is_active = _ACTIVE.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_active else cell


def with_formula(cell: str) -> str:
    """Undoes `without_formula`."""
    return cell[1:] if without_formula(cell[1:]) == cell else cell


def json_text(value: Any, **options: Any) -> str:
    """JSON that shows Chinese as it is, with every control character escaped."""
    text = json.dumps(value, ensure_ascii=False, **options)
    return _UNESCAPED_IN_JSON.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
