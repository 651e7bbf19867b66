"""A paper's tables, as Markdown, CSV and LaTeX."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from glyph_hf.publishing.cards import as_text
from glyph_hf.support.writing import writing

SIGNIFICANT = 0.05  # a p below this gets a star
DECIMALS = 3
_LATEX_SPECIAL = re.compile(r"[\\{}$&#^_%~<>|]")


class Cell(NamedTuple):
    table: str
    model: str
    task: str
    mean: float | None  # None where the model covers too little of the set
    deviation: float | None
    seeds: int
    used: int
    total: int
    baseline: str | None
    p: float | None  # of the difference from the baseline
    published: float | None


class _Notation(NamedTuple):
    """How a format writes what is special in it."""

    plus_minus: str
    star: str
    task_title: Callable[[str], str]


_MARKDOWN = _Notation(plus_minus="±", star=r"\*", task_title=str)
_LATEX = _Notation(plus_minus=r"$\pm$", star="$^*$", task_title=lambda task: task.replace("_", " "))


class _Table(NamedTuple):
    title: str
    header: list[str]
    body: list[list[str]]  # a row for each model
    footer: list[str]


def _tables(cells: Sequence[Cell], notation: _Notation) -> Iterator[_Table]:
    by_title: dict[str, dict[str, list[Cell]]] = {}
    for cell in cells:
        by_title.setdefault(cell.table, {}).setdefault(cell.model, []).append(cell)
    for title, rows in by_title.items():
        columns = list(zip(*rows.values(), strict=True))
        tasks = [notation.task_title(column[0].task) for column in columns]
        yield _Table(
            title,
            header=["Model", *tasks, "Tested against"],
            body=[_model_row(row, notation) for row in rows.values()],
            footer=["Items scored", *map(_items_scored, columns), ""],
        )


def _model_row(cells: Sequence[Cell], notation: _Notation) -> list[str]:
    scores = [_cell_text(cell, notation) for cell in cells]
    return [cells[0].model, *scores, cells[0].baseline or ""]


def _cell_text(cell: Cell, notation: _Notation) -> str:
    text = "n/a" if cell.mean is None else f"{cell.mean:.{DECIMALS}f}"
    if cell.deviation is not None:
        text += f" {notation.plus_minus} {cell.deviation:.{DECIMALS}f}"
    if cell.p is not None and cell.p < SIGNIFICANT:
        text += notation.star
    if cell.published is not None:
        text += f" ({cell.published:.{DECIMALS}f})"
    return text


def _items_scored(column: Sequence[Cell]) -> str:
    fewest = min(cell.used for cell in column)
    most = max(cell.used for cell in column)
    used = f"{fewest}" if fewest == most else f"{fewest}-{most}"
    return f"{used} of {column[0].total}"


def markdown(cells: Sequence[Cell], notes: Sequence[str]) -> str:
    lines = []
    for table in _tables(cells, _MARKDOWN):
        rule = ["---"] * len(table.header)
        rows = [table.header, rule, *table.body, table.footer]
        lines += [f"## {table.title}", ""]
        lines += [f"| {' | '.join(row)} |" for row in rows]
        lines.append("")
    lines += [f"- {as_text(note)}" for note in notes]
    return "\n".join([*lines, ""])


def latex(cells: Sequence[Cell], notes: Sequence[str]) -> str:
    lines = []
    for table in _tables(cells, _LATEX):
        alignments = "l" * len(table.header)
        caption = _latex_text(" ".join([f"{table.title}.", *notes]))
        lines += [
            r"\begin{table}",
            r"\centering",
            r"\begin{tabular}{" + alignments + "}",
            r"\hline",
            _latex_row(table.header),
            r"\hline",
            *map(_latex_row, table.body),
            r"\hline",
            _latex_row(table.footer),
            r"\hline",
            r"\end{tabular}",
            r"\caption{" + caption + "}",
            r"\end{table}",
            "",
        ]
    return "\n".join(lines)


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_text(text: str) -> str:
    return _LATEX_SPECIAL.sub(lambda match: rf"\symbol{{{ord(match[0])}}}", " ".join(text.split()))


def write_tables(cells: Sequence[Cell], notes: Sequence[str], folder: Path) -> None:
    for name, render in (("tables.md", markdown), ("tables.tex", latex)):
        with writing(folder / name) as draft:
            draft.write_text(render(cells, notes), encoding="utf-8")
    with (
        writing(folder / "tables.csv") as draft,
        draft.open("w", encoding="utf-8", newline="") as file,
    ):
        csv.writer(file).writerows([Cell._fields, *cells])
