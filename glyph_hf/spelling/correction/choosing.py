"""From all the proposals for a batch to the edits of each piece, spelt in its script."""

from collections.abc import Iterator, Sequence

import numpy as np

from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, convert, script_of, written_in
from glyph_hf.spelling.language.symbols import symbol_by_symbol

from .batch import Batch
from .edits import Edit, Proposal
from .odds import confidences, rivals

_LEAST_CONFIDENCE = 0.01  # whatever the threshold
_MOST_CONFIDENCE = 0.999  # so that rounding never claims certainty
_CONFIDENCE_DECIMALS = 3
_LEAST_LOG_ODDS = -8.0  # of a proposal that is let compete
_MOST_PROPOSALS = 1000  # for a piece, since each is set against every other
_SPELLING_CONTEXT = 4  # symbols on either side, that say how one is written


def preferring(listed: list[Proposal], others: list[Proposal]) -> list[Proposal]:
    """Both lists, less the others that would put something else where a listed term is likely."""
    wanted: dict[int, str] = {}
    for proposal in listed:
        if proposal.log_odds > 0:
            wanted.update(enumerate(proposal.symbols, proposal.start))
    if not wanted:
        return listed + others

    def agrees(proposal: Proposal) -> bool:
        changes = enumerate(proposal.symbols, proposal.start)
        return all(wanted.get(place, symbol) == symbol for place, symbol in changes)

    return [*listed, *filter(agrees, others)]


def chosen(batch: Batch, proposals: Sequence[Proposal], threshold: float) -> list[list[Edit]]:
    """For each piece, the edits that beat their rivals and reach the threshold."""
    by_piece: list[list[Proposal]] = [[] for _ in batch.pieces]
    for proposal in _merged(batch, proposals):
        by_piece[batch.piece_numbers[proposal.start]].append(proposal)
    return [sorted(_winners(batch, entrants, threshold)) for entrants in by_piece]


def _merged(batch: Batch, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Where two sources propose one edit, it gets the higher odds and the first one's spelling."""
    merged: dict[tuple[int, str, str], Proposal] = {}
    for proposal in proposals:
        if proposal.log_odds <= _LEAST_LOG_ODDS:
            continue
        # Edits that change only a character's form, as 發 to 髮, differ in nothing but spelling.
        keeps_symbols = batch.symbols.startswith(proposal.symbols, proposal.start)
        form = proposal.spelling if keeps_symbols else ""
        key = (proposal.start, proposal.symbols, form)
        first = merged.get(key, proposal)
        merged[key] = first._replace(log_odds=max(first.log_odds, proposal.log_odds))
    return list(merged.values())


def _winners(batch: Batch, proposals: list[Proposal], threshold: float) -> Iterator[Edit]:
    """The proposals are those of one piece."""
    if not proposals:
        return
    proposals = sorted(proposals, key=lambda proposal: -proposal.log_odds)[:_MOST_PROPOSALS]
    rivalry = rivals(proposals)
    logs = np.array([proposal.log_odds for proposal in proposals])
    piece_length = len(batch.span_of_piece(proposals[0].start))
    chances = confidences(logs, rivalry, piece_length).round(_CONFIDENCE_DECIMALS)

    beaten = np.zeros(len(proposals), bool)
    for row in np.argsort(-chances, kind="stable").tolist():
        if chances[row] < max(threshold, _LEAST_CONFIDENCE):
            break
        if not beaten[row]:
            beaten |= rivalry[row]
            confidence = min(float(chances[row]), _MOST_CONFIDENCE)
            yield from _edits(batch, proposals[row], confidence)


def _edits(batch: Batch, proposal: Proposal, confidence: float) -> Iterator[Edit]:
    """One edit, or one for each character if there are spaces between them."""
    piece = batch.piece_at(proposal.start)
    spelling = proposal.spelling or _spelling(batch, proposal)
    offsets = batch.offsets[proposal.start : proposal.start + len(spelling)].tolist()
    if offsets[-1] - offsets[0] < len(spelling):
        changes = [(offsets[0], spelling)]
    else:
        changes = list(zip(offsets, spelling, strict=True))

    for offset, replacement in changes:
        end = offset + len(replacement)
        yield Edit(
            start=piece.start + offset,
            end=piece.start + end,
            original=piece.text[offset:end],
            replacement=replacement,
            confidence=confidence,
        )


def _spelling(batch: Batch, proposal: Proposal) -> str:
    """A symbol may have several characters: 发 is 發 or 髮, and 着 is 着 or 著, by the word."""
    piece = batch.piece_at(proposal.start)
    script = script_of(piece.text) or script_of(batch.written(proposal.start)) or piece.script
    if script == TRADITIONAL:
        spelling = _traditional_spelling(batch, proposal.start, proposal.symbols)
    else:
        spelling = _simplified_spelling(batch, proposal.start, proposal.symbols)
    if symbol_by_symbol(spelling) != proposal.symbols:  # the conversion put in another character
        return convert(proposal.symbols, script)
    return spelling


def _traditional_spelling(batch: Batch, start: int, symbols: str) -> str:
    """As OpenCC converts the symbols amid their neighbours."""
    span = batch.span_of_piece(start)
    end = start + len(symbols)
    before = batch.symbols[max(start - _SPELLING_CONTEXT, span.start) : start]
    after = batch.symbols[end : min(end + _SPELLING_CONTEXT, span.stop)]
    converted = convert(before + symbols + after, TRADITIONAL)
    spelling = converted[len(before) : len(before) + len(symbols)]
    if "臺" in batch.piece_at(start).text:
        return spelling
    return spelling.replace("臺", "台")  # OpenCC always writes the formal one


def _simplified_spelling(batch: Batch, start: int, symbols: str) -> str:
    """As the word that the symbols become part of is usually written."""
    path = batch.paths.through(start, symbols)
    if len(path.word) == 1:
        return symbols
    (word,) = written_in(SIMPLIFIED, [convert(path.word, TRADITIONAL)], usual=TRADITIONAL)
    offset = start - path.start
    return word[offset : offset + len(symbols)]
