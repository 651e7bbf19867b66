"""From all the proposals for a batch to the edits of each piece, spelt in its script."""

from collections.abc import Iterator, Sequence

import numpy as np

from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, convert, script_of, written_in
from glyph_hf.spelling.language.symbols import symbol_by_symbol

from .batch import Batch
from .edits import Edit, Proposal
from .odds import confidences, rivals

LEAST_THRESHOLD = 0.01
_LEAST_LOG_ODDS = -8.0
_MOST_PROPOSALS = 1000  # for a piece, since each is set against every other
_CONTEXT = 4  # symbols on either side, that say how one is written


def preferring(listed: list[Proposal], others: list[Proposal]) -> list[Proposal]:
    """Without the others that would put something else where a listed term is likely."""
    wanted = {
        at: symbol
        for edit in listed
        if edit.log_odds > 0
        for at, symbol in enumerate(edit.symbols, edit.start)
    }

    def agrees(edit: Proposal) -> bool:
        return all(wanted.get(at, new) == new for at, new in enumerate(edit.symbols, edit.start))

    return [*listed, *filter(agrees, others)] if wanted else listed + others


def chosen(batch: Batch, proposals: Sequence[Proposal], threshold: float) -> list[list[Edit]]:
    by_piece: list[dict[tuple[int, str, str], Proposal]] = [{} for _ in batch.pieces]
    # Where two sources propose one edit, the surer speaks for it, and the first spells it.
    for new in proposals:
        if new.log_odds > _LEAST_LOG_ODDS:
            own = by_piece[batch.owners[new.start]]
            only_form = batch.symbols.startswith(new.symbols, new.start)
            key = new.start, new.symbols, new.spelling if only_form else ""
            old = own.get(key, new)
            own[key] = old._replace(log_odds=max(old.log_odds, new.log_odds))
    return [
        sorted(_winners(batch, list(own.values()), threshold)) if own else [] for own in by_piece
    ]


def _winners(batch: Batch, proposals: list[Proposal], threshold: float) -> Iterator[Edit]:
    proposals = sorted(proposals, key=lambda proposal: -proposal.log_odds)[:_MOST_PROPOSALS]
    starts = np.array([proposal.start for proposal in proposals])
    rivalry = rivals(starts, starts + [len(proposal.symbols) for proposal in proposals])
    first, last = batch.span_of_piece(starts[0])
    logs = np.array([proposal.log_odds for proposal in proposals])
    chances, beaten = confidences(logs, rivalry, last - first).round(3), np.zeros(len(logs), bool)
    for row in np.argsort(-chances, kind="stable").tolist():
        if chances[row] < max(threshold, LEAST_THRESHOLD):
            break
        if not beaten[row]:
            beaten |= rivalry[row]
            yield from _edits(batch, proposals[row], min(float(chances[row]), 0.999))


def _edits(batch: Batch, proposal: Proposal, confidence: float) -> Iterator[Edit]:
    """One edit, or one for each character if there are spaces between them."""
    piece = batch.pieces[batch.owners[proposal.start]]
    spelling = proposal.spelling or _spelling(batch, proposal)
    offsets = batch.offsets[proposal.start : proposal.start + len(spelling)].tolist()
    together = offsets[-1] - offsets[0] < len(spelling)
    for at, new in [(offsets[0], spelling)] if together else zip(offsets, spelling, strict=True):
        start = piece.start + at
        yield Edit(start, start + len(new), piece.text[at : at + len(new)], new, confidence)


def _spelling(batch: Batch, proposal: Proposal) -> str:
    """A symbol may have several characters: 发 is 發 or 髮, and 着 is 着 or 著, by the word."""
    start, symbols, _, _ = proposal
    piece = batch.pieces[batch.owners[start]]
    (first, last), end = batch.span_of_piece(start), start + len(symbols)
    script = script_of(piece.text) or script_of(batch.written(start)) or piece.script
    if script == TRADITIONAL:
        before = batch.symbols[max(start - _CONTEXT, first) : start]
        text = convert(
            before + symbols + batch.symbols[end : min(end + _CONTEXT, last)], TRADITIONAL
        )
        spelling = text[len(before) :][: len(symbols)]
        spelling = spelling if "臺" in piece.text else spelling.replace("臺", "台")
    else:
        _, at, word = batch.paths.through(start, symbols)
        (text,) = written_in(SIMPLIFIED, [convert(word, TRADITIONAL)], TRADITIONAL)
        spelling = text[start - at :][: len(symbols)] if len(word) > 1 else symbols
    return spelling if symbol_by_symbol(spelling) == symbols else convert(symbols, script)
