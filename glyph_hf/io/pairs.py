"""Files of texts that belong together, such as questions and their answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import logger

from .columns import read_table
from .headers import Column
from .rows import Row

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
_MATCHES = dict.fromkeys(("1", "true", "yes", "是", "entailment"), True)
_MATCHES |= dict.fromkeys(("0", "-1", "false", "no", "否", "neutral", "contradiction"), False)


class TrainingPairs(NamedTuple):
    matches: list[tuple[str, str]]  # a query, and an answer to it
    negatives: list[tuple[str, str]]  # a query, and a text that does not answer it


def text_rows(
    path: Path, encoding: str, columns: Sequence[Column], lone_cells: bool = False
) -> list[Row]:
    """The rows of a file whose cells are whole texts, below any title."""
    table = read_table(path, columns, encoding, lone_cells)
    if table.width == 1 and all(len(str(row.cells[0]).split()) == 2 for row in table.rows):
        table = read_table(path, columns, encoding, spaces=True)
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


def _plain_label(cell: str) -> str:
    try:
        return f"{float(cell):g}"
    except ValueError:
        return cell.casefold()


def read_training_pairs(path: Path, encoding: str = "utf-8") -> TrainingPairs:
    """A row has a query and its answers, and perhaps a 0/1 label or some hard negatives."""
    rows = text_rows(path, encoding, [QUERY, PASSAGE._replace(many=True), _LABEL, _NEGATIVES])
    rows, pairs = _complete(path, rows), TrainingPairs([], [])
    labels = [_plain_label(row.cells[2]) for row in rows]
    labelled = any(label in _MATCHES or label[-1:].isdigit() for label in labels)
    labelled |= any(labels) and not rows[0].names  # with no header, nothing else is a third cell
    if any(labels) and not labelled:  # such as a column of categories
        logger.warning("%s: %r and its column are not used", path.name, max(labels)[:20])
    for (line, (query, answers, _, negatives), _), label in zip(rows, labels, strict=True):
        if labelled and label not in _MATCHES:
            raise GlyphError(
                f"{path}, line {line}: a label is 1 for a match and 0 for none, not "
                f"{label[:20]!r}; if that column is something else, remove or rename it"
            )
        if labelled and not _MATCHES[label]:
            answers, negatives = [], answers + negatives
        pairs.matches.extend((query, answer) for answer in answers)
        pairs.negatives.extend((query, negative) for negative in negatives)
    if not pairs.matches:
        raise GlyphError(f"{path} has no pair labelled 1, and so no match to learn from")
    counts = (f"{len(found):,}" for found in pairs)
    logger.info("%s: %s pairs and %s hard negatives", path.name, *counts)
    return pairs
