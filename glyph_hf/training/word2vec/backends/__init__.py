"""The same CBOW and skip-gram update for CPU threads, for torch and for Triton."""
