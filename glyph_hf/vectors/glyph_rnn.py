"""`GlyphReader`'s forward pass in NumPy, for the RNN models' unknown words."""

from collections.abc import Mapping

import numpy as np


def _elu(values: np.ndarray) -> np.ndarray:
    return np.where(values > 0, values, np.expm1(np.minimum(values, 0)))


def read_glyphs(glyphs: np.ndarray, tensors: Mapping[str, np.ndarray]) -> np.ndarray:
    """One word's vector from its glyph features, a row per character."""

    def dense(name: str, values: np.ndarray) -> np.ndarray:
        weight, bias = (tensors["reader." + name.format(part)] for part in ("weight", "bias"))
        return values @ weight.T + bias

    for layer in range(2):
        state = np.zeros(tensors["reader.gru.weight_hh_l0"].shape[1], np.float32)
        states = []
        for entering in dense(f"gru.{{}}_ih_l{layer}", glyphs):
            fed = entering.reshape(3, -1)
            kept = dense(f"gru.{{}}_hh_l{layer}", state).reshape(3, -1)
            reset, update = 0.5 + 0.5 * np.tanh((fed[:2] + kept[:2]) / 2)
            state = (1 - update) * np.tanh(fed[2] + reset * kept[2]) + update * state
            states.append(state)
        glyphs = np.stack(states)
    heads = [head for head in ("heads.0", "heads.1") if f"reader.{head}.0.bias" in tensors]
    outputs = [_elu(dense(h + ".2.{}", _elu(dense(h + ".0.{}", state)))) for h in heads]
    return (np.sum(outputs, axis=0) - tensors["reader.centre"]) @ tensors["reader.projection"]
