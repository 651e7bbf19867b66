"""The loss over the course of a run."""

import math

import numpy as np

_POINTS = 200  # in the history of a whole run
_LAST_PART = 10  # the end of a run is the last tenth of its points


class LossHistory:
    """The loss of each of a run's equal parts."""

    def __init__(self, sums: list[list[float]]) -> None:
        """`sums` has a row for each part so far: its number, its summed loss and its examples."""
        self.sums = sums

    def add(self, position: int, length: int, loss: float, examples: float) -> None:
        """Count a step that ended at `position` of a run of `length`."""
        point = math.ceil(_POINTS * position / length)
        if not self.sums or self.sums[-1][0] != point:
            self.sums.append([point, 0.0, 0.0])
        _, earlier_loss, earlier_examples = self.sums[-1]
        self.sums[-1] = [point, earlier_loss + loss, earlier_examples + examples]

    @property
    def has_examples(self) -> bool:
        return any(examples for _, _, examples in self.sums)

    def latest_mean(self) -> float:
        _, loss, examples = self.sums[-1]
        return loss / max(examples, 1)

    def highest_mean(self) -> float:
        return max(loss / examples for _, loss, examples in self.sums if examples)

    def final_mean(self) -> float:
        last_points = max(1, len(self.sums) // _LAST_PART)
        _, loss, examples = np.sum(self.sums[-last_points:], axis=0)
        return loss / max(examples, 1)

    def points(self) -> list[list[float]]:
        """Pairs of a share of the run and the mean loss there."""
        return [
            [point / _POINTS, round(loss / examples, 5)]
            for point, loss, examples in self.sums
            if examples
        ]
