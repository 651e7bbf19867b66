"""A paper's tables, as Markdown, CSV and LaTeX."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from glyph_hf.publishing.cards import as_text
from glyph_hf.support.writing import writing

SIGNIFICANT = 0.05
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


def _shown(cell: Cell, plus_minus: str, star: str) -> str:
    text = "n/a" if cell.mean is None else f"{cell.mean:.3f}"
    text += "" if cell.deviation is None else f" {plus_minus} {cell.deviation:.3f}"
    text += star * (cell.p is not None and cell.p < SIGNIFICANT)
    return text + ("" if cell.published is None else f" ({cell.published:.3f})")


def _grids(
    cells: Sequence[Cell], escape: Callable[[str], str], *marks: str
) -> Iterator[tuple[str, list[list[str]]]]:
    for title in dict.fromkeys(cell.table for cell in cells):
        rows: dict[str, list[Cell]] = {}
        for cell in (cell for cell in cells if cell.table == title):
            rows.setdefault(cell.model, []).append(cell)
        columns = list(zip(*rows.values(), strict=True))
        grid = [["Model", *(escape(column[0].task) for column in columns), "Tested against"]]
        for model, row in rows.items():
            grid.append([model, *(_shown(cell, *marks) for cell in row), row[0].baseline or ""])
        yield title, [*grid, ["Items scored", *map(_items_scored, columns), ""]]


def _items_scored(column: Sequence[Cell]) -> str:
    fewest, most = min(cell.used for cell in column), max(cell.used for cell in column)
    return f"{fewest}{'' if fewest == most else f'-{most}'} of {column[0].total}"


def markdown(cells: Sequence[Cell], notes: Sequence[str]) -> str:
    lines = []
    for title, (header, *rows) in _grids(cells, str, "±", r"\*"):
        table = [header, ["---"] * len(header), *rows]
        lines += [f"## {title}", "", *(f"| {' | '.join(row)} |" for row in table), ""]
    return "\n".join([*lines, *(f"- {as_text(note)}" for note in notes), ""])


def _latex_text(text: str) -> str:
    return _LATEX_SPECIAL.sub(lambda match: rf"\symbol{{{ord(match[0])}}}", " ".join(text.split()))


def latex(cells: Sequence[Cell], notes: Sequence[str]) -> str:
    lines = []
    grids = _grids(cells, lambda task: task.replace("_", " "), r"$\pm$", "$^*$")
    for title, (header, *rows) in grids:
        top, *body, bottom = (" & ".join(row) + r" \\" for row in (header, *rows))
        lines += [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{'l' * len(header)}}}"]
        lines += [r"\hline", top, r"\hline", *body, r"\hline", bottom, r"\hline", r"\end{tabular}"]
        caption = _latex_text(" ".join([f"{title}.", *notes]))
        lines += [rf"\caption{{{caption}}}", r"\end{table}", ""]
    return "\n".join(lines)


def write_tables(cells: Sequence[Cell], notes: Sequence[str], folder: Path) -> None:
    for name, render in (("tables.md", markdown), ("tables.tex", latex)):
        with writing(folder / name) as draft:
            draft.write_text(render(cells, notes), encoding="utf-8")
    with (
        writing(folder / "tables.csv") as draft,
        draft.open("w", encoding="utf-8", newline="") as file,
    ):
        csv.writer(file).writerows([Cell._fields, *cells])
