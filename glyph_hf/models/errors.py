"""The errors that a user can cause and fix."""


class GlyphError(ValueError):
    """A mistake in a user's input. The message names the cause and the fix."""


class UnknownWordError(KeyError):
    """A word that has no vector and cannot be given one."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote the whole message


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote in one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
