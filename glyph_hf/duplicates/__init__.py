"""Grouping the texts that are copies: MinHash proposes pairs, and their differences decide."""
