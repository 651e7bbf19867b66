"""Progress on standard error: a bar in a terminal, plain lines elsewhere."""

import logging
import sys
import time
from typing import Self

from tqdm import tqdm

logger = logging.getLogger("glyph_hf")
_SECONDS_BETWEEN_LINES = 10


class Progress:
    """Shown only while the `glyph_hf` logger lets INFO through."""

    def __init__(self, name: str, total: int | None, unit: str, done: int = 0) -> None:
        self._shown = logger.isEnabledFor(logging.INFO)
        self._name, self._total, self._unit = name, total, unit
        self._first = self._done = done
        self._started = self._last_line = time.monotonic()
        self._note = ""
        self._bar = None
        if self._shown and sys.stderr.isatty():
            self._bar = tqdm(desc=name, total=total, initial=done, unit=f" {unit}", unit_scale=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type | None, *details: object) -> None:
        if self._bar is not None:
            self._bar.close()
        elif error is None:
            self._line()

    def advance(self, amount: int, note: str = "") -> None:
        self._done += amount
        self._note = note
        if self._bar is not None:
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(amount)
        elif time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._line()

    def _line(self) -> None:
        self._last_line = time.monotonic()
        rate = (self._done - self._first) / max(self._last_line - self._started, 1e-9)
        parts = [f"{self._done:,} {self._unit}", f"{rate:,.0f} {self._unit}/s", self._note]
        if self._total and rate:
            left = tqdm.format_interval(max(self._total - self._done, 0) / rate)
            parts = [f"{self._done / self._total:.0%}", *parts, f"{left} left"]
        logger.info("%s: %s", self._name, ", ".join(filter(None, parts)))
