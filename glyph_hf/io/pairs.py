"""Files of texts that belong together, such as questions and their answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import logger

from .columns import read_table
from .headers import Column
from .rows import ASCII_SEPARATORS, Row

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
_LABELS_OF_MATCHES = {"1", "true", "yes", "是", "entailment"}
_LABELS_OF_NEGATIVES = {"0", "-1", "false", "no", "否", "neutral", "contradiction"}
_KNOWN_LABELS = _LABELS_OF_MATCHES | _LABELS_OF_NEGATIVES


class TrainingPairs(NamedTuple):
    matches: list[tuple[str, str]]  # a query, and an answer to it
    negatives: list[tuple[str, str]]  # a query, and a text that does not answer it


def text_rows(
    path: Path, encoding: str, columns: Sequence[Column], lone_cells: bool = False
) -> list[Row]:
    """The rows of a file whose cells are whole texts, below any title."""
    # Sentences hold full-width commas, so those separate only under a header that uses them.
    table = read_table(path, columns, encoding, lone_cells, separators=ASCII_SEPARATORS)
    if table.width == 1 and all(len(str(row.cells[0]).split()) == 2 for row in table.rows):
        table = read_table(path, columns, encoding, separators=ASCII_SEPARATORS, spaces=True)
    if not table.names:
        table = table._replace(rows=_without_padding(table.rows))
    return table.select(columns, unused=False)


def _without_padding(rows: list[Row]) -> list[Row]:
    """Where several tabs line up the two texts of each row, the empty cells between them go."""
    filled = [[cell for cell in row.cells if cell != ""] for row in rows]
    if max(map(len, filled), default=0) != 2:
        return rows
    return [
        Row(row.line, cells if len(cells) == 2 else row.cells[:2])
        for row, cells in zip(rows, filled, strict=True)
    ]


def _complete(path: Path, rows: list[Row]) -> list[Row]:
    """Without the rows that lack one of their two texts, which are counted."""
    complete = [row for row in rows if all(row.cells[:2])]
    if not complete:
        raise GlyphError(f"{path} has no pairs; put two texts on each line, with a tab between")
    if len(complete) < len(rows):
        first_line = next(row.line for row in rows if not all(row.cells[:2]))
        message = "%s: skipped %d rows that lack one of the two texts, the first at line %d"
        logger.warning(message, path.name, len(rows) - len(complete), first_line)
    return complete


def read_text_pairs(path: Path, encoding: str, names: Sequence[str]) -> list[tuple[str, str]]:
    """`names` has a pattern for the head of each of the two columns."""
    rows = _complete(path, text_rows(path, encoding, list(map(Column, names))))
    return [(row.cells[0], row.cells[1]) for row in rows]


def read_training_pairs(path: Path, encoding: str = "utf-8") -> TrainingPairs:
    """A row has a query and its answers, and perhaps a 0/1 label or some hard negatives."""
    columns = [QUERY, PASSAGE._replace(many=True), _LABEL, _NEGATIVES]
    rows = _complete(path, text_rows(path, encoding, columns))
    _refuse_ids_as_queries(path, rows)
    is_labelled = _is_labelled(path, rows)
    pairs = TrainingPairs(matches=[], negatives=[])
    for row in rows:
        query, answers, label, negatives = row.cells
        if is_labelled and not _is_match(label, path, row.line):
            negatives = answers + negatives
        else:
            pairs.matches.extend((query, answer) for answer in answers)
        pairs.negatives.extend((query, negative) for negative in negatives)
    if not pairs.matches:
        raise GlyphError(f"{path} has no pair labelled 1, and so no match to learn from")
    counts = f"{len(pairs.matches):,} pairs and {len(pairs.negatives):,} hard negatives"
    logger.info("%s: %s", path.name, counts)
    return pairs


def _refuse_ids_as_queries(path: Path, rows: Sequence[Row]) -> None:
    """Numbered texts have two columns too. A header may say that the numbers are queries."""
    if QUERY.positions(rows[0].names or ()):
        return
    if all(row.cells[0].isdigit() for row in rows):
        raise GlyphError(
            f"{path} has a number and one text in each row, and a pair is two texts; "
            "if the numbers are the queries, add the header: query, answer"
        )


def _is_labelled(path: Path, rows: Sequence[Row]) -> bool:
    """Whether the third cells are labels. Under a header, they may be categories instead."""
    labels = [_plain_label(row.cells[2]) for row in rows]
    if not any(labels):
        return False
    has_header = bool(rows[0].names)
    if not has_header or any(label in _KNOWN_LABELS or label[-1:].isdigit() for label in labels):
        return True
    logger.warning("%s: %r and its column are not used", path.name, max(labels)[:20])
    return False


def _is_match(cell: str, path: Path, line: int) -> bool:
    label = _plain_label(cell)
    if label not in _KNOWN_LABELS:
        raise GlyphError(
            f"{path}, line {line}: a label is 1 for a match and 0 for none, not "
            f"{label[:20]!r}; if that column is something else, remove or rename it"
        )
    return label in _LABELS_OF_MATCHES


def _plain_label(cell: str) -> str:
    """1.0 as 1, and TRUE as true."""
    try:
        return f"{float(cell):g}"
    except ValueError:
        return cell.casefold()
