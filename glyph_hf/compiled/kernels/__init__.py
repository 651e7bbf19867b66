"""Numba functions that `native.py` compiles. They cannot allocate, raise or check bounds."""
