"""`where`: which documents' metadata meets a condition.

A condition is parsed once into a test: a function that says which documents of a segment pass.
"""

import json
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from glyph_hf.models.errors import GlyphError

from .entries import IndexedDocument, as_json

_COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_OPERATORS = ["$eq", "$ne", *_COMPARISONS, "$in", "$nin", "$exists", "$not"]
_OPERATOR_NAME = re.compile(r"\$[a-z]+")
_MOST_KEYS_NAMED = 30  # in a message
_NUMBER = re.compile(
    r"""
    [-+]?
    ( (\d{1,3}(,\d{3})+ | \d+) (\.\d*)?     # 1,200 or 1200, perhaps with a fraction
    | \.\d+ )                               # or a fraction alone
    ([eE][-+]?\d{1,4})?
    """,
    re.VERBOSE,
)
_DATE = re.compile(
    r"""
    (\d{4}) [-/.年] (\d\d?) [-/.月] (\d\d?) 日?
    (?: [T ] (\d\d?) : (\d\d) (?: :(\d\d) )? \S* )?     # the time; its zone is ignored
    """,
    re.VERBOSE,
)


class MetadataIndex:
    """The documents that have each value of a key. It is worked out when the key is first used."""

    def __init__(self, documents: Sequence[IndexedDocument]) -> None:
        self._documents = documents
        self._by_key: dict[str, dict[str, list[int]]] = {}

    def __len__(self) -> int:
        return len(self._documents)

    def documents_by_value(self, key: str) -> dict[str, list[int]]:
        if key not in self._by_key:
            by_value: dict[str, list[int]] = {}
            for number, document in enumerate(self._documents):
                if document.metadata and key in document.metadata:
                    for value in _as_typed(document.metadata[key]):
                        by_value.setdefault(value, []).append(number)
            self._by_key[key] = by_value
        return self._by_key[key]

    def all_keys(self) -> list[str]:
        """In the order that they first appear."""
        keys: dict[str, Any] = {}
        for document in self._documents:
            keys.update(document.metadata or {})
        return list(keys)

    def having_key(self, key: str) -> np.ndarray:
        return np.array([key in (document.metadata or ()) for document in self._documents], bool)

    def having(self, key: str, values: Iterable[str]) -> np.ndarray:
        """Whether each document has one of these values for the key."""
        by_value = self.documents_by_value(key)
        has_value = np.zeros(len(self), bool)
        for value in values:
            has_value[by_value.get(value, [])] = True
        return has_value


_Test = Callable[[MetadataIndex], np.ndarray]  # whether each document passes


class Filter:
    """A `where` that has been checked. It is false if it has no condition."""

    def __init__(self, where: Mapping[str, Any] | None, any_keys: bool = False) -> None:
        """Without `any_keys`, a key that no document has is taken for a slip."""
        if not isinstance(where, Mapping | None):
            raise GlyphError(f"`where` takes a dict of keys and values, not {type(where).__name__}")
        self._any_keys = any_keys
        self._condition = as_json(where or {}, "where")
        self._test = _condition_test(self._condition)

    def __bool__(self) -> bool:
        return bool(self._condition)

    def narrowed(self, condition: Mapping[str, Any]) -> "Filter":
        """The filter that has this condition as well."""
        return Filter({"$and": [self._condition, condition]}, self._any_keys)

    def passing(self, indexes: Sequence[MetadataIndex]) -> list[np.ndarray]:
        """For each index, whether each of its documents meets the condition."""
        if not self._any_keys:
            for key in _named_keys(self._condition):
                _check_key(indexes, key)
        return [self._test(index) for index in indexes]


def _condition_test(condition: Any) -> _Test:
    """For a dict such as `{"year": 2024, "$or": [...]}`, all of whose items must hold."""
    if not isinstance(condition, dict):
        raise GlyphError(f"a condition of `where` is a dict, not {condition!r:.40}")
    tests = []
    for key, value in condition.items():
        if _OPERATOR_NAME.fullmatch(key):
            tests.append(_joined_test(key, _one_or_many(value)))
        else:
            tests.append(_key_test(key, value))
    return _all_of(tests)


