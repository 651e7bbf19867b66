"""The other models: GloVe, the RNNs, Sun et al.'s, glyph encoders and text vectors."""
