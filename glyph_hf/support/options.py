"""How a job's options are declared once, for the command line, `help()`, editors and mypy."""

import inspect
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar

from glyph_hf.models.errors import GlyphError

PathName = str | Path
Paths = PathName | Sequence[PathName]
_Arguments = ParamSpec("_Arguments")
_Options = TypeVar("_Options", bound="Options")
_Result = TypeVar("_Result")


def option(text: str, kind: type = str, default: Any = None, **rules: Any) -> Any:
    """A field that is also a command-line option.

    The rules are `required`, `many` (it takes a list), `choices`, `range`, `python_only` and
    `free` (it does not shape the result, so it may change when a run is resumed).
    """
    return field(default=default, metadata={"help": text, "kind": kind, **rules})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def listed(values: Any) -> list[Any]:
    """An option that takes none, one or many values, as a list."""
    if values is None:
        return []
    return [values] if isinstance(values, str | os.PathLike) else list(values)


def paths(values: Paths | None) -> list[Path]:
    return [Path(value) for value in listed(values)]


def portable(value: Any) -> Any:
    """An option's value as a card may show it: a path by its last part, an open model as MODEL."""
    if isinstance(value, list):
        return [portable(one) for one in value]
    local = isinstance(value, str) and (os.path.isabs(value) or os.path.exists(value))
    if local or isinstance(value, Path):
        return Path(value).name
    return value if isinstance(value, str | int | float | None) else "MODEL"


@dataclass(kw_only=True)
class Options:
    """Checks each field against the rules that `option` gave it."""

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if value is None and item.metadata.get("required"):
                raise GlyphError(f"`{item.name}` is required")
            if value is not None and item.metadata.get("many"):
                setattr(self, item.name, [_checked(item, one) for one in listed(value)])
            elif value is not None:
                setattr(self, item.name, _checked(item, value))

    def with_defaults(self, defaults: Mapping[str, Any]) -> Self:
        return replace(self, **{n: v for n, v in defaults.items() if getattr(self, n) is None})


def _checked(item: Any, value: Any) -> Any:
    rules, name = item.metadata, f"`{item.name}`"
    kind = rules["kind"]
    if kind is Path and not isinstance(value, str | os.PathLike):
        advice = "; pass text from memory as `texts`" * (item.name == "corpus")
        raise GlyphError(f"{name} takes paths, not {type(value).__name__}{advice}")
    if kind in (int, float):
        low, high = rules["range"]
        numeric = hasattr(value, "__index__" if kind is int else "__float__")
        if not numeric or not low <= value <= high:
            wanted = "a whole number" if kind is int else "a number"
            raise GlyphError(f"{name} must be {wanted} from {low:,} to {high:,}, not {value!r}")
    if "choices" in rules:
        value = str(value).lower().replace("_", "-")
        if value not in rules["choices"]:
            raise GlyphError(f"unknown {name} {value!r}; choose from {', '.join(rules['choices'])}")
    return value if kind is object else kind(value)


def own_fields_first(options: Any) -> list[Any]:
    return sorted(fields(options), key=lambda item: item.name not in options.__annotations__)


def describe_option(item: Any) -> str:
    choices = item.metadata.get("choices")
    return item.metadata["help"] + (f". One of: {', '.join(choices)}" if choices else "")


def takes(
    options: Callable[_Arguments, _Options],
) -> Callable[[Callable[[_Options], _Result]], Callable[_Arguments, _Result]]:
    """Turn a function of an options object into one of its fields, documented as such."""

    def decorate(job: Callable[[_Options], _Result]) -> Callable[_Arguments, _Result]:
        @wraps(job, updated=(), assigned=("__module__", "__name__", "__qualname__"))
        def public(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
            return job(options(*arguments, **keywords))

        lines = (f"{item.name}: {describe_option(item)}" for item in own_fields_first(options))
        wrapper = textwrap.TextWrapper(96, initial_indent=" " * 4, subsequent_indent=" " * 8)
        described = "".join(wrapper.fill(line) + "\n" for line in lines)
        summary, returns, rest = (inspect.getdoc(job) or "").partition("Returns:")
        public.__doc__ = f"{summary}Args:\n{described}\n{returns}{rest}"
        result = inspect.signature(job).return_annotation
        vars(public)["__signature__"] = inspect.signature(options).replace(return_annotation=result)
        return public

    return decorate
