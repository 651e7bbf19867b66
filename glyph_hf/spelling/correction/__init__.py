"""Finding and fixing the wrong characters in running text. `proofreading.py` runs the steps."""
