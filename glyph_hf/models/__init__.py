"""What travels with a model: its text rules, its vocabulary and its transformers classes.

These files are copied into every model folder for `trust_remote_code`, so they import only each
other, as `from .x import y`, and nothing else of this package. Their names must not change:
that is how the code in an earlier release's folder is told from a user's own files.
"""
