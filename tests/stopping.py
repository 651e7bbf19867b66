"""Stopping a training run part of the way, as Ctrl-C or a scheduler does."""

import signal
from itertools import count
from unittest import mock

from glyph_hf.support.progress import Progress


def stopping_at(last_step, number=signal.SIGINT):
    """A context in which a run gets the signal after that step."""
    advance = Progress.advance
    steps = count(1)

    def advance_and_signal(progress, amount, note=""):
        advance(progress, amount, note)
        is_training = note.startswith("loss")
        if is_training and next(steps) == last_step:
            signal.raise_signal(number)

    return mock.patch.object(Progress, "advance", advance_and_signal)
