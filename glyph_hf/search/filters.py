"""`where`: which documents' metadata meets a condition."""

import json
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from glyph_hf.models.errors import GlyphError

from .entries import Entry, as_json

_COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_OPERATORS = ", ".join(["$eq", "$ne", *_COMPARISONS, "$in", "$nin", "$exists", "$not"])
_NUMBER = re.compile(r"[-+]?((\d{1,3}(,\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d{1,4})?")
_DATE = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[T ](\d\d?):(\d\d)(?::(\d\d))?\S*)?")


def _as_typed(value: Any) -> set[str]:
    """A value, or each of a list's, as it would be typed. So 2024 is "2024", and 3.0 is "3"."""
    if isinstance(value, str):
        return {value}
    if isinstance(value, list):
        return set().union(*map(_as_typed, value))
    if value is None or isinstance(value, bool):
        return {json.dumps(value), str(value)}
    whole = isinstance(value, float) and value.is_integer()
    return {str(value), str(int(value))} if whole else {str(value)}


def _ordered(text: str) -> Decimal | tuple[int, ...] | str | None:
    """A table's cells are all text, so numbers and dates are known by their look."""
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", ""))
    if date := _DATE.fullmatch(text):
        return tuple(int(part or 0) for part in date.groups())
    return None if text in ("", "null", "None") else text


class MetadataIndex:
    """The documents that have each value of a key. It is worked out when the key is first used."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._by_key: dict[str, dict[str, list[int]]] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def values(self, key: str) -> dict[str, list[int]]:
        if key not in self._by_key:
            holders: dict[str, list[int]] = {}
            for number, entry in enumerate(self._entries):
                if entry.metadata and key in entry.metadata:
                    for value in _as_typed(entry.metadata[key]):
                        holders.setdefault(value, []).append(number)
            self._by_key[key] = holders
        return self._by_key[key]

    def keys(self) -> list[str]:
        return list({key: None for entry in self._entries for key in entry.metadata or ()})

    def having_key(self, key: str) -> np.ndarray:
        return np.array([key in (entry.metadata or ()) for entry in self._entries], bool)

    def having(self, key: str, values: Iterable[str]) -> np.ndarray:
        """Whether each document has one of these values for the key."""
        found, holders = np.zeros(len(self), bool), self.values(key)
        for value in values:
            found[holders.get(value, [])] = True
        return found


_Test = Callable[[MetadataIndex], np.ndarray]  # whether each document passes


def _all_of(tests: Sequence[_Test]) -> _Test:
    return lambda index: np.all([np.ones(len(index), bool), *(test(index) for test in tests)], 0)


def _any_of(tests: Sequence[_Test]) -> _Test:
    return lambda index: np.any([test(index) for test in tests], 0)


def _negated(test: _Test) -> _Test:
    return lambda index: ~test(index)


def _compared(key: str, name: str, operand: Any) -> _Test:
    """A value of another kind than the operand, such as N/A beside a number, never passes."""
    bound = _ordered(str(operand)) if type(operand) in (str, int, float) else None
    if bound is None:
        raise GlyphError(f"{name} in `where` takes a number, a date or text, not {operand!r:.40}")

    def passes(text: str) -> bool:
        value = _ordered(text)
        return type(value) is type(bound) and _COMPARISONS[name](value, bound)

    return lambda index: index.having(key, filter(passes, index.values(key)))


def _operation(key: str, name: str, operand: Any) -> _Test:
    if name == "$not":
        return _negated(_condition_on(key, operand))
    if name in _COMPARISONS:
        return _compared(key, name, operand)
    if name == "$exists" and isinstance(operand, bool):
        return lambda index: index.having_key(key) == operand
    if name not in ("$eq", "$in", "$ne", "$nin") or isinstance(operand, dict):
        raise GlyphError(
            f"`where` cannot test {key!r} with {name}: {operand!r:.40}; "
            f"give a value, a list of values, or one of {_OPERATORS}"
        )
    values = _as_typed(operand)
    wanted = name in ("$eq", "$in")
    return lambda index: index.having(key, values) == wanted


def _condition_on(key: str, condition: Any) -> _Test:
    operations = condition if isinstance(condition, dict) and condition else {"$eq": condition}
    return _all_of([_operation(key, name, operand) for name, operand in operations.items()])


class Filter:
    """A `where` that has been checked. It is false if it has no condition."""

    def __init__(self, where: Mapping[str, Any] | None, any_keys: bool = False) -> None:
        """Without `any_keys`, a key that no document has is taken for a slip."""
        if not isinstance(where, Mapping | None):
            raise GlyphError(f"`where` takes a dict of keys and values, not {type(where).__name__}")
        self._keys: list[str] = []
        self._any_keys, self._is_empty = any_keys, not where
        self._test = self._parsed(as_json(where or {}, "where"))

    def __bool__(self) -> bool:
        return not self._is_empty

    def _parsed(self, where: Any) -> _Test:
        if not isinstance(where, dict):
            raise GlyphError(f"a condition of `where` is a dict, not {where!r:.40}")
        return _all_of([self._clause(key, value) for key, value in where.items()])

    def _clause(self, key: str, value: Any) -> _Test:
        if not re.fullmatch(r"\$[a-z]+", key):
            self._keys.append(key)
            return _condition_on(key, value)
        if key not in ("$and", "$or", "$not", "$nor"):
            raise GlyphError(f"`where` joins conditions with $and, $or or $not, and not {key}")
        tests = list(map(self._parsed, value if isinstance(value, list) else [value]))
        if not tests:
            raise GlyphError(f"{key} in `where` needs at least one condition")
        if key == "$and":
            return _all_of(tests)
        return _any_of(tests) if key == "$or" else _negated(_any_of(tests))

    def passing(self, indexes: Sequence[MetadataIndex]) -> list[np.ndarray]:
        """For each index, whether each of its documents meets the condition."""
        for key in () if self._any_keys else self._keys:
            _check_key(indexes, key)
        return list(map(self._test, indexes))


def _check_key(indexes: Sequence[MetadataIndex], key: str) -> None:
    if any(index.values(key) for index in indexes):
        return
    known = list(dict.fromkeys(name for index in indexes for name in index.keys()))  # noqa: SIM118
    if key not in known:  # its values may all be empty lists
        advice = f"choose from {', '.join(known[:30])}" if known else "there is no metadata"
        raise GlyphError(f"`where` names {key!r}, which no document has; {advice}")
