"""`reproduce`: both papers' models, their scores and their tables."""
