"""Matching a name, however it was typed or shortened, to the entries of a list."""
