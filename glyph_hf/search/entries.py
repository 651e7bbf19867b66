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
from glyph_hf.support.checks import checked_list

Id = int | str
Metadata = dict[str, Any]

_DEEPEST_METADATA = 50  # levels; this also stops a dict that holds itself


class IndexedDocument(NamedTuple):
    """A document of an index.

    Attributes:
        id: The string or integer that names it.
        text: The whole document.
        metadata: A table's other columns, or a file's `source`, `heading` and `line`.
        context: A file's title and headings, which are searched along with the text.
    """

    id: Id
    text: str
    metadata: Metadata | None = None
    context: str = ""


class Hit(NamedTuple):
    """A document that was found.

    Attributes:
        id: The document's id.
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
    strings = []
    for position, text in enumerate(each_text(texts, name)):
        if not isinstance(text, str):
            raise GlyphError(f"`{name}` holds {text!r:.40} at position {position}, not a string")
        strings.append(text)
    return strings


def checked_ids(ids: Iterable[Any]) -> list[Id]:
    """The ids as plain strings and integers, where they may have come as NumPy's."""
    plain_ids: list[Id] = []
    for id in checked_list(ids, "ids"):
        if isinstance(id, str):
            plain_ids.append(str(id))
        elif isinstance(id, Integral):
            plain_ids.append(int(id))
        else:
            raise GlyphError(f"`ids` holds {id!r:.40}, and an id is a string or an integer")
    return plain_ids


def checked_metadata(metadata: Iterable[Any]) -> list[Metadata | None]:
    """Copies in JSON's types, so that they are the same after the index is saved and opened."""
    if isinstance(metadata, Mapping):
        kind = type(metadata).__name__
        raise GlyphError(f"`metadata` takes a dict for each text, not one {kind}")
    copies = []
    for item in checked_list(metadata, "metadata"):
        if item is not None and not isinstance(item, Mapping):
            raise GlyphError(f"`metadata` holds {item!r:.40}, and takes a dict for each text")
        copies.append(as_json(item) or None)
    return copies


def as_json(value: Any, name: str = "metadata", depth: int = 0) -> Any:
    """A copy in JSON's types. Dates, paths and decimals become text, and NaN becomes None."""
    if type(value) in (str, int, bool):
        return value
    if depth > _DEEPEST_METADATA:
        raise GlyphError(f"`{name}` is nested more than {_DEEPEST_METADATA} deep")
    if isinstance(value, Mapping):
        return {str(key): as_json(item, name, depth + 1) for key, item in value.items()}
    if isinstance(value, np.generic | np.ndarray):
        if np.issubdtype(value.dtype, np.datetime64):
            value = value.astype(str)
        return as_json(value.tolist(), name, depth + 1)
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
