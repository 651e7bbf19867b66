"""The search index: its documents, the files that it follows, its ranking and its folder."""
