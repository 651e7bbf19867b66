"""`GlyphReader`'s forward pass in NumPy, for the RNN models' unknown words."""

from collections.abc import Mapping

import numpy as np

_GRU_LAYERS = 2
_MOST_HEADS = 2
Tensors = Mapping[str, np.ndarray]


def read_glyphs(glyphs: np.ndarray, tensors: Tensors) -> np.ndarray:
    """One word's vector from its glyph features, a row per character."""
    states = glyphs
    for layer in range(_GRU_LAYERS):
        states = _gru(states, tensors, layer)
    heads = [head for head in range(_MOST_HEADS) if f"reader.heads.{head}.0.bias" in tensors]
    total = np.sum([_head(states[-1], tensors, head) for head in heads], axis=0)
    return (total - tensors["reader.centre"]) @ tensors["reader.projection"]


def _gru(inputs: np.ndarray, tensors: Tensors, layer: int) -> np.ndarray:
    """The state after each row of inputs, by the equations of `torch.nn.GRU`."""
    input_weight = tensors[f"reader.gru.weight_ih_l{layer}"]
    input_bias = tensors[f"reader.gru.bias_ih_l{layer}"]
    state_weight = tensors[f"reader.gru.weight_hh_l{layer}"]
    state_bias = tensors[f"reader.gru.bias_hh_l{layer}"]
    state = np.zeros(state_weight.shape[1], np.float32)
    states = []
    for from_input in inputs @ input_weight.T + input_bias:
        from_state = state @ state_weight.T + state_bias
        input_reset, input_update, input_new = from_input.reshape(3, -1)
        state_reset, state_update, state_new = from_state.reshape(3, -1)
        reset = _sigmoid(input_reset + state_reset)
        update = _sigmoid(input_update + state_update)
        state = (1 - update) * np.tanh(input_new + reset * state_new) + update * state
        states.append(state)
    return np.stack(states)


def _head(values: np.ndarray, tensors: Tensors, head: int) -> np.ndarray:
    # The numbers are the dense layers' places in a `Sequential`, where an ELU follows each.
    for layer in (f"reader.heads.{head}.0", f"reader.heads.{head}.2"):
        values = _elu(values @ tensors[f"{layer}.weight"].T + tensors[f"{layer}.bias"])
    return values


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)  # in this form it cannot overflow


def _elu(values: np.ndarray) -> np.ndarray:
    return np.where(values > 0, values, np.expm1(np.minimum(values, 0)))
