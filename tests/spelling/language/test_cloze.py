"""The network in NumPy, against the one that is trained in torch."""

import numpy as np
import torch
from spelling.small_corrector import contexts_of, small_network

from glyph_hf.models.normalization import code_points


def test_the_network_computes_what_was_trained():
    trained, network = small_network("天地人山水")
    for text in ["天地人山水山人地天天地人山水", "水", "人山人"]:
        numbers = torch.tensor([network.symbols.index(symbol) for symbol in text])
        logits = trained(trained.table[numbers][None])[0] @ trained.table.T + trained.bias
        expected = logits.log_softmax(1).detach().numpy()
        found = network.log_chances(contexts_of(code_points(text)))
        np.testing.assert_allclose(found[:, 1:], expected[:, 1:], atol=1e-4)
