"""Reading users' files: text, tables and lists, and a corpus encoded as a stream of word ids."""
