"""The `glyph-hf` command.

Each command is a module of this package, named after it and listed in `parsing.COMMANDS`. The
module has a function `run(options: SomeOptions)`, and the fields of that options class are the
command's arguments. Only the chosen command's module is imported, and what is slow to import waits
until `run`.
"""

import io
import logging
import os
import sys
from collections.abc import Sequence

from glyph_hf.models.errors import GlyphError, UnknownWordError
from glyph_hf.support.inert_text import one_line

from .messages import FlagFormatter, with_flags
from .parsing import parse

_MISTAKE = 2  # argparse's status for a user's mistake
_INTERRUPTED = 130  # a shell's status for SIGINT
_BROKEN_PIPE = 141  # and for SIGPIPE


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default this process's, and return its exit status."""
    _set_up_streams()
    formatter = FlagFormatter()
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logger = logging.getLogger("glyph_hf")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        command, values = parse(sys.argv[1:] if arguments is None else arguments)
        formatter.flags = command.flags
        status = command.run(command.options_class(**values))
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has what it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except (GlyphError, UnknownWordError, OSError) as error:
        return _refused(with_flags(str(error), formatter.flags))
    except MemoryError:
        return _refused("out of memory; use less text, a smaller model or a larger machine")
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        logger.removeHandler(handler)
    return status or 0


def _set_up_streams() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # Windows would redirect it in a legacy code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


def _refused(message: str) -> int:
    print("glyph-hf: error:", one_line(message), file=sys.stderr)
    return _MISTAKE
