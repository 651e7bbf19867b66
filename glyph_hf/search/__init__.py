"""The search index: its passages, BM25, ranking, storage and near-duplicates."""
