"""A word model as NumPy arrays: loading, queries, texts' vectors and other tools' formats."""
