"""The judges of a batch's edits. Each is slower than the one before, and sees only what that left.

| Judge | Its evidence |
|---|---|
| `screening` | The n-grams, and how readily such a slip is made |
| `network` | That, the dictionary and the network. Without a network it is `ngrams` |
| `masked_lm` | The last judge's odds, and a masked language model |
"""

from typing import NamedTuple

import numpy as np

from glyph_hf.spelling.language.cloze import REACH

from .batch import Batch
from .candidates import Candidates, Kind, best_of_each
from .cloze_evidence import Guesser, cloze_evidence, guesses
from .edits import Proposal
from .error_rates import Contest
from .evidence import Evidence, first_evidence, slip_costs
from .odds import log_odds
from .proposing import cost_rows, propose, wrong_characters
from .reading import Reading
from .word_evidence import word_evidence

SCREENING = "screening"
MASKED_LM = "masked_lm"
# The chance that an edit needs to come before a judge.
LEAST_CHANCES = {"ngrams": 0.002, "network": 0.002, MASKED_LM: 0.01}

# An edit's support is its gain by the n-grams, less its cost times this.
_COST_WEIGHT = 1.5
_LEAST_SUPPORT = dict.fromkeys(Kind, 1.0) | {
    Kind.WRONG: -7.0,
    Kind.HOMOPHONE: -7.0,
    Kind.PARTICLE: -4.0,
    Kind.DOUBLED: -1.0,
}
_GUESSES_TRIED = 2  # of a masked language model's own, at a place
_LEAST_GUESS_SUPPORT = -4.0
# Each key changes what some other evidence is worth, so their products are weighed too.
_DEPENDS_ON = {
    "written_in_word": "guess meant_fit ngrams dictionary written_frequency strangeness same_keys",
    "same_keys": "meant_frequency strangeness word_for_word",
    "strangeness": "guess dictionary",
    "missing": "meant_fit dictionary written_in_word",
    "word_length": "guess",
    "confused": "guess",
    "unlike_sound": "dictionary",
}
# What a masked language model is weighed with, beside the last judge's odds.
_WEIGHED_AGAIN = (
    "always", "particle", "homophone", "swapped", "missing", "extra", "doubled",
    "cost", "ngrams", "dictionary", "strangeness", "grammar",
)  # fmt: skip


class Shortlist(NamedTuple):
    edits: Candidates
    evidence: Evidence

    def take(self, chosen: np.ndarray) -> "Shortlist":
        evidence = {name: values[chosen] for name, values in self.evidence.items()}
        return Shortlist(self.edits.take(chosen), evidence)

    def contest(self, judge: str) -> Contest:
        return Contest(self.edits.starts, self.edits.ends, log_odds(self.evidence, judge))

    def proposals(self, logs: np.ndarray) -> list[Proposal]:
        starts = self.edits.starts.tolist()
        ends = self.edits.ends.tolist()
        return list(map(Proposal, starts, ends, self.edits.replacements(), logs.tolist()))


def built_in_judge(batch: Batch) -> str:
    return "network" if batch.model.network else "ngrams"


def for_screening(reading: Reading, editable: np.ndarray) -> Shortlist:
    edits = propose(reading, editable)
    gains = reading.gains(edits)
    costs, _ = slip_costs(reading.batch, edits)
    support = gains.model + gains.own_part.clip(min=0) - _COST_WEIGHT * costs
    kept = support > np.array([_LEAST_SUPPORT[kind] for kind in Kind])[edits.kinds]
    edits = edits.take(kept)
    return Shortlist(edits, first_evidence(reading, edits, gains.take(kept)))


def for_built_in_judge(reading: Reading, shortlist: Shortlist) -> Shortlist:
    batch = reading.batch
    of_words, is_barred = word_evidence(reading, shortlist.edits)
    edits, evidence = Shortlist(shortlist.edits, shortlist.evidence | of_words).take(~is_barred)
    if network := batch.model.network:
        guesser = Guesser(network.log_chances, REACH, reads_characters=False)
        evidence |= cloze_evidence(batch, edits, guesser)
    for condition, names in _DEPENDS_ON.items():
        for name in filter(evidence.__contains__, names.split()):
            evidence[f"{name}*{condition}"] = evidence[name] * evidence[condition]
    return Shortlist(edits, evidence)


def for_masked_lm(reading: Reading, doubtful: Candidates, guesser: Guesser) -> Shortlist:
    """Where a character is in doubt, the model may propose another."""
    batch = reading.batch
    places = np.unique(doubtful.starts[doubtful.kinds == Kind.WRONG])
    log_chances = guesses(batch, places, guesser)
    of_written = log_chances[np.arange(len(places)), batch.model.numbers(batch.points[places])]
    support = log_chances - of_written[:, None] - _COST_WEIGHT * cost_rows(batch, places)
    rows, numbers = np.nonzero(support > _LEAST_GUESS_SUPPORT)
    best = best_of_each(rows, support[rows, numbers], _GUESSES_TRIED)
    edits = Candidates.joined(doubtful, wrong_characters(batch, places[rows[best]], numbers[best]))

    screened = Shortlist(edits, first_evidence(reading, edits, reading.gains(edits)))
    edits, earlier = for_built_in_judge(reading, screened)
    evidence = {name: earlier[name] for name in _WEIGHED_AGAIN}
    evidence["earlier_odds"] = log_odds(earlier, built_in_judge(batch))
    return Shortlist(edits, evidence | cloze_evidence(batch, edits, guesser))
