"""The one run loop: progress, loss history, trackers, checkpoints and signals."""

import math
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, Protocol

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.devices import reporting_full_gpu
from glyph_hf.support.progress import Progress, logger
from glyph_hf.training.options import RunOptions

from .checkpoints import Checkpoint
from .ranks import Ranks

_HISTORY_POINTS = 200
_WILD_RATE = 1.0  # above every default, so that noise in the loss never refuses a usual run


class Step(NamedTuple):
    position: int  # where the next step starts, the same on every rank
    loss: float  # summed over this rank's examples
    examples: float


class Objective(Protocol):
    """What is trained. Its random draws depend only on the seed and the position."""

    length: int  # the position at which training ends
    items: int  # how many `unit` the whole run goes through
    unit: str
    worst_loss: float  # a run that ends above this mean has diverged

    def step(self, position: int) -> Step: ...

    def synchronize(self) -> None:
        """Leave every rank with the same state."""

    def state(self) -> dict[str, np.ndarray]: ...

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Raises ValueError or KeyError if the state does not fit."""


def copy_state(target: Mapping[str, np.ndarray], source: Mapping[str, np.ndarray]) -> None:
    for name, array in target.items():
        if source[name].shape != array.shape:
            raise ValueError(f"{name} has the wrong shape")
        array[...] = source[name]


def diverged(options: RunOptions) -> GlyphError:
    return GlyphError(
        f"training diverged and no model was saved; "
        f"lower `learning_rate` from {options.learning_rate}"
    )


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Collects SIGINT and SIGTERM, so that a run stops between steps."""
    received: list[int] = []
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    before = {n: signal.signal(n, lambda number, _: received.append(number)) for n in numbers}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _resume(objective: Objective, checkpoint: Checkpoint) -> tuple[int, list[list[float]]]:
    if not checkpoint.path.exists():
        logger.warning("there is no checkpoint at %s; starting from the beginning", checkpoint.path)
        return 0, []
    state, saved = checkpoint.load()
    try:
        objective.restore(state)
        if not 0 <= saved["position"] <= objective.length == saved["length"]:
            raise GlyphError("the position is out of range")
    except (ValueError, KeyError, TypeError):
        raise checkpoint.damaged() from None
    logger.info("resuming at %.0f%%", 100 * saved["position"] / objective.length)
    return saved["position"], saved["sums"]


def run(
    objective: Objective, options: RunOptions, ranks: Ranks, data: Mapping[str, str]
) -> list[list[float]]:
    """Train to the end, and return the mean loss as `[share of the run, loss]` points."""
    checkpoint = Checkpoint(options, data)
    position, sums = _resume(objective, checkpoint) if options.resume else (0, [])
    # The ranks compare one number, which depends on their position and on all their data.
    mark = position + sum(int(digest[:8], 16) for digest in data.values())
    if ranks.totals([mark != ranks.broadcast(mark)])[0]:
        raise GlyphError(
            "the ranks have different data or checkpoints; give every machine the same files"
        )

    def items(at: int) -> int:
        return objective.items * at // objective.length

    saved_at = time.monotonic()
    with (
        _deferred_signals() as signals,
        ranks.tracking() as track,
        Progress("training", objective.items, objective.unit, items(position)) as progress,
    ):
        while position < objective.length:
            with reporting_full_gpu():
                step = objective.step(position)
            due = time.monotonic() - saved_at >= options.checkpoint_every
            loss, examples, stopping, saving = ranks.totals(
                [step.loss, step.examples, len(signals), due]
            )
            if not math.isfinite(loss):
                raise diverged(options)
            point = math.ceil(_HISTORY_POINTS * step.position / objective.length)
            if not sums or sums[-1][0] != point:
                sums.append([point, 0.0, 0.0])
            sums[-1][1:] = sums[-1][1] + loss, sums[-1][2] + examples
            recent = sums[-1][1] / max(sums[-1][2], 1)
            progress.advance(items(step.position) - items(position), f"loss {recent:.4f}")
            position = step.position
            track(recent, items(position))
            if stopping or (saving and position < objective.length):
                objective.synchronize()
                if ranks.is_main:
                    reached = {"position": position, "length": objective.length, "sums": sums}
                    checkpoint.save(objective.state(), reached)
                saved_at = time.monotonic()
            if stopping:
                # A rank that exits gets the others killed, so none may before the write ends.
                ranks.barrier()
                logger.warning("stopped; run it again with `resume=True` to go on")
                if signal.SIGINT in signals:
                    raise KeyboardInterrupt
                raise SystemExit(128 + signal.SIGTERM)
    objective.synchronize()
    if not all(np.isfinite(array.sum()) for array in objective.state().values()):
        raise diverged(options)
    if not any(examples for _, _, examples in sums):
        cause = (
            "subsampling left no two words of a line; add text or pass `subsample=0`"
            if getattr(options, "subsample", None)
            else "no line has two words of the vocabulary; add text or lower `min_count`"
        )
        raise GlyphError(f"nothing was trained: {cause}")
    _, last_loss, last_examples = np.sum(sums[-max(1, len(sums) // 10) :], axis=0)
    # The rate falls to nothing, so a run that blew up may still end with a fair loss.
    highest = max(loss / examples for _, loss, examples in sums if examples)
    blew_up = options.learning_rate >= _WILD_RATE and highest > objective.worst_loss
    if blew_up or last_loss > objective.worst_loss * max(last_examples, 1):
        raise diverged(options)
    return [
        [point / _HISTORY_POINTS, round(loss / examples, 5)]
        for point, loss, examples in sums
        if examples
    ]
