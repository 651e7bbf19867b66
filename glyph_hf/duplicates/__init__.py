"""Grouping the texts that are copies of each other.

1. `wording`, `punctuation` and `filler` take from a text what cannot change its meaning.
2. `neighbours` proposes pairs of texts, by MinHash.
3. `judging` says whether all that a pair differs in is harmless. It asks `bodies` and
   `boilerplate` about credits and the like, and `details` about letter case and character forms.
4. `groups` joins the copies, and with a threshold also those that `loose` accepts.
   That asks `disagreements` whether they differ in a figure, a name or a negation.

`describing` tells a user how two texts differ, and `labels` which rows of a table can go.
"""
