"""Models of Chinese text: what correct text looks like, and which slips its writers make."""
