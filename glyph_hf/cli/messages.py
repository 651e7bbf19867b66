"""Messages name Python arguments, in backticks. The command line shows them as its flags."""

import logging
import re
from collections.abc import Container

from glyph_hf.support.inert_text import without_controls
from glyph_hf.support.options import flag

# Such as `min_count`, `overwrite=True`, `backend='cpu'` or `subsample=0`.
_ARGUMENT = re.compile(r"`(?P<name>[a-z_]+)(?:=(?P<value>True|'[^'`]*'|[\d.e-]+))?`")


def with_flags(message: str, flags: Container[str] | None = None) -> str:
    """With `flags`, an argument that is not among them is left as it is."""

    def as_typed(argument: re.Match[str]) -> str:
        name = flag(argument["name"])
        if flags is not None and name not in flags:
            return argument[0]
        if argument["value"] in (None, "True"):
            return name
        return name + " " + argument["value"].strip("'")

    return _ARGUMENT.sub(as_typed, message)


class FlagFormatter(logging.Formatter):
    flags: Container[str] = ()  # those of the command that is running

    def format(self, record: logging.LogRecord) -> str:
        return without_controls(with_flags(super().format(record), self.flags))
