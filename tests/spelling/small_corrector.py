"""What the tests share with the maker of the stored corrector."""

import sys
from unittest import mock

import numpy as np
from helpers import ROOT

from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.cloze import REACH, ClozeNetwork, quantized
from glyph_hf.spelling.language.language_model import LanguageModel


def small_network(symbols):
    """In torch, as it is trained, and in NumPy."""
    import torch

    with mock.patch.object(sys, "path", [str(ROOT / "scripts"), *sys.path]):
        import train_cloze_network as script
    torch.manual_seed(0)
    symbols = "\0" + symbols
    with mock.patch.multiple(script, TABLE_WIDTH=4, SIDE_WIDTH=4, MIXING_WIDTH=4):
        network = script.Network(torch.zeros(len(symbols), 4), torch.ones(len(symbols)))
    for values in network.parameters():
        torch.nn.init.normal_(values, std=0.5)
    state = {name: values.numpy() for name, values in network.state_dict().items()}
    tensors = quantized(state | {"symbols": code_points(symbols)})
    for name in state.keys() - {"bias"}:  # so that both have the rounded weights
        state[name][:] = tensors[name] * tensors[f"{name}.scales"]
    return network, ClozeNetwork(tensors)


def contexts_of(points):
    return np.lib.stride_tricks.sliding_window_view(np.pad(points, REACH), 2 * REACH + 1)


def stored_outputs(folder):
    """Some numbers from each part of a stored corrector."""
    model = LanguageModel.load(folder)
    points = code_points(",我们明天到澜汐阁开会,她的头髮")
    log_chances = model.network.log_chances(contexts_of(points))[:3]
    gains = log_chances - log_chances[range(3), model.numbers(points[:3]), None]
    numbers = [
        *model.log_chances(points).mixture,
        *model.forms.chances(points),
        *gains[:, :5].ravel(),
    ]
    return {"numbers": list(map(float, numbers)), "words": model.idioms + model.idiom_variants}
