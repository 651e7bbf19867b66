"""Reading users' files: text, tables, lists, and documents with their passages."""
