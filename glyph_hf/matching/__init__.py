"""Matching a name, however it was typed or shortened, to the entries of a list.

`ranking` takes a name through these steps:

1. `plain_names` writes the name and the entries in one way.
2. `query` shortlists the entries that share the most with it.
3. `alignment` pairs its characters with those of each entry, and `comparison` sorts out the result.
4. `evidence` describes each comparison in numbers, and `weights` turns those into scores.
   `conflicts` says where the two cannot be one thing, from what `name_parts` knows of names.

`linking` takes a whole column through them, and `links` says what became of each name.
"""
