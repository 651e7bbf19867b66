"""The models' verdict on a batch: the likely edits, each with its log odds."""

from typing import TYPE_CHECKING

import numpy as np

from .batch import Batch
from .candidates import Candidates, guessed, propose
from .edits import Proposal
from .evidence import Evidence, gather
from .odds import log_odds

if TYPE_CHECKING:
    from .masked_lm import MaskedLanguageModel

_LEAST_DOUBT = -5.5, -3.0  # the log odds at which one symbol, and a pair, is worth masking


def first_judge(batch: Batch) -> str:
    return "network" if batch.model.network else "ngrams"


def own_evidence(batch: Batch) -> tuple[Candidates, Evidence]:
    batch.keep_to_surprises()
    edits, gains = propose(batch), batch.network_gains
    edits, evidence = gather(batch, edits, None if gains is None else edits.total(batch, gains))
    if gains is not None:  # in a pair, the network sees the other wrong half, which misleads it
        evidence["network"] = evidence.pop("other_model") * ~edits.pair
    return edits, evidence


def masked_evidence(batch: Batch, judge: "MaskedLanguageModel") -> tuple[Candidates, Evidence]:
    """The judge is asked about the doubtful places, and may propose other symbols for them."""
    tokens = judge.read(batch)
    batch.free &= tokens >= 0
    edits, evidence = own_evidence(batch)
    doubtful = edits.take(
        log_odds(evidence, first_judge(batch)) > np.take(_LEAST_DOUBT, edits.pair)
    )
    gains = judge.gains(batch, tokens, list(dict.fromkeys(doubtful.spans)))
    edits = edits.take(np.array([span in gains for span in edits.spans], bool))
    edits = Candidates.joined(edits, *(guessed(batch, *asked) for asked in gains.items()))
    rows = zip(edits.spans, edits.firsts.tolist(), edits.seconds.tolist(), strict=True)
    masked = np.array([gains[s][0, a] + (b and gains[s][1, b]) for s, a, b in rows], np.float32)
    edits, evidence = gather(batch, edits, masked)  # the network adds nothing to the judge
    evidence["masked"] = evidence.pop("other_model")
    evidence["masked_pair"] = evidence["masked"] * edits.pair
    return edits, evidence


def judged(batch: Batch, judge: "MaskedLanguageModel | None") -> list[Proposal]:
    edits, evidence = masked_evidence(batch, judge) if judge else own_evidence(batch)
    odds = log_odds(evidence, "masked_lm" if judge else first_judge(batch)).tolist()
    return list(
        map(Proposal, edits.starts.tolist(), edits.replacements(batch.model.alphabet), odds)
    )
