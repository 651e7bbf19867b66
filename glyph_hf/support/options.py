"""How options are declared once, for the command line, `help()`, editors and mypy.

An options class is a dataclass that derives from `Options`, and whose fields come from `option`.
"""

import inspect
import math
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields, replace
from functools import wraps
from numbers import Integral
from pathlib import Path
from typing import Any, ParamSpec, Self, TypedDict, TypeVar, Unpack

from glyph_hf.models.errors import GlyphError

PathName = str | Path
Paths = PathName | Sequence[PathName]
_Arguments = ParamSpec("_Arguments")
_Options = TypeVar("_Options", bound="Options")
_Result = TypeVar("_Result")

_DOCSTRING_WIDTH = 96  # the source's line length, less the indent that `help()` adds


class Rules(TypedDict, total=False):
    """What `option` takes besides a text, a kind and a default."""

    required: bool
    many: bool  # it takes a list, or one value that stands for a list of one
    choices: Sequence[str]
    range: tuple[float, float]  # both ends count, and every number must have one
    free: bool  # it does not shape the result, so it may change when a run is resumed

    # The rest say how it is typed on the command line.
    python_only: bool  # not at all
    positional: bool  # without a flag
    repeated: bool  # with `many`: the flag takes one value, and is typed again for the next
    value_optional: bool  # the flag alone means True
    aliases: Sequence[str]  # other names for the flag
    metavar: str  # what `--help` calls the value


def option(text: str, kind: type = str, default: Any = None, **rules: Unpack[Rules]) -> Any:
    """A field that is also a command-line option.

    `kind` is str, Path, int, float or bool. With `object`, the value is not checked.
    """
    return field(default=default, metadata={"help": text, "kind": kind, **rules})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def listed(values: Any) -> list[Any]:
    """An option that takes none, one or many values, as a list."""
    if values is None:
        return []
    if isinstance(values, str | os.PathLike) or not isinstance(values, Iterable):
        return [values]
    return list(values)


def paths(values: Paths | None) -> list[Path]:
    return [Path(value) for value in listed(values)]


def portable(value: Any) -> Any:
    """An option's value as a card may show it: a path by its last part, an open model as MODEL."""
    if isinstance(value, list):
        return [portable(item) for item in value]
    names_a_path = isinstance(value, str) and (os.path.isabs(value) or os.path.exists(value))
    if names_a_path or isinstance(value, Path):
        return Path(value).name
    return value if isinstance(value, str | int | float | None) else "MODEL"


@dataclass(kw_only=True)
class Options:
    """Checks each field against the rules that `option` gave it."""

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if value is None:
                if item.metadata.get("required"):
                    raise GlyphError(f"`{item.name}` is required")
            elif item.metadata.get("many"):
                setattr(self, item.name, [_checked(item, one) for one in listed(value)])
            else:
                setattr(self, item.name, _checked(item, value))

    def with_defaults(self, defaults: Mapping[str, Any]) -> Self:
        """A copy in which `defaults` fill the options that are None."""
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return replace(self, **unset)


def as_keywords(options: Options, base: type[Options] | None = None) -> dict[str, Any]:
    """The options as a function's keywords: all of them, or only those of a base class."""
    return {item.name: getattr(options, item.name) for item in fields(base or options)}


def _checked(item: Field[Any], value: Any) -> Any:
    """One value of an option, converted to the option's kind."""
    kind = item.metadata["kind"]
    if "choices" in item.metadata:
        return _checked_choice(item.name, value, item.metadata["choices"])
    if kind is object:
        return value
    if kind in (int, float):
        _check_number(item.name, value, kind, item.metadata["range"])
    elif kind is Path:
        _check_path(item.name, value)
    elif kind is bool:
        _check_switch(item.name, value)
    elif kind is str:
        _check_text(item.name, value)
    return kind(value)


def _checked_choice(name: str, value: Any, choices: Sequence[str]) -> str:
    choice = str(value).lower().replace("_", "-")
    if choice not in choices:
        raise GlyphError(f"unknown `{name}` {choice!r}; choose from {', '.join(choices)}")
    return choice


def _check_number(name: str, value: Any, kind: type, bounds: tuple[float, float]) -> None:
    low, high = bounds
    conversion = "__index__" if kind is int else "__float__"  # NumPy's numbers have these too
    is_number = hasattr(value, conversion) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):
        wanted = "a whole number" if kind is int else "a number"
        span = f"from {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise GlyphError(f"`{name}` must be {wanted} {span}, not {value!r}")


def _check_path(name: str, value: Any) -> None:
    if not isinstance(value, str | os.PathLike):
        advice = "; pass text from memory as `texts`" if name == "corpus" else ""
        raise GlyphError(f"`{name}` takes paths, not {type(value).__name__}{advice}")


def _check_switch(name: str, value: Any) -> None:
    if isinstance(value, Iterable) or value not in (True, False):
        raise GlyphError(f"`{name}` takes True or False, not {value!r:.40}")


def _check_text(name: str, value: Any) -> None:
    """A path may name a model, and a whole number may name a column."""
    if isinstance(value, bool) or not isinstance(value, str | os.PathLike | Integral):
        raise GlyphError(f"`{name}` takes a string, not {type(value).__name__}")


def own_fields_first(options: Any) -> list[Field[Any]]:
    """The fields of an options class, with those that it inherits last."""
    declared_here = inspect.get_annotations(options)
    return sorted(fields(options), key=lambda item: item.name not in declared_here)


def describe_option(item: Field[Any]) -> str:
    text = item.metadata["help"]
    if "choices" in item.metadata:
        return f"{text}. One of: {', '.join(item.metadata['choices'])}"
    return text


def takes(
    options: Callable[_Arguments, _Options],
) -> Callable[[Callable[[_Options], _Result]], Callable[_Arguments, _Result]]:
    """Turn a function of an options object into one of its fields, documented as such."""

    def decorate(job: Callable[[_Options], _Result]) -> Callable[_Arguments, _Result]:
        @wraps(job, updated=(), assigned=("__module__", "__name__", "__qualname__"))
        def public(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
            return job(options(*arguments, **keywords))

        public.__doc__ = _with_args_section(inspect.getdoc(job) or "", options)
        result = inspect.signature(job).return_annotation
        vars(public)["__signature__"] = inspect.signature(options).replace(return_annotation=result)
        return public

    return decorate


def _with_args_section(docstring: str, options: Any) -> str:
    """Arguments that may be passed by position are described first."""
    wrapper = textwrap.TextWrapper(
        _DOCSTRING_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8
    )
    items = sorted(own_fields_first(options), key=lambda item: bool(item.kw_only))
    lines = [wrapper.fill(f"{item.name}: {describe_option(item)}") + "\n" for item in items]
    summary, returns, rest = docstring.partition("Returns:")
    return f"{summary}Args:\n{''.join(lines)}\n{returns}{rest}"
