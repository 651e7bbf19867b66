"""What correct Chinese looks like: n-grams, a small network and a dictionary's words."""
