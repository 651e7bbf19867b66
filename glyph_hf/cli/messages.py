"""Messages name Python arguments, in backticks. The command line shows them as its flags."""

import logging
import re
from collections.abc import Container

from glyph_hf.support.inert_text import without_controls
from glyph_hf.support.options import flag

_ARGUMENT = re.compile(r"`([a-z_]+)(?:=(True|'[^'`]*'|[\d.e-]+))?`")


def with_flags(message: str, flags: Container[str] | None = None) -> str:
    """With `flags`, what is not among them is left as it is."""

    def shown(match: re.Match[str]) -> str:
        name, value = flag(match[1]), match[2]
        if flags is not None and name not in flags:
            return match[0]
        return name if value in (None, "True") else name + " " + value.strip("'")

    return _ARGUMENT.sub(shown, message)


class FlagFormatter(logging.Formatter):
    flags: Container[str] = ()

    def format(self, record: logging.LogRecord) -> str:
        return without_controls(with_flags(super().format(record), self.flags))
