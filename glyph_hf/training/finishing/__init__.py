"""From trained vectors to a saved model: whitening, blending and character tables."""
