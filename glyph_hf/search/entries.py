"""What an index is given and gives back: documents with ids and metadata, and hits."""

import datetime
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Integral
from pathlib import PurePath
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from glyph_hf.io.in_memory import each_text, is_null
from glyph_hf.models.errors import GlyphError

Id = int | str
Metadata = dict[str, Any]
_DEEPEST_METADATA = 50


class Entry(NamedTuple):
    """A document of an index."""

    id: Id
    text: str
    metadata: Metadata | None = None
    context: str = ""  # its title and headings, which are searched with each of its passages


class Hit(NamedTuple):
    """A document that was found.

    Attributes:
        id: The document's.
        score: How well it matches, from 0 to 1.
        text: The whole document.
        passage: The part of it that matched best.
        metadata: A table's other columns, or a file's `source`, `heading` and `line`.
    """

    id: Id
    score: float
    text: str
    passage: str
    metadata: Metadata


def checked_texts(texts: Iterable[str], name: str) -> list[str]:
    listed: list[Any] = list(each_text(texts, name))
    for position, text in enumerate(listed):
        if not isinstance(text, str):
            raise GlyphError(f"`{name}` holds {text!r:.40} at position {position}, not a string")
    return listed


def checked_ids(ids: Iterable[Any]) -> list[Id]:
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        raise GlyphError(f"`ids` takes a list, not one {type(ids).__name__}")
    listed = list(ids)
    if odd := [id for id in listed if not isinstance(id, str | Integral)]:
        raise GlyphError(f"`ids` holds {odd[0]!r:.40}, and an id is a string or an integer")
    return [str(id) if isinstance(id, str) else int(id) for id in listed]


def checked_metadata(metadata: Iterable[Any]) -> list[Metadata | None]:
    """Copies in JSON's types, so that they are the same after the index is saved and opened."""
    if isinstance(metadata, str | Mapping) or not isinstance(metadata, Iterable):
        raise GlyphError(
            f"`metadata` takes a dict for each text, not one {type(metadata).__name__}"
        )
    listed = list(metadata)
    if odd := [item for item in listed if not isinstance(item, Mapping | None)]:
        raise GlyphError(f"`metadata` holds {odd[0]!r:.40}, and takes a dict for each text")
    return [as_json(item) or None for item in listed]


def as_json(value: Any, name: str = "metadata", depth: int = 0) -> Any:
    """Dates, paths and decimals become text, and NaN becomes None."""
    if type(value) in (str, int, bool):
        return value
    if depth > _DEEPEST_METADATA:
        raise GlyphError(f"`{name}` is nested more than {_DEEPEST_METADATA} deep")
    if isinstance(value, Mapping):
        return {str(key): as_json(item, name, depth + 1) for key, item in value.items()}
    if isinstance(value, np.generic | np.ndarray):
        dates = value.dtype.kind == "M"
        return as_json((value.astype(str) if dates else value).tolist(), name, depth + 1)
    if isinstance(value, list | tuple | set | frozenset):
        return [as_json(item, name, depth + 1) for item in value]
    if is_null(value):
        return None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, PurePath | Decimal | UUID | datetime.timedelta):
        return str(value)
    if isinstance(value, str | int | float):
        return value
    raise GlyphError(f"`{name}` holds {value!r:.40}; use text, numbers, dates, lists and dicts")
