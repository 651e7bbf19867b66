"""The kernels of CBOW and skip-gram, for CPU threads, torch and Triton.

Numba's cache watches only the file in which a kernel stands, and not the files that it calls.
After a change to `emitter.py`, `simd.py` or any `cpu_*.py`, touch every `cpu_*.py`.
"""
