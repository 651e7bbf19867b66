"""What travels with a model: its text rules, its vocabulary and its transformers classes.

These files are copied into every model folder for `trust_remote_code`, so they import only each
other, and nothing else of this package.
"""
