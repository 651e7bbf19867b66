"""Progress on standard error: a bar in a terminal, plain lines elsewhere."""

import logging
import sys
import time
from typing import Self

from tqdm import tqdm

logger = logging.getLogger("glyph_hf")
_SECONDS_BETWEEN_LINES = 10
_QUICK_SECONDS = 2


class Progress:
    """Shown only while the `glyph_hf` logger lets INFO through."""

    def __init__(
        self, name: str, total: int | None, unit: str, done: int = 0, only_if_long: bool = False
    ) -> None:
        """`done` is how much an earlier run did. With `only_if_long`, a quick job shows nothing."""
        self._only_if_long = only_if_long
        self._name = name
        self._total = total
        self._unit = unit
        self._done = done
        self._done_at_start = done
        self._start_time = time.monotonic()
        self._last_line_time = self._start_time
        self._note = ""
        self._bar = None
        if logger.isEnabledFor(logging.INFO) and sys.stderr.isatty():
            self._bar = tqdm(
                desc=name,
                total=total,
                initial=done,
                unit=f" {unit}",
                unit_scale=True,
                delay=_QUICK_SECONDS if only_if_long else 0,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type | None, *details: object) -> None:
        if self._bar is not None:
            self._bar.close()
        elif error is None:
            is_quick = time.monotonic() - self._start_time < _QUICK_SECONDS
            if not (self._only_if_long and is_quick):
                self._log_line()

    def advance(self, amount: int, note: str = "") -> None:
        self._done += amount
        self._note = note
        if self._bar is not None:
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(amount)
        elif time.monotonic() - self._last_line_time > _SECONDS_BETWEEN_LINES:
            self._log_line()

    def _log_line(self) -> None:
        self._last_line_time = time.monotonic()
        seconds = max(self._last_line_time - self._start_time, 1e-9)
        rate = (self._done - self._done_at_start) / seconds
        parts = [f"{self._done:,} {self._unit}", f"{rate:,.0f} {self._unit}/s", self._note]
        if self._total and rate:
            left = tqdm.format_interval(max(self._total - self._done, 0) / rate)
            parts = [f"{self._done / self._total:.0%}", *parts, f"{left} left"]
        logger.info("%s: %s", self._name, ", ".join(filter(None, parts)))
