"""A small network that guesses each symbol from the ten on either side, without seeing it.

Two stacks of gated layers read the left and the right, and two more layers mix what they read.
N-grams remember more, but only the network can judge a context that it never met.
`scripts/train_cloze_network.py` trains it.
"""

import sys
from collections.abc import Mapping

import numpy as np

from glyph_hf.models.normalization import code_points, from_code_points
from glyph_hf.support.quantizing import quantize

FIRST_STEPS = (1, 2, 3)  # how far back the symbols are that a side's first layer reads
STEPS_BACK = (1, 2, 4)  # and the state that each later layer reads, beside that of its own place
MIXING_LAYERS = 2
NORM_EPSILON = 1e-6
_UNKNOWN_SYMBOLS = 100  # about how many of them share the chance of symbol 0


def quantized(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each matrix in int8, with a scale for each row."""
    tensors = {"symbols": weights["symbols"].astype(np.int32), "bias": weights["bias"]}
    for name in weights.keys() - tensors.keys():
        tensors[name], tensors[f"{name}.scales"] = quantize(weights[name])
    return tensors


def _matrices(tensors: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each quantized matrix as floats, transposed so that `inputs @ matrix` applies it."""
    matrices = {}
    for name, codes in tensors.items():
        if f"{name}.scales" in tensors:
            values = codes * tensors[f"{name}.scales"]
            matrices[name.removesuffix(".weight")] = np.ascontiguousarray(values.T)
    return matrices


class ClozeNetwork:
    def __init__(self, tensors: Mapping[str, np.ndarray]) -> None:
        """`tensors` are as `quantized` gives them. Symbol 0 stands for all unknown ones."""
        self.tensors = tensors
        self.symbols = from_code_points(tensors["symbols"])
        self._number_of_point = np.zeros(sys.maxunicode + 1, np.int16)
        self._number_of_point[code_points(self.symbols)] = np.arange(len(self.symbols))
        self._matrices = _matrices(tensors)
        self._embeddings = self._matrices["table"].T.copy()

    def gains(self, points: np.ndarray, places: np.ndarray, width: int) -> np.ndarray:
        """For some places, the log of how much likelier each symbol is than the one written.

        A zero among the code points separates texts. The rows are `width` long,
        and symbols past the network's own count as unknown ones.
        """
        numbers = self._number_of_point[points]
        logits = self._logits(self._embeddings[numbers], points, places)
        logits[:, 0] -= np.log(_UNKNOWN_SYMBOLS)
        logits -= logits[np.arange(len(places)), numbers[places], None]

        unknown_count = width - logits.shape[1]
        if not unknown_count:
            return logits
        return np.hstack([logits, logits[:, :1].repeat(unknown_count, 1)])

    def _logits(self, embeddings: np.ndarray, points: np.ndarray, places: np.ndarray) -> np.ndarray:
        left = self._read_side("left", embeddings, points)
        right = self._read_side("right", embeddings[::-1], points[::-1])[::-1]
        states = np.hstack([left[places], right[places]])
        for layer in range(MIXING_LAYERS):
            states += self._swiglu(f"mixing.{layer}", _rms_norm(states))
        guesses = _rms_norm(states) @ self._matrices["last"] * embeddings.shape[1] ** -0.5
        return guesses @ self._matrices["table"] + self.tensors["bias"]

    def _read_side(self, side: str, embeddings: np.ndarray, points: np.ndarray) -> np.ndarray:
        """A state for each place, from the symbols before it in its own text."""
        places = np.arange(len(points))
        last_separator = np.maximum.accumulate(np.where(points == 0, places, -1))
        since_separator = places - last_separator

        def earlier(states: np.ndarray, steps: int) -> np.ndarray:
            shifted = np.roll(states, steps, 0)
            shifted[since_separator <= steps] = 0
            return shifted

        neighbours = np.hstack([earlier(embeddings, steps) for steps in FIRST_STEPS])
        states = neighbours @ self._matrices[f"{side}.first"]
        for layer, steps in enumerate(STEPS_BACK):
            normalized = _rms_norm(states)
            inputs = np.hstack([normalized, earlier(normalized, steps)])
            states += self._swiglu(f"{side}.layers.{layer}", inputs)
        return states

    def _swiglu(self, name: str, inputs: np.ndarray) -> np.ndarray:
        gate, value = np.split(inputs @ self._matrices[f"{name}.up"], 2, 1)
        sigmoid = 0.5 + 0.5 * np.tanh(0.5 * gate)  # in a form that cannot overflow
        return (gate * sigmoid * value) @ self._matrices[f"{name}.down"]


def _rms_norm(states: np.ndarray) -> np.ndarray:
    return states / np.sqrt(np.square(states).mean(1, keepdims=True) + NORM_EPSILON)
