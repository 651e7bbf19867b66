"""From all the proposals for a batch to the edits of each piece, spelt in its script."""

from collections.abc import Iterator, Sequence

import numpy as np

from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, convert, script_of, written_in
from glyph_hf.spelling.language.symbols import as_characters, symbol_by_symbol

from .batch import Batch
from .edits import Edit, Proposal
from .error_rates import Contest
from .odds import Rivals

_LEAST_CONFIDENCE = 0.01  # whatever the threshold
_MOST_CONFIDENCE = 0.999  # so that rounding never claims certainty
_CONFIDENCE_DECIMALS = 3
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
        if len(proposal.symbols) != proposal.end - proposal.start:
            return wanted.keys().isdisjoint(range(proposal.start - 1, proposal.end + 1))
        changes = enumerate(proposal.symbols, proposal.start)
        return all(wanted.get(place, symbol) == symbol for place, symbol in changes)

    return [*listed, *filter(agrees, others)]


def chosen(batch: Batch, proposals: Sequence[Proposal], threshold: float) -> list[list[Edit]]:
    """For each piece, the edits that beat their rivals and reach the threshold."""
    proposals = _merged(batch, proposals)
    starts, ends, logs = Contest.among(proposals)
    chances = Rivals(starts, ends).chances(logs).round(_CONFIDENCE_DECIMALS)

    by_piece: list[list[Edit]] = [[] for _ in batch.pieces]
    is_taken = np.zeros(len(batch.points) + 1, bool)  # by the gap before each place
    for row in np.argsort(-chances, kind="stable").tolist():
        if chances[row] < max(threshold, _LEAST_CONFIDENCE):
            break
        proposal = proposals[row]
        gaps = is_taken[proposal.start : proposal.end + 1]
        if not gaps.any():
            gaps[:] = True
            confidence = min(float(chances[row]), _MOST_CONFIDENCE)
            by_piece[batch.piece_numbers[proposal.start]] += _edits(batch, proposal, confidence)
    return list(map(sorted, by_piece))


def _merged(batch: Batch, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Where two sources propose one edit, it gets the higher odds and the first one's spelling."""
    merged: dict[tuple[int, int, str, str], Proposal] = {}
    for proposal in proposals:
        # Edits that change only a character's form, as 發 to 髮, differ in nothing but spelling.
        keeps_symbols = batch.symbols[proposal.start : proposal.end] == proposal.symbols
        form = proposal.spelling if keeps_symbols else ""
        key = (proposal.start, proposal.end, proposal.symbols, form)
        first = merged.get(key, proposal)
        merged[key] = first._replace(log_odds=max(first.log_odds, proposal.log_odds))
    return list(merged.values())


def _edits(batch: Batch, proposal: Proposal, confidence: float) -> Iterator[Edit]:
    """One edit, or one for each character if there are spaces between them."""
    piece = batch.piece_at(proposal.start)
    spelling = proposal.spelling or _spelling(batch, proposal)
    offsets = batch.offsets[proposal.start : proposal.end].tolist()
    if not offsets:
        offset = _offset_of_gap(batch, proposal.start)
        changes = [(offset, offset, spelling)]
    elif offsets[-1] - offsets[0] < len(offsets):
        changes = [(offsets[0], offsets[-1] + 1, spelling)]
    else:
        changes = [(offset, offset + 1, new) for offset, new in zip(offsets, spelling, strict=True)]

    for start, end, replacement in changes:
        if piece.text[start:end] == replacement:  # two symbols may be one traditional character
            continue
        yield Edit(
            start=piece.start + start,
            end=piece.start + end,
            original=piece.text[start:end],
            replacement=replacement,
            confidence=confidence,
        )


def _offset_of_gap(batch: Batch, place: int) -> int:
    """Where a symbol goes that is missing before a place: beside prose, and not in markup."""
    if batch.editable[place]:
        return int(batch.offsets[place])
    return int(batch.offsets[place - 1]) + 1


def _spelling(batch: Batch, proposal: Proposal) -> str:
    """A symbol may have several characters: 发 is 發 or 髮, and 着 is 着 or 著, by the word."""
    start, end, symbols, *_ = proposal
    if not symbols:
        return ""
    if symbols == batch.symbols[start:end][::-1]:
        return batch.written(start + 1) + batch.written(start)
    piece = batch.piece_at(start)
    script = script_of(piece.text) or script_of(batch.written(start)) or piece.script
    if script == TRADITIONAL:
        spelling = _traditional_spelling(batch, proposal)
    else:
        spelling = _simplified_spelling(batch, proposal)
    if symbol_by_symbol(spelling) != symbols:  # the conversion put in another character
        return convert(as_characters(symbols), script)
    return spelling


def _traditional_spelling(batch: Batch, proposal: Proposal) -> str:
    """As OpenCC converts the symbols amid their neighbours."""
    start, end, symbols, *_ = proposal
    span = batch.span_of_piece(start)
    before = batch.symbols[max(start - _SPELLING_CONTEXT, span.start) : start]
    after = batch.symbols[end : min(end + _SPELLING_CONTEXT, span.stop)]
    converted = convert(as_characters(before + symbols + after), TRADITIONAL)
    spelling = converted[len(before) : len(before) + len(symbols)]
    if "臺" in batch.piece_at(start).text:
        return spelling
    return spelling.replace("臺", "台")  # OpenCC always writes the formal one


def _simplified_spelling(batch: Batch, proposal: Proposal) -> str:
    """As the word that the symbols become part of is usually written."""
    start, end, symbols, *_ = proposal
    path = batch.words_with(start, end, symbols)
    if len(path.word) == 1:
        return as_characters(symbols)
    (word,) = written_in(
        SIMPLIFIED, [convert(as_characters(path.word), TRADITIONAL)], usual=TRADITIONAL
    )
    return word[path.offset : path.offset + len(symbols)]
