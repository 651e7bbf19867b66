"""A small network that guesses each symbol from the ten on either side, without seeing it.

Two stacks of gated layers read the left and the right, and two more layers mix what they found.
N-grams remember more, but they know nothing of a context that they never met; this does.
`scripts/train_cloze_network.py` trains it.
"""

import sys
from collections.abc import Mapping

import numpy as np

from glyph_hf.models.normalization import code_points, from_code_points
from glyph_hf.support.quantizing import quantize

FIRST_STEPS, STEPS_BACK, MIXING_LAYERS = (1, 2, 3), (1, 2, 4), 2
_UNKNOWN_SYMBOLS = 100  # about how many of them share the chance of the first


def quantized(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each matrix in int8, with a scale for each row."""
    tensors = {"symbols": weights["symbols"].astype(np.int32), "bias": weights["bias"]}
    for name in weights.keys() - tensors.keys():
        tensors[name], tensors[f"{name}.scales"] = quantize(weights[name])
    return tensors


class ClozeNetwork:
    def __init__(self, tensors: Mapping[str, np.ndarray]) -> None:
        """`tensors` are as `quantized` gives them. The first symbol stands for all unknown ones."""
        self.tensors, self.symbols = tensors, from_code_points(tensors["symbols"])
        self._numbers = np.zeros(sys.maxunicode + 1, np.int16)
        self._numbers[code_points(self.symbols)] = np.arange(len(self.symbols))
        self._weights = {
            name.removesuffix(".weight"): np.ascontiguousarray((codes * scales).T)
            for name, codes in tensors.items()
            if (scales := tensors.get(f"{name}.scales")) is not None
        }
        self._table = self._weights["table"].T.copy()

    def gains(self, points: np.ndarray, places: np.ndarray, width: int) -> np.ndarray:
        """For some places, the log of how much likelier each symbol is than the one written.

        A zero among the code points separates texts. The rows are `width` long,
        and symbols past the network's own count as unknown ones.
        """
        numbers = self._numbers[points]
        rows = self._table[numbers]
        left, right = (
            self._side("left", rows, points),
            self._side("right", rows[::-1], points[::-1]),
        )
        states = np.hstack([left[places], right[::-1][places]])
        for layer in range(MIXING_LAYERS):
            states += self._gate(f"mixing.{layer}", _normalized(states))
        guesses = _normalized(states) @ self._weights["last"] * rows.shape[1] ** -0.5
        logits = guesses @ self._weights["table"] + self.tensors["bias"]
        logits[:, 0] -= np.log(_UNKNOWN_SYMBOLS)
        logits -= logits[np.arange(len(places)), numbers[places], None]
        extra = width - logits.shape[1]
        return np.hstack([logits, logits[:, :1].repeat(extra, 1)]) if extra else logits

    def _side(self, side: str, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
        places = np.arange(len(points))
        depths = places - np.maximum.accumulate(np.where(points == 0, places, -1))

        def earlier(states: np.ndarray, steps: int) -> np.ndarray:
            shifted = np.roll(states, steps, 0)
            shifted[depths <= steps] = 0
            return shifted

        states = np.hstack([earlier(rows, s) for s in FIRST_STEPS]) @ self._weights[f"{side}.first"]
        for layer, steps in enumerate(STEPS_BACK):
            plain = _normalized(states)
            states += self._gate(
                f"{side}.layers.{layer}", np.hstack([plain, earlier(plain, steps)])
            )
        return states

    def _gate(self, name: str, inputs: np.ndarray) -> np.ndarray:
        gate, value = np.split(inputs @ self._weights[f"{name}.up"], 2, 1)
        silu = gate * (0.5 + 0.5 * np.tanh(0.5 * gate))
        return (silu * value) @ self._weights[f"{name}.down"]


def _normalized(states: np.ndarray) -> np.ndarray:
    return states / np.sqrt(np.square(states).mean(1, keepdims=True) + 1e-6)
