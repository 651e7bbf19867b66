"""The one run loop: progress, loss history, trackers, checkpoints and signals."""

import math
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, NoReturn, Protocol

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.devices import reporting_full_gpu
from glyph_hf.support.progress import Progress, logger
from glyph_hf.training.options import RunOptions

from .checkpoints import Checkpoint, Identity, identity_of
from .history import LossHistory
from .ranks import Ranks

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
    """Fill each array of `target` from the one of its name in `source`."""
    for name, array in target.items():
        if source[name].shape != array.shape:
            raise ValueError(f"{name} has the wrong shape")
        array[...] = source[name]


def run(
    objective: Objective,
    options: RunOptions,
    ranks: Ranks,
    data: Mapping[str, str],
    checkpoint: Checkpoint | None = None,
) -> list[list[float]]:
    """Train to the end, and return the mean loss as `[share of the run, loss]` points.

    `data` names the content of each input, such as the corpus, by a digest. A job that has opened
    its `checkpoint` already passes it.
    """
    checkpoint = checkpoint or Checkpoint(options)
    identity = identity_of(options, data)
    position, history = _starting_point(objective, options, checkpoint, identity)
    _check_ranks_agree(ranks, position, data)

    def items_at(position: int) -> int:
        return objective.items * position // objective.length

    saved_at = time.monotonic()
    with (
        _deferred_signals() as signals,
        ranks.tracking() as track,
        Progress("training", objective.items, objective.unit, items_at(position)) as progress,
    ):
        while position < objective.length:
            with reporting_full_gpu():
                step = objective.step(position)
            is_due = time.monotonic() - saved_at >= options.checkpoint_every
            # If one rank was told to stop or is due to save, they all do.
            loss, examples, stopping, saving = ranks.totals(
                [step.loss, step.examples, len(signals), is_due]
            )
            if not math.isfinite(loss):
                raise _diverged(options)

            history.add(step.position, objective.length, loss, examples)
            mean_loss = history.latest_mean()
            progress.advance(items_at(step.position) - items_at(position), f"loss {mean_loss:.4f}")
            position = step.position
            track(mean_loss, items_at(position))

            if stopping or (saving and position < objective.length):
                objective.synchronize()
                if ranks.is_main:
                    reached = {
                        "position": position,
                        "length": objective.length,
                        "sums": history.sums,
                    }
                    checkpoint.save(identity, objective.state(), reached)
                saved_at = time.monotonic()
            if stopping:
                _stop(ranks, signals)
    objective.synchronize()
    _check_trained(objective, options, history)
    return history.points()


def _starting_point(
    objective: Objective, options: RunOptions, checkpoint: Checkpoint, identity: Identity
) -> tuple[int, LossHistory]:
    """The position and the history so far. Resuming also restores the objective's state."""
    if not options.resume:
        return 0, LossHistory([])
    if not checkpoint.path.exists():
        logger.warning("there is no checkpoint at %s; starting from the beginning", checkpoint.path)
        return 0, LossHistory([])
    state, reached = checkpoint.load(identity)
    try:
        objective.restore(state)
        position = reached["position"]
        history = LossHistory(reached["sums"])
        fits = reached["length"] == objective.length and 0 <= position <= objective.length
    except (ValueError, KeyError, TypeError):
        raise checkpoint.damaged() from None
    if not fits:
        raise checkpoint.damaged()
    logger.info("resuming at %.0f%%", 100 * position / objective.length)
    return position, history


def _check_ranks_agree(ranks: Ranks, position: int, data: Mapping[str, str]) -> None:
    """The ranks compare one number, which depends on their position and on all their data."""
    mark = position + sum(int(digest[:8], 16) for digest in data.values())
    differs_from_main = mark != ranks.broadcast(mark)
    (differing_ranks,) = ranks.totals([differs_from_main])
    if differing_ranks:
        raise GlyphError(
            "the ranks have different data or checkpoints; give every machine the same files"
        )


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Collects SIGINT and SIGTERM, so that a run stops between steps."""
    received: list[int] = []
    earlier_handlers = {}
    if threading.current_thread() is threading.main_thread():  # no other may set a handler
        for number in (signal.SIGINT, signal.SIGTERM):
            earlier_handlers[number] = signal.signal(number, lambda sent, _: received.append(sent))
    try:
        yield received
    finally:
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)


def _stop(ranks: Ranks, signals: list[int]) -> NoReturn:
    # A rank that exits gets the others killed, so none may exit before the checkpoint is written.
    ranks.barrier()
    logger.warning("stopped; run it again with `resume=True` to go on")
    if signal.SIGINT in signals:
        raise KeyboardInterrupt
    raise SystemExit(128 + signal.SIGTERM)


def _check_trained(objective: Objective, options: RunOptions, history: LossHistory) -> None:
    """Refuse a finished run that diverged, or that met no example."""
    if not all(np.isfinite(array.sum()) for array in objective.state().values()):
        raise _diverged(options)
    if not history.has_examples:
        if getattr(options, "subsample", None):
            cause = "subsampling left no two words of a line; add text or pass `subsample=0`"
        else:
            cause = "no line has two words of the vocabulary; add text or lower `min_count`"
        raise GlyphError(f"nothing was trained: {cause}")
    # The rate falls to nothing, so a run that blew up may still end with a fair loss.
    blew_up = options.learning_rate >= _WILD_RATE and history.highest_mean() > objective.worst_loss
    if blew_up or history.final_mean() > objective.worst_loss:
        raise _diverged(options)


def _diverged(options: RunOptions) -> GlyphError:
    return GlyphError(
        f"training diverged and no model was saved; "
        f"lower `learning_rate` from {options.learning_rate}"
    )
