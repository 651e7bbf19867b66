"""A corpus as a cached stream of word ids: cutting, finding new words, and counting."""
