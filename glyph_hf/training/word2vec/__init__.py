"""CBOW and skip-gram, with or without characters, radicals and glyphs."""
