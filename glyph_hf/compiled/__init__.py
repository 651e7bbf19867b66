"""Text to words and vectors in machine code, with no Python string for each word.

`models/` states the rules in plain Python, since it must run without this package. This package
applies the same rules many times faster, and its tests hold it to them.

The files here make tables and call `kernels/`, which is imported only to be compiled.
"""
