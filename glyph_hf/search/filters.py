"""`where`: which documents have some values in their metadata."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glyph_hf.models.errors import GlyphError

from .entries import Entry, as_json

Conditions = dict[str, set[str]]  # for each key, the values that it may have


class UnknownKeyError(GlyphError):
    """No document has a key that `where` names."""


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


def conditions(where: Mapping[str, Any] | None) -> Conditions:
    if not isinstance(where, Mapping | None):
        raise GlyphError(f"`where` takes a dict of keys and values, not {type(where).__name__}")
    plain = as_json(where or {}, "where")
    if odd := [value for value in plain.values() if isinstance(value, dict)]:
        raise GlyphError(f"`where` holds {odd[0]!r:.40}, and takes a value or a list of values")
    return {key: _as_typed(value) for key, value in plain.items()}


class MetadataIndex:
    """The documents that have each value of a key. It is worked out when the key is first used."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._by_key: dict[str, dict[str, list[int]]] = {}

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

    def meeting(self, wanted: Conditions) -> np.ndarray:
        """Whether each document has, for every key, one of its values."""
        met = np.zeros((len(wanted), len(self._entries)), bool)
        for row, (key, values) in zip(met, wanted.items(), strict=True):
            for value in values:
                row[self.values(key).get(value, [])] = True
        return np.logical_and.reduce(met)


def check_keys(indexes: Sequence[MetadataIndex], wanted: Conditions) -> None:
    for key in wanted:
        if not any(index.values(key) for index in indexes):
            known = list(dict.fromkeys(name for index in indexes for name in index.keys()))  # noqa: SIM118
            if key not in known:  # its values may all be empty lists
                advice = f"choose from {', '.join(known[:30])}" if known else "there is no metadata"
                raise UnknownKeyError(f"`where` names {key!r}, which no document has; {advice}")
