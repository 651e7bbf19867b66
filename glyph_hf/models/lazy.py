"""Attributes that are worked out on first use."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


class lazy(Generic[_Value]):
    """`cached_property` without Python 3.11's lock, which a forked child can inherit held."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> _Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = self._compute(instance)
        # If two threads compute it at once, both get the value that was stored first.
        return vars(instance).setdefault(self._compute.__name__, value)
