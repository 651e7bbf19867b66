"""Finding and fixing the wrong characters in running text."""
