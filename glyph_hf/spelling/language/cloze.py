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
REACH = FIRST_STEPS[-1] + sum(STEPS_BACK)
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

    def log_chances(self, contexts: np.ndarray) -> np.ndarray:
        """For each row of code points, the log chance of each symbol in its middle.

        A row has `REACH` symbols on either side, and zeros beyond the ends of its text.
        """
        embeddings = self._embeddings[self._number_of_point[contexts]] * (contexts > 0)[..., None]
        left = self._read_side("left", embeddings[:, REACH - 1 :: -1])
        right = self._read_side("right", embeddings[:, REACH + 1 :])
        states = np.hstack([left, right])
        for layer in range(MIXING_LAYERS):
            states += self._swiglu(f"mixing.{layer}", _rms_norm(states))
        guesses = _rms_norm(states) @ self._matrices["last"] * embeddings.shape[2] ** -0.5
        logits = guesses @ self._matrices["table"] + self.tensors["bias"]
        logits -= logits.max(1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(1, keepdims=True))
        logits[:, 0] -= np.log(_UNKNOWN_SYMBOLS)
        return logits

    def _read_side(self, side: str, embeddings: np.ndarray) -> np.ndarray:
        """The state for a place, from its neighbours on one side, the nearest first.

        Each layer reaches twice as far back as the one before, so it needs half as many states.
        """
        count = 2 ** len(STEPS_BACK)
        neighbours = [embeddings[:, steps - 1 : steps - 1 + count] for steps in FIRST_STEPS]
        first = self._matrices[f"{side}.first"]
        states = np.concatenate(neighbours, 2).reshape(-1, len(first)) @ first
        width = states.shape[1]
        for layer in range(len(STEPS_BACK)):
            pairs = _rms_norm(states).reshape(-1, 2 * width)
            states = states[::2] + self._swiglu(f"{side}.layers.{layer}", pairs)
        return states

    def _swiglu(self, name: str, inputs: np.ndarray) -> np.ndarray:
        gate, value = np.split(inputs @ self._matrices[f"{name}.up"], 2, 1)
        sigmoid = 0.5 + 0.5 * np.tanh(0.5 * gate)  # in a form that cannot overflow
        return (gate * sigmoid * value) @ self._matrices[f"{name}.down"]


def _rms_norm(states: np.ndarray) -> np.ndarray:
    return states / np.sqrt(np.square(states).mean(1, keepdims=True) + NORM_EPSILON)
