"""A query in the forms that the ranking needs: weighted terms, words and a vector."""

from typing import NamedTuple

import numpy as np

from glyph_hf.compiled.terms import units

from .bm25 import document_frequencies, idf
from .encoders import Encoders
from .proximity import neighbour_pairs
from .snapshot import Snapshot
from .word_matching import QueryWords, WordMatcher

PAIR_WEIGHT = 0.5  # of a pair of neighbouring units, against the lighter of the two


class Query(NamedTuple):
    text: str
    units: np.ndarray  # its characters, Latin words and numbers
    terms: np.ndarray  # the units, and then their pairs
    weights: np.ndarray  # of each term, with its IDF
    words: QueryWords
    vector: np.ndarray
    length: float  # in units, where filler and words that mean little count for less


def parse_query(text: str, snapshot: Snapshot, encoders: Encoders, matcher: WordMatcher) -> Query:
    query_units = units([text], encoders.fold).values
    terms = np.append(query_units, neighbour_pairs(query_units))
    words = matcher.query_words(text, snapshot.shards)

    meanings = [words.unit_weights.get(unit, 1) for unit in query_units.tolist()]
    unit_weights = np.array(meanings, np.float32)
    pair_weights = PAIR_WEIGHT * np.minimum(unit_weights[:-1], unit_weights[1:])
    frequencies = document_frequencies(snapshot.shards, terms).clip(min=1)
    weights = np.append(unit_weights, pair_weights) * idf(frequencies, snapshot.passage_count)

    if encoders.sentence_encoder:
        vector = encoders.sentence_encoder.queries([encoders.closed_up(text)])[0]
    else:
        vector = words.text_vector
    return Query(
        text=text,
        units=query_units,
        terms=terms,
        weights=weights,
        words=words,
        vector=vector,
        length=float(unit_weights.sum()),
    )
