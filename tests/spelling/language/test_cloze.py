"""The network in NumPy, against the one that is trained in torch."""

import numpy as np
import torch
from spelling.small_corrector import small_network

from glyph_hf.models.normalization import code_points


def test_the_network_computes_what_was_trained_and_texts_do_not_mix():
    trained, network = small_network("天地人山水")
    texts = ["天地人山水山人地天天地人山水", "水", "人山人"]
    expected = []
    for text in texts:
        numbers = torch.tensor([network.symbols.index(symbol) for symbol in text])
        logits = trained(trained.table[numbers][None])[0] @ trained.table.T + trained.bias
        expected += (logits - logits.gather(1, numbers[:, None])).tolist()
    points = code_points("\0".join(texts))
    found = network.gains(points, np.flatnonzero(points), len(network.symbols))
    np.testing.assert_allclose(found[:, 1:], np.array(expected)[:, 1:], atol=1e-4)
