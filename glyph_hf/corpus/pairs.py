"""Files of texts that belong together, such as questions and their answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import logger

from .columns import MOST_TITLE_ROWS, Column, read_table
from .rows import Row, report_heading

QUERY = Column(
    "query|question|q|anchor|title|prompt|instruction|(text|sentence)[ _]?[1a]"
    "|[問问][題题]|查[詢询]|[標标][題题]"
)
PASSAGE = Column(
    "passage|answers?|a|pos|positives?|document|text|response|output|(text|sentence)[ _]?[2b]"
    "|答案|回答|段落|[內内]容"
)
_LABEL = Column(
    "labels?|score|(is_)?(match|duplicate|similar|relevant)|[標标][籤签]|是否.{1,4}", required=False
)
_NEGATIVES = Column(
    r"(hard[ _])?neg(atives?)?[ _]?\d*|rejected|[負负]例", required=False, many=True
)
_MATCHES = dict.fromkeys(("1", "1.0", "true", "yes", "是"), True)
_MATCHES |= dict.fromkeys(("0", "0.0", "-1", "false", "no", "否"), False)


class TrainingPairs(NamedTuple):
    matches: list[tuple[str, str]]  # a query, and an answer to it
    negatives: list[tuple[str, str]]  # a query, and a text that does not answer it


def text_rows(path: Path, encoding: str, columns: Sequence[Column]) -> list[Row]:
    """The rows of a file whose cells are whole texts, below any title."""
    table = read_table(path, columns, encoding)
    if table.width == 1 and all(len(str(row.cells[0]).split()) == 2 for row in table.rows):
        table = read_table(path, columns, encoding, spaces=True)
    for _ in range(0 if table.names or table.width < 2 else MOST_TITLE_ROWS):
        if table.rows[1:] and not any(table.rows[0].cells[1:]):
            report_heading(path, table.rows.pop(0))
    filled = [[cell for cell in row.cells if cell != ""] for row in table.rows]
    if not table.names and max(map(len, filled), default=0) == 2:  # as where tabs line texts up
        table.rows[:] = [
            row._replace(cells=cells if cells[1:] else row.cells[:2])
            for row, cells in zip(table.rows, filled, strict=True)
        ]
    return table.select(columns, unused=False)


def _complete(path: Path, rows: list[Row]) -> list[Row]:
    """Without the rows that lack one of their two texts, which are counted."""
    complete = [row for row in rows if all(row.cells[:2])]
    if not complete:
        raise GlyphError(f"{path} has no pairs; put two texts on each line, with a tab between")
    if len(complete) < len(rows):
        first = next(row.line for row in rows if not all(row.cells[:2]))
        message = "%s: skipped %d rows that lack one of the two texts, the first at line %d"
        logger.warning(message, path.name, len(rows) - len(complete), first)
    return complete


def read_text_pairs(path: Path, encoding: str, names: Sequence[str]) -> list[tuple[str, str]]:
    rows = _complete(path, text_rows(path, encoding, list(map(Column, names))))
    return [(first, second) for _, (first, second), _ in rows]


def read_training_pairs(path: Path, encoding: str = "utf-8") -> TrainingPairs:
    """A row has a query and its answers, and perhaps a 0/1 label or some hard negatives."""
    rows = text_rows(path, encoding, [QUERY, PASSAGE._replace(many=True), _LABEL, _NEGATIVES])
    rows, pairs = _complete(path, rows), TrainingPairs([], [])
    labels = {row.cells[2].casefold() for row in rows}
    labelled = labels != {""}
    for line, (query, answers, label, negatives), _ in rows:
        if labelled and label.casefold() not in _MATCHES:
            raise GlyphError(
                f"{path}, line {line}: a label is 1 for a match and 0 for none, not "
                f"{label[:20]!r}; if that column is something else, remove or rename it"
            )
        if labelled and not _MATCHES[label.casefold()]:
            answers, negatives = [], answers + negatives
        pairs.matches.extend((query, answer) for answer in answers)
        pairs.negatives.extend((query, negative) for negative in negatives)
    if not pairs.matches:
        raise GlyphError(f"{path} has no pair labelled 1, and so no match to learn from")
    counts = (f"{len(found):,}" for found in pairs)
    logger.info("%s: %s pairs and %s hard negatives", path.name, *counts)
    return pairs
