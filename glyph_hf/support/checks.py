"""Checks of a caller's arguments. Each raises a `GlyphError` that names the argument."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from glyph_hf.models.errors import GlyphError


def checked_count(value: Any, name: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise GlyphError(f"`{name}` must be a whole number from {least}, not {value!r:.40}")
    return int(value)


def checked_number(value: Any, name: str, low: float = 0, high: float = 1) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise GlyphError(f"`{name}` must be a number from {low} to {high}, not {value!r:.40}")
    return float(value)


def checked_string(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise GlyphError(f"`{name}` takes a string, not {type(value).__name__}")
    return value


def checked_list(values: Any, name: str) -> list[Any]:
    """Any iterable but a string, which would be taken a character at a time."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise GlyphError(f"`{name}` takes a list, not one {type(values).__name__}")
    return list(values)
