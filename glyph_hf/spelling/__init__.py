"""What a writer meant: suggestions for a word, a model of the language, and the corrector."""