def _joined_test(joiner: str, conditions: list[Any]) -> _Test:
    if joiner not in ("$and", "$or", "$not", "$nor"):
        raise GlyphError(f"`where` joins conditions with $and, $or or $not, and not {joiner}")
    if not conditions:
        raise GlyphError(f"{joiner} in `where` needs at least one condition")
    tests = [_condition_test(condition) for condition in conditions]
    if joiner == "$and":
        return _all_of(tests)
    if joiner == "$or":
        return _any_of(tests)
    return _negated(_any_of(tests))


def _key_test(key: str, wanted: Any) -> _Test:
    """`wanted` is a value, a list of values, or a dict such as `{"$gte": 2020}`."""
    if not isinstance(wanted, dict) or not wanted:
        return _operator_test(key, "$eq", wanted)
    return _all_of([_operator_test(key, name, operand) for name, operand in wanted.items()])


def _operator_test(key: str, name: str, operand: Any) -> _Test:
    if name == "$not":
        return _negated(_key_test(key, operand))
    if name in _COMPARISONS:
        return _comparison_test(key, name, operand)
    if name == "$exists" and isinstance(operand, bool):
        return lambda index: index.having_key(key) == operand
    if name in ("$eq", "$in") and not isinstance(operand, dict):
        return _membership_test(key, operand)
    if name in ("$ne", "$nin") and not isinstance(operand, dict):
        return _negated(_membership_test(key, operand))
    raise GlyphError(
        f"`where` cannot test {key!r} with {name}: {operand!r:.40}; "
        f"give a value, a list of values, or one of {', '.join(_OPERATORS)}"
    )


def _membership_test(key: str, operand: Any) -> _Test:
    values = _as_typed(operand)
    return lambda index: index.having(key, values)


def _comparison_test(key: str, name: str, operand: Any) -> _Test:
    """A value of another kind than the operand, such as N/A beside a number, never passes."""
    bound = _comparable(str(operand)) if type(operand) in (str, int, float) else None
    if bound is None:
        raise GlyphError(f"{name} in `where` takes a number, a date or text, not {operand!r:.40}")
    compare = _COMPARISONS[name]

    def passes(text: str) -> bool:
        value = _comparable(text)
        return type(value) is type(bound) and compare(value, bound)

    return lambda index: index.having(key, filter(passes, index.documents_by_value(key)))


def _all_of(tests: Sequence[_Test]) -> _Test:
    def passing_all(index: MetadataIndex) -> np.ndarray:
        passing = np.ones(len(index), bool)
        for test in tests:
            passing &= test(index)
        return passing

    return passing_all


def _any_of(tests: Sequence[_Test]) -> _Test:
    return lambda index: np.any([test(index) for test in tests], axis=0)


def _negated(test: _Test) -> _Test:
    return lambda index: ~test(index)


def _one_or_many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _as_typed(value: Any) -> set[str]:
    """A value, or each of a list's, as it would be typed. So 2024 is "2024", and 3.0 is "3"."""
    if isinstance(value, str):
        return {value}
    if isinstance(value, list):
        return set().union(*map(_as_typed, value))
    if value is None or isinstance(value, bool):
        return {json.dumps(value), str(value)}
    if isinstance(value, float) and value.is_integer():
        return {str(value), str(int(value))}
    return {str(value)}


def _comparable(text: str) -> Decimal | tuple[int, ...] | str | None:
    """A table's cells are all text, so numbers and dates are known by their look."""
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", ""))
    if date := _DATE.fullmatch(text):
        return tuple(int(part or 0) for part in date.groups())
    if text in ("", "null", "None"):
        return None
    return text


def _named_keys(condition: dict[str, Any]) -> list[str]:
    """The keys of metadata that a condition tests, at any depth."""
    keys = []
    for key, value in condition.items():
        if _OPERATOR_NAME.fullmatch(key):
            for part in _one_or_many(value):
                keys += _named_keys(part)
        else:
            keys.append(key)
    return keys


def _check_key(indexes: Sequence[MetadataIndex], key: str) -> None:
    if any(index.documents_by_value(key) for index in indexes):
        return
    known_keys = list(dict.fromkeys(name for index in indexes for name in index.all_keys()))
    if key in known_keys:  # its values are all empty lists
        return
    if known_keys:
        advice = f"choose from {', '.join(known_keys[:_MOST_KEYS_NAMED])}"
    else:
        advice = "there is no metadata"
    raise GlyphError(f"`where` names {key!r}, which no document has; {advice}")
