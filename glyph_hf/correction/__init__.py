"""Working out what a writer meant: suggestions from the vocabulary or from a user's list."""
