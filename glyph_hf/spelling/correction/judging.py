"""The models' verdict on a batch: the likely edits, each with its log odds."""

from typing import TYPE_CHECKING

import numpy as np

from .batch import Batch
from .candidates import Candidates, guessed, propose
from .edits import Proposal
from .evidence import Shortlist, gather
from .odds import log_odds
from .suspects import Suspects

if TYPE_CHECKING:
    from .masked_lm import MaskedLanguageModel

# The log odds above which an edit is worth asking a masked language model about.
_DOUBTFUL_SYMBOL = -5.5
_DOUBTFUL_PAIR = -3.0


def judged(
    batch: Batch, editable: np.ndarray, masked_lm: "MaskedLanguageModel | None" = None
) -> list[Proposal]:
    """The edits that the models propose at the `editable` places."""
    edits, evidence = shortlist(batch, editable, masked_lm)
    odds = log_odds(evidence, "masked_lm" if masked_lm else _built_in_judge(batch))
    replacements = edits.replacements(batch.model.alphabet)
    return list(map(Proposal, edits.starts.tolist(), replacements, odds.tolist()))


def shortlist(
    batch: Batch, editable: np.ndarray, masked_lm: "MaskedLanguageModel | None" = None
) -> Shortlist:
    """The same edits, with their evidence not yet weighed."""
    if masked_lm:
        return _by_masked_lm(batch, editable, masked_lm)
    return _by_built_in_models(Suspects(batch, editable))


def _built_in_judge(batch: Batch) -> str:
    """The name of the weights for what `_by_built_in_models` gives."""
    return "network" if batch.model.network else "ngrams"


def _by_built_in_models(suspects: Suspects) -> Shortlist:
    edits = propose(suspects)
    if suspects.network_gains is None:
        return gather(suspects, edits)
    edits, evidence = gather(suspects, edits, edits.total(suspects, suspects.network_gains))
    # In a pair the network sees the other wrong half, which misleads it.
    evidence["network"] = np.where(edits.is_pair, 0, evidence.pop("other_model"))
    return Shortlist(edits, evidence)


def _by_masked_lm(
    batch: Batch, editable: np.ndarray, masked_lm: "MaskedLanguageModel"
) -> Shortlist:
    """It is asked about the doubtful places, and may propose other symbols for them."""
    tokens = masked_lm.read(batch)
    suspects = Suspects(batch, editable & (tokens >= 0))
    first_round = _by_built_in_models(suspects)
    gains = masked_lm.gains(batch, tokens, _doubtful_spans(batch, first_round))

    was_asked = np.array([span in gains for span in first_round.edits.spans], bool)
    guesses = [guessed(suspects, span, rows) for span, rows in gains.items()]
    edits = Candidates.joined(first_round.edits.take(was_asked), *guesses)

    # The network's gains are left out, since they add nothing to the masked model's.
    edits, evidence = gather(suspects, edits, _total_gains(edits, gains))
    evidence["masked"] = evidence.pop("other_model")
    evidence["masked_pair"] = edits.only_in_pairs(evidence["masked"])
    return Shortlist(edits, evidence)


def _doubtful_spans(batch: Batch, first_round: Shortlist) -> list[range]:
    edits, evidence = first_round
    least = np.where(edits.is_pair, _DOUBTFUL_PAIR, _DOUBTFUL_SYMBOL)
    doubtful = edits.take(log_odds(evidence, _built_in_judge(batch)) > least)
    return list(dict.fromkeys(doubtful.spans))


def _total_gains(edits: Candidates, gains: dict[range, np.ndarray]) -> np.ndarray:
    """The sum over each edit's symbols, from a row of gains for each place of its span."""
    totals = []
    for span, (_, first, second) in zip(edits.spans, edits.each(), strict=True):
        total = gains[span][0, first]
        if second:
            total += gains[span][1, second]
        totals.append(total)
    return np.array(totals, np.float32)
