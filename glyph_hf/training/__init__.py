"""Everything that learns. Start at `architectures.py` and `options.py`."""
